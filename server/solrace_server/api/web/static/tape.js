// A finished race, wound to any point, and the controls that wind it.

import { fill, h, svg } from "./dom.js";
import { Race } from "./race.js";
import { clock } from "./words.js";

const SPEEDS = [0.5, 1, 2, 4, 8, 16, 32];
const SKIP = 10_000;
const ICONS = {
  play: "M7 4l13 8-13 8z",
  pause: "M6 4h4v16H6zM14 4h4v16h-4z",
  back: "M5 5h3v14H5zM20 5v14L9 12z",
  forward: "M16 5h3v14h-3zM4 5v14l11-7z",
};

const icon = (name) => svg("svg", { viewBox: "0 0 24 24" }, svg("path", { d: ICONS[name] }));

/** When a game ended on the race's clock, before its lag was taken off. */
const ending = ({ ms, allowance }) => ms + allowance;

export class Tape {
  playing = true;
  #played = 0;
  #read = performance.now();

  /** With `within`, it starts at a speed that gets through in about that many milliseconds. */
  constructor(record, within = Infinity) {
    this.record = record;
    this.length = Math.max(...record.results.standings.map(ending));
    this.speed = SPEEDS.find((speed) => speed >= 1 && this.length / speed <= within) ?? SPEEDS.at(-1);
    this.#rewind();
  }

  /** Catch up with the wall clock. */
  advance() {
    const now = performance.now();
    if (this.playing) {
      this.seek(this.race.ms + (now - this.#read) * this.speed);
      this.playing = !this.race.results;
    }
    this.#read = now;
  }

  toggle() {
    if (this.race.results) this.seek(0);
    [this.playing, this.#read] = [!this.playing, performance.now()];
  }

  seek(wanted) {
    const ms = Math.max(0, Math.min(wanted, this.length));
    this.#wind(this.record.frames.findLastIndex(([at]) => at <= ms) + 1, ms);
  }

  /** To just after a board's next move, or just before its last. */
  step(board, forward) {
    const { frames } = this.record;
    const fits = ([, row], n) => row[0] === board && n >= this.#played === forward;
    const n = forward ? frames.findIndex(fits) : frames.findLastIndex(fits);
    this.playing = false;
    if (n < 0) this.seek(forward ? this.length : 0);
    else if (forward) this.#wind(n + 1, frames[n][0]);
    else this.#wind(n, frames[n - 1]?.[0] ?? 0);
  }

  #rewind() {
    this.race = new Race(this.record.race);
    this.race.boards = [...this.record.boards.boards];
    this.race.rated = this.record.results.ratings.length > 0;
    this.#played = 0;
  }

  #wind(played, ms) {
    if (played < this.#played || ms < this.race.ms) this.#rewind();
    const { race } = this, { frames, results } = this.record;
    for (const [at, row] of frames.slice(this.#played, played)) race.update([row], at);
    race.setClock({ ms, ends: null, stopped: true });
    this.#played = played;
    results.standings.forEach((final, board) => {
      if (ending(final) <= ms && race.standings[board].moves === final.moves) race.done({ ...final, board });
    });
    if (ms === this.length && played === frames.length) race.conclude(results);
  }
}

/** `press` takes the name of a key, so that each button does just what its key does. */
export function transport(tape, press, changed) {
  const button = (key, label, name) =>
    h("button.icon", { "aria-label": label, title: label, onclick: () => press(key) }, icon(name));
  const play = button(" ", "Play or pause (space)", "pause");
  const time = h("span.time");
  const timeline = h("input.timeline", {
    type: "range", max: tape.length, "aria-label": "Timeline",
    oninput: () => changed(tape.seek(timeline.valueAsNumber)),
  });
  const speed = h("select", { "aria-label": "Speed", onchange: () => (tape.speed = +speed.value) },
    SPEEDS.map((value) => h("option", { value }, `${value}×`)));
  const element = h("div.transport",
    button("ArrowLeft", "Previous move (←)", "back"), play,
    button("ArrowRight", "Next move (→)", "forward"), timeline, time, speed);

  function draw() {
    const { ms } = tape.race;
    fill(play, icon(tape.playing ? "pause" : "play"));
    fill(time, `${clock(ms)} / ${clock(tape.length)}`);
    timeline.value = ms;
    timeline.ariaValueText = clock(ms);
    timeline.style.setProperty("--done", ms / (tape.length || 1));
    if (+speed.value !== tape.speed) speed.value = tape.speed;
  }

  const shift = (by) => (tape.speed = SPEEDS[SPEEDS.indexOf(tape.speed) + by] ?? tape.speed);
  const keys = {
    " ": () => tape.toggle(),
    ",": () => tape.seek(tape.race.ms - SKIP),
    ".": () => tape.seek(tape.race.ms + SKIP),
    Home: () => tape.seek(0),
    End: () => tape.seek(tape.length),
    "-": () => shift(-1),
    "+": () => shift(1),
    "=": () => shift(1),
  };
  for (let tenth = 0; tenth < 10; tenth++) keys[tenth] = () => tape.seek((tape.length * tenth) / 10);
  return { element, draw, keys };
}
