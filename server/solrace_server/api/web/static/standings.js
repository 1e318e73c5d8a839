// The live order of a race. Rows stay put in the document and slide to their places.

import { fill, h, tag } from "./dom.js";
import { clock, completed, counted, crew, result, sentence, teamTag } from "./words.js";

/** The one figure that says most about a board. */
export function figure(standing, { score, goal }) {
  if (standing.outcome !== "playing") return result(standing, score);
  return `${standing.progress}/${goal}`;
}

function detail({ standing, ghost }, { score, goal }) {
  const { outcome, moves, points, progress, ms } = standing;
  if (outcome === "playing") {
    return ghost ? "" : sentence(score === "points" && counted(points, "point"), counted(moves, "move"));
  }
  if (!completed(standing, score)) return sentence(`${progress}/${goal}`, counted(moves, "move"));
  return sentence(outcome, score === "time" ? counted(moves, "move") : clock(ms, true));
}

/** How a member's connection is: the `racers` entry of a lobby. */
export function connection({ connected, ping, bot }) {
  if (!connected) return tag("offline", "bad");
  return !bot && ping > 0 && h(ping > 200 ? "span.ping.slow" : "span.ping", `${ping} ms`);
}

function ratingChange({ before, after }) {
  const change = after - before;
  return tag(`${after} (${change < 0 ? "−" : "+"}${Math.abs(change)})`, change < 0 ? "bad" : "good");
}

export class Standings {
  element = h("div.standings", { role: "group", "aria-label": "Standings" });
  #rows = [];

  constructor(onPick) {
    this.onPick = onPick;
  }

  draw(race, entries, focus, lobby) {
    if (this.#rows.length !== entries.length) {
      this.#rows = entries.map((_, n) => h("button.standing", { onclick: () => this.onPick(n) }));
      this.element.replaceChildren(...this.#rows);
      this.element.style.setProperty("--rows", entries.length);
    }
    entries.forEach((entry, at) => {
      const { n, standing, ghost } = entry, row = this.#rows[n];
      const own = (list = []) =>
        ghost ? [] : list.filter(({ name }) => standing.players.some((each) => each.name === name));
      // A shared board shows its worst line.
      const [line] = own(lobby?.racers).sort((a, b) => a.connected - b.connected || b.ping - a.ping);
      row.style.setProperty("--at", at);
      row.style.setProperty("--colour", entry.colour);
      row.style.setProperty("--done", standing.progress / race.info.goal);
      row.classList.toggle("won", completed(standing, race.info.score));
      Object.assign(row, { disabled: ghost, tabIndex: n === focus ? 0 : -1, ariaPressed: n === focus });
      fill(row,
        h("span.place", entry.place),
        h("span.name", crew(standing), ghost && tag("ghost"), teamTag(standing.team)),
        h("b", figure(standing, race.info)),
        h("span.detail", detail(entry, race.info)),
        h("span.line", race.results ? own(race.results.ratings).map(ratingChange) : line && connection(line)));
    });
  }

  /** Take the keyboard to a row, as far as the list's own scrolling allows. */
  reveal(n) {
    this.#rows[n]?.focus({ preventScroll: true });
    this.#rows[n]?.scrollIntoView({ block: "nearest", container: "nearest" });
  }
}
