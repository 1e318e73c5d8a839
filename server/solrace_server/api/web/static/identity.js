// A name, the secret that owns it, and an invitation to a server for members only.

import { load, save, tab } from "./storage.js";

const PREFIX = "solrace-identity:";
// Each browser's description also names some of those after it.
const BROWSERS = { Edg: "Edge", Firefox: "Firefox", FxiOS: "Firefox", Chrome: "Chrome", CriOS: "Chrome", Safari: "Safari" };
const SYSTEMS = { Android: "Android", iPhone: "iPhone", iPad: "iPad", Windows: "Windows", Mac: "Mac", CrOS: "ChromeOS", Linux: "Linux" };

const mentioned = (names) => Object.entries(names).find(([word]) => navigator.userAgent.includes(word))?.[1];

/** How this browser is listed among a name's devices. */
export const DEVICE = [mentioned(BROWSERS) ?? "A browser", mentioned(SYSTEMS)].filter(Boolean).join(" on ");

export const nameKey = (name) => name.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");

const secretKey = (name) => `secret ${nameKey(name)}`;

export const randomSecret = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** A new secret is saved before it is sent, or a lost answer would lock its owner out of the name. */
function secretUnder(key, store = { load, save }) {
  if (!store.load(key)) store.save(key, randomSecret());
  return store.load(key);
}

export const identityOf = (name) => ({ name, secret: secretUnder(secretKey(name)) });

/** The old secret may have leaked, so a code gets its own. The old one stays until the code has worked. */
export const linkedIdentity = (name, code) =>
  ({ name, link_code: code, secret: secretUnder(`link ${code.toUpperCase().replace(/\W/g, "")}`, tab) });

/** With the same secret, a guest keeps their number, so the host knows them after a reload. */
export const guestIdentity = () => ({ secret: secretUnder("guest secret", tab) });

/** The name last used here, or null. */
export const ownIdentity = () => load("name") && identityOf(load("name"));

export function keepIdentity({ name, secret }) {
  save(secretKey(name), secret);
  save("name", name);
}

export function forgetName(name) {
  save(secretKey(name), null);
  save("name", null);
}

export const invitationIn = (link) => link.match(/#invite=([\w-]+)/i)?.[1];

/** It is kept until it has made us a member. One for watching goes in every `hello`. */
export const ownInvitation = () => load("invitation") ?? "";

export const keepInvitation = (code) => save("invitation", code);

/** The same text as `solrace identity export` prints. */
export function exportIdentity({ name, secret }) {
  const bytes = new TextEncoder().encode(JSON.stringify([location.origin.replace("http", "ws"), name, secret]));
  return PREFIX + btoa(String.fromCharCode(...bytes)).replaceAll("+", "-").replaceAll("/", "_");
}

/** `{ name, secret }`, or null if the text is no identity. */
export function readIdentity(text) {
  try {
    const packed = text.replace(/\s/g, "").split(PREFIX)[1].replaceAll("-", "+").replaceAll("_", "/");
    const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
    const [, name, secret] = JSON.parse(new TextDecoder().decode(bytes));
    return { name: name.trim(), secret: secret.trim() };
  } catch {
    return null;
  }
}
