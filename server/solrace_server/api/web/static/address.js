// Reading a link or a code as people paste it.

const TARGET = /^([0-9A-Z]{8})(?:(-\d+)|\/([0-9A-Z]+))?\W*$/;

export const CODE_HINT = "A code is 8 letters and digits";

/** `CODE`, `CODE/KEY` or `CODE-2`, perhaps with the punctuation of a sentence after it; or null. */
export function readTarget(text) {
  const [, code, race, key = ""] = text.toUpperCase().replace(/%[0-9A-F]{2}|\s/g, "").match(TARGET) ?? [];
  return code ? { code, key, id: race && code + race, path: `/${code}${race ?? (key && `/${key}`)}` } : null;
}

/** Likewise, with or without a server before it and options after it. */
export function readLink(text) {
  const [path] = text.split(/[?#]/);
  return readTarget(path) ?? readTarget(path.replace(/^(.*\/\/)?[^/]*\//, ""));
}

/** The name in `/season/NAME`, which may be empty; or null for another path. */
export function readSeason(path) {
  const found = path.match(/^\/season(?:\/([^/]*))?$/);
  // Unlike `decodeURIComponent`, this accepts a percent sign that was typed as it is.
  return found && new URLSearchParams(`name=${(found[1] ?? "").replace(/[+&]/g, encodeURIComponent)}`).get("name");
}
