// How to play a game, and this browser's preferences.

import { dialog, h, table } from "./dom.js";
import { presets } from "./games.js";
import { load, save } from "./storage.js";
import { gameTitle } from "./words.js";

const PREFERENCES = { "four colours": "Four-colour deck", "auto home": "Send safe cards home after every move" };

export const preferences = (changed = () => {}) =>
  Object.entries(PREFERENCES).map(([key, label]) => {
    function onchange() {
      save(key, input.checked);
      changed();
    }
    const input = h("input", { type: "checkbox", onchange });
    return h("label.switch", Object.assign(input, { checked: Boolean(load(key)) }), label);
  });

/** Before a race there is no `guide`, and a game with options of its own has only its family's rules. */
export function showHelp(spec, guide) {
  const known = guide ?? presets[spec];
  dialog(gameTitle(spec),
    !known && h("p.dim", "These are the usual rules. This game changes some of them."),
    h("ul.rules", (known ?? presets[spec.split(" ")[0]]).rules.map((text) => h("li", text))),
    h("p.dim", "Tap a card to play it, or drag it. If it fits in several places, tap the one that you want."),
    guide
      ? h("details", h("summary", "Keys"), h("p.dim", guide.how),
        table([["Key", ([keys]) => h("code", keys)], ["Means", ([, meaning]) => meaning]], guide.key_help),
        h("p.dim", "? is help, / is chat, Ctrl-G gives up, and Shift-Tab reaches the buttons."))
      : preferences());
}
