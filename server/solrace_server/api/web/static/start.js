// The front page's ways to start racing.

import { showAccount } from "./account.js";
import { RACE_BOTS } from "./actions.js";
import { button, fill, h } from "./dom.js";
import { planFixture } from "./fixtures.js";
import { families, presets } from "./games.js";
import { askName } from "./names.js";
import { load, save } from "./storage.js";

const open = (game) => ({ type: "open", settings: { games: [game] } });

const WAYS = [
  ["Race bots", "Three of them, right now", (game) => ({ request: open(game), then: RACE_BOTS })],
  ["Host a race", "Get a link for your friends", (game) => ({ request: open(game) })],
  ["Quick race", "Against whoever comes", (game) => ({ request: { type: "quick", game } })],
  ["Daily deal", "One try, the same for all", (game) => ({ request: { type: "daily", game } })],
];

/** Call `greet` with each `welcome`. */
export function starter(server) {
  const element = h("div.form-rows"), name = button("Choose a name", () => (own?.device ? showAccount(server, own) : askName(server)));
  const summary = h("p.dim.small"), describe = () => fill(summary, families[presets[game.value].family].summary);
  function onchange() {
    save("game", game.value);
    describe();
  }
  const game = h("select", { "aria-label": "What to race", onchange },
    Object.entries(presets).map(([value, { title }]) => h("option", { value }, title)));
  if (presets[load("game")]) game.value = load("game");
  describe();
  /** The `welcome`, if it was under a name. */
  let own = null;

  // The entry is not in the address, where somebody else's link could use up a daily attempt.
  async function enter(entryFor) {
    if (!own) await askName(server);
    history.pushState({ entry: entryFor(game.value) }, "", "/");
    location.reload();
  }

  async function plan() {
    if (!own) await askName(server);
    planFixture(server, game.value);
  }

  const planning = button([h("b", "Plan a race night"), h("span", "A lasting link for a date, once or every week")], plan, "wide");
  const ways = h("div.grid.starts", WAYS.map(([label, about, entryFor], n) =>
    button([h("b", label), h("span", about)], () => enter(entryFor), n === 0 && "primary")), planning);

  function greet(welcome, hasName) {
    own = hasName ? welcome : null;
    planning.hidden = hasName && !welcome.device; // A player's own server does not stay up.
    fill(name, own ? h("bdi", welcome.name) : "Choose a name");
    fill(element,
      welcome.seats.map((code) => h("a.button", { href: `/${code}`, "data-key": code }, `Back to your room, ${code}`)),
      !welcome.opens_rooms
        ? h("p.dim", { "data-key": "personal" }, "This is one player’s own server. Ask them for their room’s link or code.")
        : [game, summary, ways]);
  }
  return { element, name, greet };
}
