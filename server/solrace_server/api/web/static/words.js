// How times, games, players and results are put into words.

import { h, tag } from "./dom.js";
import { presets, titles } from "./games.js";

export const AIMS = { time: "fastest wins", moves: "fewest moves wins", points: "most points wins" };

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

/** "Klondike", "Klondike (draw3)" or "FreeCell (cells=2 runs=any)". */
export function gameTitle(spec) {
  const family = presets[spec]?.family ?? spec.split(" ")[0];
  const variant = spec.replace(new RegExp(`^${family.replace(/[^\w-]/g, "")}($|[- ])`), "");
  return (titles[family] ?? family) + (variant && ` (${variant})`);
}

/** `bdi` keeps a right-to-left name from reordering the words around it. */
export const player = ({ name, bot }) => [h("bdi", name), bot && tag("bot")];

export const crew = ({ players }) => players.map((each, n) => [n > 0 && " + ", player(each)]);

export const crewText = ({ players }) =>
  players.map(({ name, bot }) => (bot ? `${name} (bot)` : name)).join(" + ");

export const completed = ({ outcome }, score) =>
  outcome === "won" || (outcome === "finished" && score === "points");

/** The figure that counts, or else how the game ended. */
export function result(standing, score) {
  if (!completed(standing, score)) return standing.outcome;
  if (score === "time") return clock(standing.ms, true);
  return score === "moves" ? counted(standing.moves, "move") : counted(standing.points, "point");
}
