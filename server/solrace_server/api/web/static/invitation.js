// The ways into a room: a link with its QR code, a terminal, and SSH.

import { button, copyable, h } from "./dom.js";

/** The command that joins a race here, or without a code opens this server's menu. */
export function joinCommand(code = "") {
  const { protocol, origin, hostname, port } = location;
  const server = protocol === "https:" ? origin : `${hostname}:${port || 80}`;
  return `solrace join ${server}${code && "/"}${code}`;
}

const way = (label, text) => h("div.way", { "data-key": label }, h("span.dim.small", label), copyable(text));

/** Takes a lobby, or only the `code` of a challenge. */
export function invitation({ code, watch_key }, ssh) {
  const url = `${location.origin}/${code}`;
  return h("div.invitation", { "data-key": code },
    h("img.qr", { src: `/qr.svg?${new URLSearchParams({ link: url })}`, alt: "The link as a QR code" }),
    h("div.ways",
      way("In a browser", url),
      way("In a terminal", joinCommand(code)),
      ssh && way("Over SSH", `${ssh} join ${code}`),
      watch_key && way("To watch, with the boards", `${url}/${watch_key}`),
      navigator.share && button("Share the link…", () => navigator.share({ url }).catch(() => {}))));
}
