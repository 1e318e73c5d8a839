// What every page does with its connection: members only, a new name, and the operator's announcements.

import { Connection } from "./connection.js";
import { brand, button, fill, form, h } from "./dom.js";
import { invitationIn, keepIdentity, keepInvitation, nameKey, ownIdentity, ownInvitation, readIdentity } from "./identity.js";
import { nameForm, signIn } from "./names.js";
import { tab } from "./storage.js";

export const isOverlay = new URLSearchParams(location.search).has("overlay");

const banners = h("div.banners", { "aria-live": "polite" });
let entrance = null;

function announce(key, ...content) {
  const dismiss = () => {
    tab.save("dismissed", key);
    fill(banners);
  };
  if (isOverlay || tab.load("dismissed") === key) return;
  document.body.prepend(banners);
  fill(banners, h("p.banner", { "data-key": key }, h("span", content), button("Dismiss", dismiss)));
}

/** For after the server has closed the connection for good, as it does for a rename. */
export const reloadButton = (label = "Connect again") => [" ", button(label, () => location.reload())];

const fromOperator = (text) => announce(text, h("b", "From the operator: "), h("bdi", text));

/** It covers the page until the server lets us in. Only the server knows whether our invitation is good. */
function membersOnly(server, { text }) {
  const link = h("input", { placeholder: "Invitation link", "aria-label": "Invitation link", required: "", autocomplete: "off" });
  function accept() {
    keepInvitation(invitationIn(link.value) ?? link.value.trim());
    location.replace(location.pathname + location.search);
  }
  const paste = form(accept, h("div.fields", link, h("button", "Use it")));
  const naming = (label) => nameForm(label, (identity) => signIn(server, identity));
  return h("main.entrance", brand(), ownInvitation()
    ? [h("h1", "An invitation to this club"), h("p", `${text}.`), naming("Join the club"), h("h2", "Have another link?"), paste]
    : [
      h("h1", "This club is for members only"), h("p", "To get in, open an invitation link from whoever runs it, or paste one here."), paste,
      h("h2", "Already a member?"), naming("Continue"),
    ]);
}

/** A `Connection` under this browser's name. */
export function connect({ onMessage = () => {}, ...options }) {
  const invitation = invitationIn(location.hash);
  if (invitation) keepInvitation(invitation);
  addEventListener("hashchange", () => invitationIn(location.hash) && location.reload());
  // A streaming program has no way to type a name, so an overlay's address may carry one.
  const lent = isOverlay && readIdentity(location.hash);

  function onWelcome({ name, device, announcement }) {
    const { identity } = server;
    entrance?.remove();
    entrance = null;
    if (announcement) fromOperator(announcement);
    if (lent || !identity?.name || !device) return;
    keepInvitation("");
    if (invitation) history.replaceState(history.state, "", location.pathname + location.search);
    if (nameKey(identity.name) === nameKey(name)) return;
    keepIdentity(Object.assign(identity, { name }));
    announce(name, "The operator has changed your name to ", h("b", h("bdi", name)), ". Your results are still yours.");
  }

  const server = new Connection({
    ...options,
    identity: lent || ownIdentity(),
    onShutOut(problem) {
      if (!isOverlay) entrance ??= document.body.appendChild(membersOnly(server, problem));
    },
    onMessage(message) {
      if (message.type === "welcome") onWelcome(message);
      if (message.type === "chat" && message.operator) fromOperator(message.text);
      onMessage(message);
    },
  });
  return server;
}
