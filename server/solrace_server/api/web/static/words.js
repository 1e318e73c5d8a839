// How times, games, players and results are put into words.

import { h, tag } from "./dom.js";
import { presets } from "./games.js";
import { completed } from "./ranking.js";

export const AIMS = { time: "fastest wins", moves: "fewest moves wins", points: "most points wins" };

export const ENTRY_RULES = { open: "Open", approval: "By approval", locked: "Locked" };

const COLOURS = [
  "#ffc94d", "#5cc8ff", "#ff7f8e", "#8be28b", "#c9a2ff",
  "#ff9f55", "#52e0cf", "#ff94dc", "#c8dc5a", "#93a8ff",
];

export const colour = (n) => COLOURS[n % COLOURS.length];

export const teamTag = (team) =>
  team > 0 && h("span.tag.team", { "--colour": colour(team - 1) }, `team ${team}`);

export function clock(ms, tenths = false) {
  const two = (figure) => String(figure).padStart(2, "0");
  const seconds = Math.floor(ms / 1000), minutes = Math.floor(seconds / 60);
  const hours = minutes >= 60 ? `${Math.floor(minutes / 60)}:${two(minutes % 60)}` : minutes;
  return `${hours}:${two(seconds % 60)}${tenths ? `.${Math.floor((ms % 1000) / 100)}` : ""}`;
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const sentence = (...parts) => parts.filter(Boolean).join(" · ");

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const when = (time) => DATE.format(new Date(time));

/** For where no message brings a title. A game with options of its own is shown as it was typed. */
export const gameTitle = (spec) => presets[spec]?.title ?? spec;

/** A game with options of its own is scored as its family is, and has one difficulty. */
export const rulesOf = (spec) =>
  presets[spec] ?? { scores: [], rated: true, ...presets[spec.split(" ")[0]], difficulties: ["normal"] };

export const dealText = ({ difficulty }) => difficulty && `${difficulty} deal`;

export const isNamed = (verdict, { name, bot }) =>
  Boolean(verdict?.players.some((each) => each.name === name && each.bot === bot));

/** What else there is to know about a result. */
export function labels({ allowance, too_fast, watched }) {
  const label = (text, kind, title) => Object.assign(tag(text, kind), { title });
  return [
    allowance > 0 && label(`lag −${(allowance / 1000).toFixed(allowance < 100 ? 2 : 1)} s`, "", "Time spent waiting for cards, taken off the result"),
    too_fast && label("too fast", "bad", "Faster than a person can play, so it counts for no record or rating"),
    watched && label("watched", "", "Somebody outside the race saw the boards live, so it sets no record"),
  ];
}

/** `bdi` keeps a right-to-left name from reordering the words around it. */
export const player = ({ name, bot }) => [h("bdi", name), bot && tag("bot")];

export const voidTag = (isVoid) => isVoid && tag("void", "bad");

export const crew = ({ players }) => players.map((each, n) => [n > 0 && " + ", player(each)]);

export const crewText = ({ players }) =>
  players.map(({ name, bot }) => (bot ? `${name} (bot)` : name)).join(" + ");

/** The figure that counts, or else how the game ended. */
export function result(standing, score) {
  if (!completed(standing, score)) return standing.outcome;
  if (score === "time") return clock(standing.ms, true);
  return score === "moves" ? counted(standing.moves, "move") : counted(standing.points, "point");
}

/** Some `names` out of a `total`, such as "ann, bob and 3 more". */
export function nameList(names, total) {
  return [names.map((name, n) => [n > 0 && ", ", h("bdi", name)]), total > names.length && ` and ${total - names.length} more`];
}
