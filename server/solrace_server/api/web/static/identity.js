// A name and the secret that owns it.

import { load, save, tab } from "./storage.js";

const PREFIX = "solrace-identity:";

const secretKey = (name) => `secret ${name.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ")}`;
const randomSecret = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** A new secret is saved before it is sent, or a lost answer would lock its owner out of the name. */
export function identityOf(name) {
  if (!load(secretKey(name))) save(secretKey(name), randomSecret());
  return { name, secret: load(secretKey(name)) };
}

/** With the same secret, a guest keeps their number, so the host knows them after a reload. */
export function guestIdentity() {
  if (!tab.load("guest secret")) tab.save("guest secret", randomSecret());
  return { secret: tab.load("guest secret") };
}

/** The name last used here, or null. */
export const ownIdentity = () => load("name") && identityOf(load("name"));

export function keepIdentity({ name, secret }) {
  save(secretKey(name), secret);
  save("name", name);
}

/** The same text as `solrace identity export` prints. */
export function exportIdentity({ name, secret }) {
  const bytes = new TextEncoder().encode(JSON.stringify([location.origin.replace("http", "ws"), name, secret]));
  return PREFIX + btoa(String.fromCharCode(...bytes)).replaceAll("+", "-").replaceAll("/", "_");
}

/** `{ name, secret, host }`, or null if the text is no identity. */
export function readIdentity(text) {
  try {
    const packed = text.replace(/\s/g, "").split(PREFIX)[1].replaceAll("-", "+").replaceAll("_", "/");
    const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
    const [url, name, secret] = JSON.parse(new TextDecoder().decode(bytes));
    return { name: name.trim(), secret: secret.trim(), host: new URL(url).hostname };
  } catch {
    return null;
  }
}
