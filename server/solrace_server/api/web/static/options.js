// The host's options. The server checks them, and the form shows what it objects to.

import { button, dialog, field, form, h, select, toggle } from "./dom.js";
import { families, presets } from "./games.js";
import { seasonField } from "./seasons.js";

const CHOICES = {
  difficulty: ["Difficulty", { easy: "Easy", normal: "Normal", hard: "Hard" }],
  score: ["Scored by", { "": "Usual", time: "Time", moves: "Moves", points: "Points" }],
  watch: ["Boards for watchers", { "": "Usual", live: "Live", sealed: "Sealed until the end", off: "No watching" }],
};
const SWITCHES = {
  undo: "Undo allowed", public: "Public: listed on the front page", rated: "Rated", knockout: "Knockout",
  coop: "Co-op: a team shares one board", any_deal: "Any deal, even one not proven winnable",
};

const number = (name, value, placeholder, more = {}) =>
  h("input", { name, value, placeholder, type: "number", min: 0, inputmode: "decimal", ...more });

/** One game of the playlist. Its selects are the words of its spec. */
function gameRow(spec) {
  const [name, ...words] = spec.split(" "), { family, chosen } = presets[name];
  const values = { ...chosen, ...Object.fromEntries(words.map((word) => word.split("="))) };
  const titles = Object.entries(families).map(([each, { title }]) => [each, title]);
  const options = (of, now) => Object.entries(families[of].options).map(([key, option]) =>
    field(option.about, select({}, option.values.map((value) => [`${key}=${value}`, value]), `${key}=${now[key]}`)));
  const variant = h("div.grid", options(family, values));
  const onchange = ({ target: { value } }) => variant.replaceChildren(...options(value, presets[value].chosen));
  const row = h("div.game",
    h("div.fields", select({ "aria-label": "Game", onchange }, titles, family), button("Remove", () => row.remove())), variant);
  return row;
}

export async function editOptions(room) {
  const { settings } = room.stage.lobby, season = await seasonField(room.server, settings.season);
  const playlist = h("div.playlist", settings.games.map(gameRow));
  const choice = (name) => field(CHOICES[name][0], select({ name }, Object.entries(CHOICES[name][1]), settings[name] ?? ""));

  async function submit({ elements: inputs }) {
    const text = (name) => inputs[name].value;
    const chosen = {
      ...settings,
      ...Object.fromEntries(Object.keys(CHOICES).map((name) => [name, text(name) || null])),
      ...Object.fromEntries(Object.keys(SWITCHES).map((name) => [name, inputs[name].checked])),
      games: [...playlist.children].map((row) => [...row.querySelectorAll("select")].map(({ value }) => value).join(" ")),
      rounds: +text("rounds"), teams: +text("teams"), grace: +text("grace"), seed: text("seed"), board: text("board").trim(),
      limit: text("limit") ? Math.round(60 * text("limit")) : null, season: inputs.season?.value ?? "",
    };
    await room.command({ type: "configure", settings: chosen });
    box.close();
  }

  const box = dialog("Options", form(submit,
    playlist, button("Add a game", () => playlist.append(gameRow(Object.keys(presets)[0]))),
    h("div.grid",
      choice("difficulty"), choice("score"),
      field("Rounds", number("rounds", settings.rounds || "", "One a game")),
      field("Teams", number("teams", settings.teams > 1 ? settings.teams : "", "None")),
      field("Time limit in minutes (0: none)", number("limit", settings.limit === null ? "" : settings.limit / 60, "Usual", { step: "any" })),
      field("Seconds left after the first win", number("grace", settings.grace, "0")),
      choice("watch"),
      field("Seed", h("input", { name: "seed", value: settings.seed, placeholder: "A fresh deal", autocapitalize: "off" }))),
    season, Object.entries(SWITCHES).map(([name, label]) => toggle(name, label, settings[name])),
    h("details", h("summary", "Race on a board of your own"),
      field("Position text", h("textarea", { name: "board", rows: 6 }, settings.board))),
    h("button.primary", "Use these options")));
}
