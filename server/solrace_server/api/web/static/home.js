// The front page: races to watch, races to replay, and the tables.

import { brand, fill, h, joinLine, table, tag } from "./dom.js";
import { face } from "./faces.js";
import { Line } from "./line.js";
import { tables } from "./tables.js";
import { counted, gameTitle, sentence } from "./words.js";

const REFRESH = 5000;
const PHASES = { lobby: ["open", "good"], countdown: ["live", "live"], running: ["live", "live"], results: ["between races"] };
const HAND = [0x0a, 0x3b, 0x2c, 0x1d, 0x01];

const when = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

const listing = ({ code, kind, game, phase, host, racers, watching, rated }) =>
  h("a.listing", { href: `/${code}` },
    h("b", gameTitle(game)), tag(...PHASES[phase]),
    h("span.dim", kind === "quick" ? "quick race" : ["hosted by ", h("bdi", host)]),
    h("span.dim", sentence(counted(racers, "racer"), watching > 0 && `${watching} watching`, rated && "rated")));

const PAST = [
  ["Game", ({ id, game }) => h("a", { href: `/${id}` }, gameTitle(game))],
  ["Winner", ({ winners }) => (winners.length > 2 ? `${winners.length} tied` : h("bdi", winners.join(", ")))],
  [">Racers", ({ racers }) => racers],
  [">Started", ({ started }) => when.format(new Date(started))],
];

function codeForm() {
  const input = h("input", {
    placeholder: "Race code or link", "aria-label": "Race code or link", autocapitalize: "characters",
    required: "", oninput: () => input.setCustomValidity(""),
  });
  function onsubmit(event) {
    event.preventDefault();
    const code = input.value.replace(/\s/g, "").match(/(?:^|\/)([0-9a-z]{8}(?:-\d+)?)\/?(?:\?.*)?$/i)?.[1];
    if (code) return location.assign(`/${code.toUpperCase()}`);
    input.setCustomValidity("A code is 8 letters and digits");
    input.reportValidity();
  }
  return h("form.fields", { onsubmit }, input, h("button.primary", "Watch"));
}

export function home(options) {
  const notice = h("p.notice", { role: "status" }), open = h("div.listings"), past = h("div.sheet");
  const line = new Line({ onTrouble: (text) => fill(notice, text) });
  const halves = h("div.halves", h("section", h("h2", "Recent races"), past));
  const hand = HAND.map((card, n) => h("div.card", { "--turn": n - 2, "--face": face(card, "right", true) }));
  document.body.append(h("main.home",
    h("header.hero",
      h("div", brand(), h("h1", "Solitaire as a sport"),
        h("p.dim", "Everybody gets the same deal. Watch here, or race from a terminal."), joinLine(), codeForm()),
      h("div.hand", hand)),
    notice,
    h("section", h("h2", "Public races"), open),
    halves));

  let known;
  async function refresh() {
    const { races } = await line.ask({ type: "get_races" }, "races");
    fill(open, races.length ? races.map(listing) : h("p.empty", "No public race is on just now."));
    // The history changes only when a public race moves on, or its room closes.
    const now = races.map(({ code, phase }) => code + phase).sort().join();
    if (now === known) return;
    const history = await line.ask({ type: "get_history", count: 15 }, "history");
    known = now;
    fill(past, history.races.length ? table(PAST, history.races) : h("p.empty", "No public race has finished yet."));
  }
  async function keepFresh() {
    if (!document.hidden || known === undefined) {
      await refresh().then(() => fill(notice), (problem) => fill(notice, problem.text));
    }
    setTimeout(keepFresh, REFRESH);
  }
  keepFresh().then(() => halves.append(tables(line, options)));
}
