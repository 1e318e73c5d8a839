// A room's chat, as a guest has it.

import { h } from "./dom.js";
import { player } from "./words.js";

const MOST_KEPT = 500;

/** `say` takes a message, and returns whether it could be sent. */
export function chatPanel(say) {
  const log = h("div.log", { role: "log", "aria-label": "Chat", tabindex: 0 });
  const input = h("input", { placeholder: "Say something", "aria-label": "Say something", autocomplete: "off" });
  let sent = "";
  function onsubmit(event) {
    event.preventDefault();
    if (say(input.value)) [sent, input.value] = [input.value, ""];
  }
  function add(...content) {
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 30;
    log.append(h("p", content));
    if (log.children.length > MOST_KEPT) log.firstChild.remove();
    if (following) log.scrollTop = log.scrollHeight;
  }
  const warn = (text) => add(h("span.warning", text));
  return {
    element: h("section.chat", log, h("form", { onsubmit }, input)),
    input,
    warn,
    hear: (chat) => add(h(chat.watcher ? "b.dim" : "b", player(chat)), " ", h("bdi", chat.text)),
    refused(why) {
      warn(why);
      [input.value, sent] = [sent + input.value, ""];
    },
  };
}
