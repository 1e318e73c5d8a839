// Ratings, records, the daily deal and one player's figures. The address keeps the choice.

import { fill, h, table, tag } from "./dom.js";
import { presets } from "./games.js";
import { clock, counted, gameTitle, labels, result, rulesOf } from "./words.js";

const VIEWS = { rating: "Ratings", time: "Best times", moves: "Fewest moves", points: "Most points", daily: "Daily" };
const LEVELS = { easy: "Easy", normal: "Normal", hard: "Hard" };
/** By the protocol's letter: ours, and its meaning. */
const FORM = { F: ["F", "first"], W: ["S", "solved"], L: ["L", "neither"] };

const mark = ([letter, word]) => h(`i.${word}`, letter);

function recent(form) {
  const marks = [...form.recent].map((letter) => FORM[letter]), label = marks.map(([, word]) => word).join(", ");
  return h("span.form", { role: "img", "aria-label": label, title: label }, marks.map(mark));
}

const legend = (ratings) => [
  h("p.legend.minor", "Recent races, oldest first:",
    Object.values(FORM).map((each) => [" ", h("span.form", mark(each)), ` ${each[1]}`])),
  ratings.some((form) => form.provisional) && h("p.legend", "? marks a provisional rating, which has no rank yet"),
];

const bestTime = ({ best_ms }) => (best_ms === null ? "–" : clock(best_ms, true));
const FIGURES = {
  rating: [">Rating", (form) => [form.rating ?? "–", form.provisional && h("span.dim", { title: "Provisional" }, "?")]],
  time: [">Best time", bestTime],
  moves: [">Fewest moves", (best) => best.fewest_moves ?? "–"],
  points: [">Most points", (best) => best.best_points ?? "–"],
};
const RECORD = [
  [">Races", (form) => form.races, "minor"],
  [">Solved", (form) => `${Math.round((100 * form.wins) / form.races)}%`],
  [">First", (form) => form.firsts],
  ["Recent", recent, "minor"],
];

/** The attempts at a daily deal or a challenge. */
export const attemptsTable = ({ standings, records, score }, named = (name) => h("bdi", name)) => table([
  [">#", ({ place }) => place],
  ["Player", (standing) => [named(standing.players[0].name), labels(standing)]],
  [">Result", (standing) => result(standing, score)],
  [">Progress", ({ progress }) => progress, "minor"],
  records.length && [">", (_, n) => records[n] && h("a", { href: `/${records[n]}` }, "Replay")],
], standings, ({ players }) => players[0].name);

const empty = (text) => h("p.empty", text);

/** `refresh` asks again for the table on show, and `offer` adds games that have options of their own. */
export function tables(server, options) {
  const sheet = h("div.sheet", { "aria-live": "polite" });
  const titles = new Map(Object.keys(presets).map((spec) => [spec, gameTitle(spec)]));
  const game = h("select", { "aria-label": "Game", onchange: () => choose({ game: game.value }) });
  const level = h("select", { "aria-label": "Difficulty", onchange: () => choose({ difficulty: level.value }) });
  const day = h("input", {
    type: "date", "aria-label": "Day", value: options.get("day") ?? "", onchange: () => choose({ day: day.value }),
  });
  const name = h("input", {
    type: "search", placeholder: "Find a player", "aria-label": "Find a player", value: options.get("player") ?? "",
  });
  const tabs = Object.entries(VIEWS).map(([value, label]) =>
    h("button", { value, onclick: () => choose({ by: value }) }, label));
  const playerLink = (player) =>
    h("a", { href: `/?${new URLSearchParams({ ...Object.fromEntries(options), player })}#tables` }, h("bdi", player));
  let latest = 0;

  function offer(found) {
    for (const { game: spec, title } of found) titles.set(spec, title);
    fill(game, [...titles].map(([value, title]) => h("option", { value, "data-key": value }, title)));
  }

  async function stats(who) {
    const { forms } = await server.ask({ type: "get_stats", name: who }, "forms");
    if (!forms.length) return empty(["Nobody called ", h("bdi", who), " has raced here."]);
    offer(forms);
    const bests = forms.flatMap((form) => form.bests.map((best) => ({ ...form, ...best })));
    const named = (best) => [best.title, rulesOf(best.game).difficulties.length > 1 && tag(best.difficulty)];
    const points = bests.some((best) => best.best_points !== null) && FIGURES.points;
    return [
      h("h3", h("bdi", forms[0].name)),
      table([["Game", (form) => form.title], FIGURES.rating, ...RECORD], forms), legend(forms),
      bests.length > 0 && table([["Records", named], FIGURES.time, FIGURES.moves, points], bests),
    ];
  }

  async function daily() {
    const request = { type: "get_daily", game: game.value, day: options.get("day") ?? "" };
    const answer = await server.ask(request, "daily_table"), { attempts } = answer;
    if (!options.has("day") && document.activeElement !== day) day.value = answer.day;
    if (!attempts) return empty("Nobody has finished this daily deal.");
    return [h("h3", counted(attempts, "attempt")), attemptsTable(answer, playerLink)];
  }

  async function top(by) {
    const { forms } = await server.ask({ type: "get_top", game: game.value, by, difficulty: level.value }, "forms");
    if (!forms.length) return empty("Nobody is in this table yet.");
    offer(forms);
    const columns = [[">#", (form) => form.rank ?? "–"], ["Player", (form) => playerLink(form.name)], FIGURES[by]];
    return [table([...columns, ...RECORD], forms, (form) => form.name), legend(by === "rating" ? forms : [])];
  }

  function choose(changes) {
    options.delete("player");
    for (const [key, value] of Object.entries(changes)) options.set(key, value);
    name.value = options.get("player") ?? "";
    history.replaceState(null, "", `?${options}`);
    fill(sheet, empty("Loading…"));
    refresh();
  }

  async function refresh() {
    const { scores, rated, difficulties } = rulesOf(game.value);
    const views = [rated && "rating", ...scores, "daily"].filter(Boolean);
    const by = views.includes(options.get("by")) ? options.get("by") : views[0];
    const who = options.get("player")?.trim() ?? "";
    for (const tab of tabs) {
      Object.assign(tab, { hidden: !views.includes(tab.value), ariaPressed: !who && tab.value === by });
    }
    fill(level, difficulties.map((value) => h("option", { value }, LEVELS[value])));
    level.value = difficulties.includes(options.get("difficulty")) ? options.get("difficulty") : "normal";
    level.hidden = Boolean(who) || !scores.includes(by) || difficulties.length === 1;
    day.hidden = Boolean(who) || by !== "daily";
    const asked = ++latest;
    const content = await (who ? stats(who) : by === "daily" ? daily() : top(by)).catch(({ text }) => empty(text));
    if (asked === latest) fill(sheet, content);
  }

  function onsubmit(event) {
    event.preventDefault();
    choose({ player: name.value });
  }

  const first = options.get("game") ?? Object.keys(presets)[0];
  offer([{ game: first, title: gameTitle(first) }]);
  game.value = first;
  const element = h("section", { id: "tables" },
    h("h2", "Tables"), h("form.fields", { onsubmit }, game, name), h("div.tools", tabs, level, day), sheet);
  return { element, refresh, offer };
}
