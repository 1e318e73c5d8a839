// Seasons: the list of them, one's table with its nights, and choosing one for a room.

import { brand, field, fill, h, select, table, tag } from "./dom.js";
import { connect, reloadButton } from "./site.js";
import { counted, sentence, when } from "./words.js";

const REFRESH = 30_000;
/** The table has a column for each of the latest nights; all are listed beneath it. */
const MOST_COLUMNS = 12;

export const seasonPath = (name) => `/season/${encodeURIComponent(name)}`;

export const getSeasons = async (server) => (await server.ask({ type: "get_seasons" }, "seasons")).seasons;

const counting = (best) => (best ? `best ${counted(best, "night")} of each player` : "every night counts");

export const seasonListing = ({ name, best, closed }) =>
  h("a.listing", { href: seasonPath(name), "data-key": name }, h("b", h("bdi", name)), closed && tag("closed"), h("span.dim", counting(best)));

/** Nothing, if there is no season to choose. */
export async function seasonField(server, chosen) {
  const offered = (await getSeasons(server).catch(() => [])).filter(({ may_host }) => may_host).map(({ name }) => name);
  const names = [...new Set([chosen, ...offered])].filter(Boolean);
  return names.length > 0 && field("Season", select({ name: "season" }, [["", "None"], ...names.map((name) => [name, name])], chosen));
}

async function getSeason(server, name) {
  const page = (after) => server.ask({ type: "get_season", name, after }, "season_table");
  const season = await page(0);
  for (let last = season; last.nights.length && season.nights.length < last.played;) {
    last = await page(season.nights.length);
    season.nights.push(...last.nights);
  }
  return season;
}

const figure = (points) => +points.toFixed(2);
const score = ({ points, counted }) => (counted ? figure(points) : h("span.dim", `(${figure(points)})`));

const nightPanel = ({ number, started, headline, results, id }) =>
  h("div.sheet", { "data-key": number },
    h("h3", `Night ${number} `, h("span.dim.small", when(started))),
    h("p", headline, id && [" · ", h("a", { href: `/${id}` }, "Replay")]),
    table([
      [">#", ({ place }) => place],
      ["Player", ({ name, won }) => h(won ? "span.winner" : "span", h("bdi", name))],
      [">Points", score],
    ], results, ({ name }) => name));

function seasonPanel({ name, best, closed, played, table: rows, nights }) {
  function column({ number, results }) {
    const scores = new Map(results.map((result) => [result.name, score(result)]));
    return [`>N${number}`, (row) => scores.get(row.name) ?? "–", "minor"];
  }
  document.title = sentence(name, "Solrace");
  return [
    h("section",
      h("h1", h("bdi", name), closed && tag("closed")),
      h("p.dim", sentence(`${counted(played, "night")} played`, counting(best), "a night gives a point for each person beaten")),
      played === 0 ? h("p.empty", "No night has been played yet.") : h("div.sheet.season", table([
        [">#", ({ rank }) => rank], ["Player", (row) => h("bdi", row.name)], [">Points", ({ points }) => h("b", figure(points))],
        [">Nights", (row) => row.nights], [">Wins", ({ wins }) => wins], ...nights.slice(-MOST_COLUMNS).map(column),
      ], rows, (row) => row.name)),
      best > 0 && played > best && h("p.dim.small", "Points in brackets are not among a player’s best nights.")),
    played > 0 && h("section", h("h2", "Nights"), h("div.nights", nights.map(nightPanel).reverse())),
  ];
}

const allSeasons = (seasons) =>
  h("section", h("h1", "Seasons"),
    h("div.listings", seasons.length ? seasons.map(seasonListing) : h("p.empty", "This server has no seasons. Its operator can add one.")));

/** With no name, or a wrong one, it lists them. */
export function seasonPage(name) {
  const notice = h("p.notice", { role: "status" }), content = h("div.sections");
  const server = connect({ onTrouble: (text, final) => fill(notice, text, final && reloadButton()), onMessage: ({ type }) => type === "welcome" && refresh() });
  async function find() {
    if (!name) return allSeasons(await getSeasons(server));
    return getSeason(server, name).then(seasonPanel, async (problem) => {
      if (problem.code !== "not_found") throw problem;
      return [h("p.notice", "This server has no season called ", h("bdi", name), "."), allSeasons(await getSeasons(server))];
    });
  }
  const refresh = () => find().then((found) => [fill(content, found), fill(notice)], ({ text }) => fill(notice, text));
  document.body.append(h("main.home", h("div.masthead", brand()), notice, content));
  setInterval(() => document.hidden || refresh(), REFRESH);
}
