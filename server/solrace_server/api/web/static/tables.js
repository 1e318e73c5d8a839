// Ratings, records, the daily deal and one player's figures. The address keeps the choice.

import { fill, h, table } from "./dom.js";
import { presets } from "./games.js";
import { clock, counted, gameTitle, result } from "./words.js";

const VIEWS = { rating: "Ratings", time: "Best times", moves: "Fewest moves", points: "Most points", daily: "Daily" };
const FORM = { F: "first", W: "won", L: "lost" };

const recent = ({ recent: letters }) => {
  const words = [...letters].map((letter) => FORM[letter]), label = words.join(", ");
  return h("span.form", { role: "img", "aria-label": label, title: label }, words.map((word) => h(`i.${word}`)));
};

const FIGURES = {
  rating: [">Rating", (form) => form.rating ?? "–"],
  time: [">Best time", (form) => (form.best_ms === null ? "–" : clock(form.best_ms, true))],
  moves: [">Fewest moves", (form) => form.fewest_moves ?? "–"],
  points: [">Most points", (form) => form.best_points ?? "–"],
};
const RECORD = [
  [">Races", (form) => form.races],
  [">Won", (form) => `${Math.round((100 * form.wins) / form.races)}%`],
  ["Form", recent],
];

const empty = (text) => h("p.empty", text);

export function tables(line, options) {
  const sheet = h("div.sheet", { "aria-live": "polite" });
  const games = new Set([...Object.keys(presets), options.get("game") ?? Object.keys(presets)[0]]);
  const game = h("select", { "aria-label": "Game", onchange: () => choose({ game: game.value }) },
    [...games].map((value) => h("option", { value }, gameTitle(value))));
  const day = h("input", { type: "date", "aria-label": "Day", onchange: () => choose({ day: day.value }) });
  const name = h("input", { type: "search", placeholder: "Find a player", "aria-label": "Find a player" });
  const tabs = Object.entries(VIEWS).map(([value, label]) =>
    h("button", { value, onclick: () => choose({ by: value }) }, label));
  const playerLink = (text) => h("a", { href: `/?${new URLSearchParams({ player: text })}#tables` }, h("bdi", text));

  async function stats(who) {
    const { forms } = await line.ask({ type: "get_stats", name: who }, "forms");
    if (!forms.length) return empty(["Nobody called ", h("bdi", who), " has raced here."]);
    const points = forms.some((form) => form.best_points !== null) && FIGURES.points;
    const columns = [["Game", (form) => gameTitle(form.game)], FIGURES.rating, FIGURES.time, FIGURES.moves, points];
    return [h("h3", h("bdi", forms[0].name)), table([...columns, ...RECORD], forms)];
  }

  async function daily() {
    const request = { type: "get_daily", game: game.value, day: options.get("day") ?? "" };
    const { standings, records, score, attempts, day: shown } = await line.ask(request, "daily_table");
    day.value = shown;
    if (!attempts) return empty("Nobody has finished this daily deal.");
    return [h("h3", counted(attempts, "attempt")), table([
      [">#", ({ place }) => place],
      ["Player", ({ players }) => playerLink(players[0].name)],
      [">Result", (standing) => result(standing, score)],
      [">Progress", ({ progress }) => progress],
      records.length && [">", (_, n) => h("a", { href: `/${records[n]}` }, "Replay")],
    ], standings)];
  }

  async function top(by) {
    const { forms } = await line.ask({ type: "get_top", game: game.value, by }, "forms");
    if (!forms.length) return empty("Nobody is in this table yet.");
    return table([[">#", (_, n) => n + 1], ["Player", (form) => playerLink(form.name)], FIGURES[by], ...RECORD], forms);
  }

  function choose(changes) {
    options.delete("player");
    for (const [key, value] of Object.entries(changes)) options.set(key, value);
    history.replaceState(null, "", `?${options}`);
    show();
  }

  async function show() {
    game.value = options.get("game") ?? game.value;
    const { scores = ["time", "moves", "points"], rated = true } = presets[game.value] ?? {};
    const views = [rated && "rating", ...scores, "daily"].filter(Boolean);
    const by = views.includes(options.get("by")) ? options.get("by") : views[0];
    const who = (name.value = options.get("player")?.trim() ?? "");
    for (const tab of tabs) {
      Object.assign(tab, { hidden: !views.includes(tab.value), ariaPressed: !who && tab.value === by });
    }
    day.hidden = Boolean(who) || by !== "daily";
    const content = who ? stats(who) : by === "daily" ? daily() : top(by);
    fill(sheet, await content.catch((problem) => empty(problem.text)));
  }

  function onsubmit(event) {
    event.preventDefault();
    choose({ player: name.value });
  }

  const section = h("section", { id: "tables" },
    h("h2", "Tables"), h("form.fields", { onsubmit }, game, name), h("div.tools", tabs, day), sheet);
  // The browser's own jump comes before there is anything to jump to.
  show().then(() => location.hash === "#tables" && section.scrollIntoView());
  return section;
}
