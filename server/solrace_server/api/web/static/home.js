// The front page: ways to start a race, races to join, watch or replay, and the tables.

import { CODE_HINT, readLink } from "./address.js";
import { brand, copyable, fill, h, table, tag } from "./dom.js";
import { face } from "./faces.js";
import { dateText, repeatText } from "./fixtures.js";
import { families } from "./games.js";
import { joinCommand } from "./invitation.js";
import { getSeasons, seasonListing } from "./seasons.js";
import { connect, reloadButton } from "./site.js";
import { starter } from "./start.js";
import { tables } from "./tables.js";
import { counted, sentence, voidTag, when } from "./words.js";

const REFRESH = 5000;
/** Private races change the tables unseen, so they are asked for at least this often. */
const FULL_REFRESH = 30_000;
const PHASES = { lobby: ["open", "good"], countdown: ["live", "live"], running: ["live", "live"], results: ["between races"] };
const HAND = [0x0a, 0x3b, 0x2c, 0x1d, 0x01];

const listing = ({ code, kind, title, phase, host, racers, watching, rated, fixture }) =>
  h("a.listing", { href: `/${code}`, "data-key": code },
    h("b", title), fixture && !fixture.begun ? tag("fixture") : tag(...PHASES[phase]),
    fixture && h("span.when", sentence(dateText(fixture), repeatText(fixture.schedule.every))),
    h("span.dim", kind === "quick" ? "quick race" : ["hosted by ", h("bdi", host)]),
    h("span.dim", sentence(counted(racers, "racer"), watching > 0 && `${watching} watching`, rated && "rated")));

const PAST = [
  ["Race", ({ id, title, round, started, void: isVoid }) =>
    [h("a", { href: `/${id}` }, title), voidTag(isVoid), h("div.dim.small", sentence(round > 0 && `round ${round}`, when(started)))]],
  ["Result", ({ verdict, match_verdict }) => [match_verdict && h("div", h("b", match_verdict.headline)), verdict.headline]],
  [">Racers", ({ racers }) => racers, "minor"],
];

const SENT = [
  ["Challenge", ({ code, title }) => h("a", { href: `/${code}` }, title)],
  ["New answers", (challenge) => challenge.new.map((name, n) => [n > 0 && ", ", h("bdi", name)])],
  [">Answers", ({ answers }) => answers],
];

const about = () =>
  h("div.halves.about",
    h("section", h("h2", "What Solrace is"),
      h("p.dim", "Everybody in a race gets the same deal, which is proven winnable. The server checks every move, and the " +
        "fastest player wins, or the one with the fewest moves or the most points. People in browsers and in terminals race each other."),
      h("p.dim", `The games are ${new Intl.ListFormat("en-GB").format(Object.values(families).map(({ title }) => title))}.`)),
    h("section", h("h2", "In a terminal"),
      h("p.dim", "The terminal client needs Python 3.11 or later. Get Solrace’s source or its wheel from whoever runs this server, " +
        "and install it with ", h("code", "pipx install ."), " in the source folder, or ", h("code", "pipx install FILE.whl"), ". Then run:")));

/** It shows only while it has something to list. */
function optional(heading, list) {
  const element = h("section", { hidden: "" }, h("h2", heading), list);
  function show(items, draw) {
    element.hidden = !items.length;
    fill(list, draw(items));
  }
  return { element, show };
}

function codeForm() {
  const input = h("input", {
    placeholder: "Race code or link", "aria-label": "Race code or link", autocapitalize: "characters",
    required: "", oninput: () => input.setCustomValidity(""),
  });
  function onsubmit(event) {
    event.preventDefault();
    const target = readLink(input.value);
    if (target) return location.assign(target.path);
    input.setCustomValidity(CODE_HINT);
    input.reportValidity();
  }
  return h("form.fields", { onsubmit }, input, h("button", "Open"));
}

export function home(options) {
  const notice = h("p.notice", { role: "status" }), open = h("div.listings"), past = h("div.sheet");
  const challenges = optional("Your challenges", h("div.sheet")), fixtures = optional("Your fixtures", h("div.listings"));
  const seasons = optional("Seasons", h("div.listings")), commands = h("div.form-rows");
  let named = false;
  const server = connect({
    onTrouble: (text, final) => fill(notice, text, final && reloadButton()),
    onMessage(welcome) {
      if (welcome.type !== "welcome") return;
      named = !welcome.name.startsWith("guest #");
      start.greet(welcome, named);
      fill(commands, copyable(joinCommand(welcome)), welcome.ssh && [h("p.dim", "Or with nothing to install:"), copyable(welcome.ssh)]);
      refresh(true);
    },
  });
  const start = starter(server), explanation = about();
  explanation.lastChild.append(commands);
  const figures = tables(server, options);
  const halves = h("div.halves", h("section", h("h2", "Recent races"), past), figures.element);
  const hand = HAND.map((card, n) => h("div.card", { "--turn": n - 2, "--face": face(card, "right", true) }));
  document.body.append(h("main.home",
    h("header.hero",
      h("div", h("div.masthead", brand(), start.name), h("h1", "Solitaire as a sport"),
        h("p.dim", "Everybody gets the same deal, and the best player wins."), start.element, codeForm()),
      h("div.hand", hand)),
    notice, fixtures.element,
    h("section", h("h2", "Public races"), open),
    seasons.element, challenges.element, halves, explanation));

  let known = {}, busy = false;
  async function ask(everything) {
    const { races } = await server.ask({ type: "get_races" }, "races");
    fill(open, races.length ? races.map(listing) : h("p.empty", "No public race is on just now."));
    const state = races.map(({ code, phase }) => code + phase).sort().join();
    if (!everything && state === known.state && performance.now() < known.until) return;
    const history = await server.ask({ type: "get_history", count: 15 }, "history");
    fill(past, history.races.length
      ? table(PAST, history.races, ({ id }) => id)
      : h("p.empty", "No public race has finished yet."));
    figures.offer([...races, ...history.races]);
    await figures.refresh();
    const own = async (kind) => (named ? (await server.ask({ type: `get_${kind}` }, kind))[kind] : []);
    fixtures.show(await own("fixtures"), (all) => all.map(listing));
    seasons.show(await getSeasons(server), (all) => all.map(seasonListing));
    challenges.show(await own("challenges"), (all) => table(SENT, all, ({ code }) => code));
    known = { state, until: performance.now() + FULL_REFRESH };
  }
  async function refresh(everything) {
    if (busy) return;
    busy = true;
    await ask(everything).then(() => fill(notice), (problem) => fill(notice, problem.text));
    busy = false;
  }
  setInterval(() => document.hidden || refresh(false), REFRESH);
  document.addEventListener("visibilitychange", () => document.hidden || refresh(true));
  // The browser's own jump comes before there is anything to jump to.
  refresh(true).then(() => location.hash === "#tables" && figures.element.scrollIntoView());
}
