// The ways into a room: a link with its QR code, a terminal, and SSH.

import { button, copyable, h } from "./dom.js";

/** A server behind a tunnel may know a better address than the one that we reached it by. */
const originOf = ({ public_url }) => public_url || location.origin;

export const roomLink = (code, welcome) => `${originOf(welcome)}/${code}`;

/** The command that joins a race here, or without a code opens this server's menu. */
export function joinCommand(welcome, code = "") {
  const { protocol, origin, hostname, port } = new URL(originOf(welcome));
  const server = protocol === "https:" ? origin : `${hostname}:${port || 80}`;
  return `solrace join ${server}${code && "/"}${code}`;
}

const way = (label, text) => h("div.way", { "data-key": label }, h("span.dim.small", label), copyable(text));

/** Takes a lobby, or only the `code` of a challenge. */
export function invitation({ code, watch_key }, welcome) {
  const url = roomLink(code, welcome), { ssh } = welcome;
  return h("div.invitation", { "data-key": code },
    h("img.qr", { src: `/qr.svg?${new URLSearchParams({ link: url })}`, alt: "The link as a QR code" }),
    h("div.ways",
      way("In a browser", url),
      way("In a terminal", joinCommand(welcome, code)),
      ssh && way("Over SSH", `${ssh} join ${code}`),
      watch_key && way("To watch, with the boards", `${url}/${watch_key}`),
      welcome.members_only && h("p.dim.small", "These work for members only. Others need an invitation from the operator first."),
      navigator.share && button("Share the link…", () => navigator.share({ url }).catch(() => {}))));
}
