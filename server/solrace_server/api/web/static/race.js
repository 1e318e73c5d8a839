// A race as a watcher knows it, live or in a replay.

import { colour, completed } from "./words.js";

export class Race {
  /** Each board's `piles` and `captions`; empty while we may not see them. A change is a new object. */
  boards = [];
  results = null;

  constructor(info) {
    this.info = info;
    this.standings = structuredClone(info.standings);
    this.setClock({ ms: 0, ends: null, stopped: true });
  }

  get ms() {
    const { ms, ends, stopped, read } = this.clock;
    return Math.min(ms + (stopped ? 0 : performance.now() - read), ends ?? Infinity);
  }

  setClock(clock) {
    this.clock = { ...clock, read: performance.now() };
  }

  update([board, moves, progress, points = 0, edits = [], captions = null], ms = this.ms) {
    const standing = Object.assign(this.standings[board], { moves, progress, points });
    if (progress > standing.curve.at(-1)[1]) standing.curve.push([ms, progress]);
    if (!this.boards.length) return;
    const piles = [...this.boards[board].piles];
    for (const [pile, kept, ...cards] of edits) piles[pile] = [...piles[pile].slice(0, kept), ...cards];
    this.boards[board] = { piles, captions: captions ?? this.boards[board].captions };
  }

  done({ board, outcome, ms }) {
    Object.assign(this.standings[board], { outcome, ms });
  }

  conclude(results) {
    [this.results, this.standings] = [results, structuredClone(results.standings)];
  }

  /** The boards and the ghosts, leader first: by place once there is one, until then by a forecast. */
  entries() {
    const entries = [...this.standings, ...this.#ghosts()].map((standing, n) => ({
      n,
      standing,
      ghost: n >= this.standings.length,
      colour: colour(standing.team ? standing.team - 1 : n),
      merit: this.#merit(standing),
    }));
    const compare = (a, b) => a.merit.map((own, at) => own - b.merit[at]).find(Boolean) ?? 0;
    entries.sort(compare).forEach((entry, at) => {
      entry.place = at && !compare(entries[at - 1], entry) ? entries[at - 1].place : at + 1;
    });
    return entries;
  }

  #merit(standing) {
    const { score, ghosts } = this.info;
    if (this.results && !ghosts.length) return [standing.place];
    const figure = { time: 0, moves: standing.moves, points: -standing.points }[score];
    return completed(standing, score) ? [0, figure, standing.ms] : [1, -standing.progress, figure];
  }

  /** Those who played this daily deal before, as they stood at this time in their games. */
  #ghosts() {
    const now = this.results ? Infinity : this.ms;
    return this.info.ghosts.map((ghost) => {
      if (ghost.ms <= now) return ghost;
      const curve = ghost.curve.filter(([ms]) => ms <= now);
      return { ...ghost, outcome: "playing", moves: 0, points: 0, progress: curve.at(-1)[1], curve };
    });
  }
}
