// The live order of a race. Rows stay put in the document and slide to their places.

import { fill, h, tag } from "./dom.js";
import { completed } from "./ranking.js";
import { clock, counted, crew, isNamed, labels, result, sentence, teamTag } from "./words.js";

/** The one figure that says most about a board. */
export function figure(standing, { score, goal }) {
  if (standing.outcome !== "playing") return result(standing, score);
  return `${standing.progress}/${goal}`;
}

function detail({ standing, ghost }, { score, goal }, showsMoves) {
  const { outcome, points, progress, ms, curve } = standing, [, best] = curve.at(-1);
  const moves = showsMoves && counted(standing.moves, "move");
  if (outcome === "playing") {
    if (ghost) return "";
    return sentence(best > progress && `best ${best}`, score === "points" && counted(points, "point"), moves);
  }
  if (!completed(standing, score)) return sentence(`${best}/${goal}`, moves);
  return sentence(outcome === "won" ? "solved" : outcome, score === "time" ? moves : clock(ms, true));
}

/** How a member's connection is: the `racers` entry of a lobby. */
export function presence({ connected, ping, bot }) {
  if (!connected) return tag("offline", "bad");
  return !bot && ping > 0 && h(ping > 200 ? "span.ping.slow" : "span.ping", `${ping} ms`);
}

function ratingChange({ before, after, provisional }) {
  const change = after - before;
  const text = `${after} (${change < 0 ? "−" : "+"}${Math.abs(change)})${provisional ? " provisional" : ""}`;
  return tag(text, change < 0 ? "bad" : "good");
}

export class Standings {
  element = h("div.standings", { role: "group", "aria-label": "Standings" });
  #rows = [];

  constructor(onPick) {
    this.onPick = onPick;
  }

  /** In a replay, `results` are known before `race` has got to them. */
  draw(race, entries, focus, lobby, results, viewer) {
    const isOwn = ({ players }) => players.some(({ name }) => name === viewer);
    // A racer is not told of a rival's every move, unless moves are scored.
    const racing = !race.boards.length && race.standings.some((each) => isOwn(each) && each.outcome === "playing");
    const showsMoves = (standing) => !racing || race.info.score === "moves" || isOwn(standing);
    if (this.#rows.length !== entries.length) {
      this.#rows = entries.map((_, n) => h("button.standing", { onclick: () => this.onPick(n) }));
      this.element.replaceChildren(...this.#rows);
      this.element.style.setProperty("--rows", entries.length);
    }
    const notes = entries.map(({ n, standing, ghost }) => {
      const ratings = ghost ? [] : (results?.ratings ?? []).filter(({ name }) => standing.players.some((each) => each.name === name));
      return [...labels(results?.standings[n] ?? standing), ...ratings.map(ratingChange)].filter(Boolean);
    });
    this.element.classList.toggle("noted", notes.some((each) => each.length));
    entries.forEach((entry, at) => {
      const { n, standing, ghost } = entry, row = this.#rows[n];
      const members = ghost || race.results ? [] : (lobby?.racers ?? []);
      // A shared board shows its worst connection.
      const [worst] = members
        .filter(({ name }) => standing.players.some((each) => each.name === name))
        .sort((a, b) => a.connected - b.connected || b.ping - a.ping);
      row.style.setProperty("--at", at);
      row.style.setProperty("--colour", entry.colour);
      row.style.setProperty("--done", standing.progress / race.info.goal);
      row.classList.toggle("complete", completed(standing, race.info.score));
      const winner = !ghost && isNamed(race.results?.verdict, standing.players[0]);
      Object.assign(row, { disabled: ghost, tabIndex: n === focus ? 0 : -1, ariaPressed: n === focus });
      fill(row,
        h("span.place", entry.place),
        h(winner ? "span.name.winner" : "span.name", crew(standing), ghost && tag("ghost")),
        h("b", figure(standing, race.info)),
        h("span.detail", h("span", teamTag(standing.team), detail(entry, race.info, showsMoves(standing))), worst && presence(worst)),
        h("span.notes", notes[at]));
    });
  }

  /** Take the keyboard to a row, as far as the list's own scrolling allows. */
  reveal(n) {
    this.#rows[n]?.focus({ preventScroll: true });
    this.#rows[n]?.scrollIntoView({ block: "nearest", container: "nearest" });
  }
}
