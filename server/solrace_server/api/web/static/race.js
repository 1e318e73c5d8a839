// A race as the page knows it, live or in a replay.

import { edited } from "./geometry.js";
import { merit, rank } from "./ranking.js";
import { colour } from "./words.js";

export class Race {
  /** Each board's `piles` and `captions`; empty while we may not see them. A change is a new object. */
  boards = [];
  results = null;
  rated = false;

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

  stop() {
    this.setClock({ ms: this.ms, ends: this.clock.ends, stopped: true });
  }

  update(rows, ms = this.ms) {
    for (const row of rows) this.#apply(row, ms);
  }

  #apply([board, moves, progress, points = 0, edits = [], captions = null], ms) {
    const standing = Object.assign(this.standings[board], { moves, progress, points });
    if (progress > standing.curve.at(-1)[1]) {
      standing.curve.push([ms, progress]);
      standing.best_moves = moves;
    }
    if (!this.boards.length) return;
    const piles = edited(this.boards[board].piles, edits);
    this.boards[board] = { piles, captions: captions ?? this.boards[board].captions };
  }

  done({ board, outcome, ms, allowance }) {
    Object.assign(this.standings[board], { outcome, ms, allowance });
  }

  conclude(results) {
    [this.results, this.standings] = [results, structuredClone(results.standings)];
  }

  /** The boards and the ghosts, leader first: by place once there is one, until then by a forecast. */
  entries() {
    const { score, ghosts } = this.info;
    return rank([...this.standings, ...this.#ghosts()].map((standing, n) => ({
      n,
      standing,
      ghost: n >= this.standings.length,
      colour: colour(standing.team ? standing.team - 1 : n),
      merit: this.results && !ghosts.length ? [standing.place] : merit(standing, score, this.rated),
    })));
  }

  /** Those who played this daily deal before, as they stood at this time in their games. */
  #ghosts() {
    const now = this.results ? Infinity : this.ms;
    return this.info.ghosts.map((ghost) => {
      if (ghost.ms <= now) return ghost;
      const curve = ghost.curve.filter(([ms]) => ms <= now);
      return { ...ghost, outcome: "playing", moves: 0, points: 0, allowance: 0, progress: curve.at(-1)[1], curve };
    });
  }
}
