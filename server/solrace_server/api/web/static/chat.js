// A room's chat. The tab keeps what it has heard, for after a reload.

import { h, tag } from "./dom.js";
import { tab } from "./storage.js";
import { player } from "./words.js";

const MOST_KEPT = 500;
const PROMPT = "Say something";
export const MUTED = "The host has muted you";

/** `say` takes a message and whether it is for the team, and returns whether it could be sent. */
export function chatPanel(say) {
  const log = h("div.log", { role: "log", "aria-label": "Chat", tabindex: 0 });
  const input = h("input", { placeholder: PROMPT, "aria-label": PROMPT, autocomplete: "off", enterkeyhint: "send" });
  const team = h("input", { type: "checkbox" }), toTeam = h("label.switch", { hidden: "" }, team, "Team");
  let sent = "", room = "", heard = [];
  function onsubmit(event) {
    event.preventDefault();
    if (say(input.value, team.checked && !toTeam.hidden)) [sent, input.value] = [input.value, ""];
  }
  function add(...content) {
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 30;
    log.append(h("p", content));
    if (log.children.length > MOST_KEPT) log.firstChild.remove();
    if (following) log.scrollTop = log.scrollHeight;
  }
  addEventListener("visibilitychange", () => room && tab.save(`chat ${room}`, heard));
  const warn = (text) => add(h("span.warning", text));
  const show = (chat) => add(h(chat.watcher ? "b.dim" : "b", player(chat)), chat.team && tag("team"), " ", h("bdi", chat.text));
  return {
    element: h("section.chat", log, h("form.fields", { onsubmit }, input, toTeam)),
    input,
    offerTeam: (offered) => (toTeam.hidden = !offered),
    mute: (muted) => Object.assign(input, { disabled: muted, placeholder: muted ? MUTED : PROMPT }),
    open(code) {
      if (code === room) return;
      [room, heard] = [code, tab.load(`chat ${code}`) ?? []];
      heard.forEach(show);
    },
    hear(chat) {
      heard = [...heard, chat].slice(-MOST_KEPT);
      show(chat);
    },
    refused(why) {
      warn(why);
      [input.value, sent] = [sent + input.value, ""];
    },
  };
}
