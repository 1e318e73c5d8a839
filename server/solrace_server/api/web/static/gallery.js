// The boards, side by side as far as they fit, with the leaders first in line for a place.

import { Board } from "./board.js";
import { fill, h } from "./dom.js";
import { growFor, PITCH, plan } from "./geometry.js";
import { completed } from "./ranking.js";
import { figure } from "./standings.js";
import { load } from "./storage.js";
import { counted, crew, isNamed } from "./words.js";

const MOST_BOARDS = 12;
/** In pixels. `bar` and `margin` are what a board needs beyond its table. */
const SIZE = { leastCard: 33, leastCardSideways: 28, mostCard: 132, gap: 10, bar: 36, margin: 16 };

const sideways = matchMedia("(height < 500px)");

/** The grid that shows the most boards at a legible size, and those the largest. */
function arrange(table, wanted, width, height) {
  const least = sideways.matches ? SIZE.leastCardSideways : SIZE.leastCard;
  let best;
  for (let across = 1; across <= wanted; across++) {
    for (let down = 1; down <= Math.ceil(wanted / across); down++) {
      const wide = Math.floor((width + SIZE.gap) / across - SIZE.gap);
      const high = (height + SIZE.gap) / down - SIZE.gap - SIZE.bar - SIZE.margin;
      const card = Math.floor(Math.max(8, Math.min(
        (wide - SIZE.margin) / table.width / PITCH.x, high / table.leastHeight / PITCH.y, SIZE.mostCard)));
      const count = Math.min(wanted, across * down);
      const merit = (card >= least ? count * 1000 : 0) + card + count / 100;
      if (!best || merit > best.merit) {
        const rows = Math.max(table.leastHeight, Math.min(table.bestHeight, high / card / PITCH.y));
        best = { merit, count, wide, card, height: rows };
      }
    }
  }
  return best;
}

export class Gallery {
  element = h("div.gallery");
  #info;
  #plan;
  /** By board number, in the order in which they are shown. */
  #tiles = new Map();

  constructor(onPick) {
    this.onPick = onPick;
  }

  /** `queue` holds the entries of the boards in order of their claim to be shown. */
  draw(race, queue, focus, width, height) {
    if (race.info !== this.#info) {
      [this.#info, this.#plan] = [race.info, plan(race.info)];
      this.#tiles.clear();
      this.element.replaceChildren();
    }
    growFor(this.#plan, queue.slice(0, MOST_BOARDS).map(({ n }) => race.boards[n].piles));
    const size = arrange(this.#plan, Math.min(queue.length, MOST_BOARDS), width, height);
    size.fourColours = load("four colours");
    const shown = queue.slice(0, size.count);
    this.#seat(shown.map(({ n }) => n).sort((a, b) => a - b));
    this.element.style.setProperty("--wide", `${size.wide}px`);
    for (const entry of shown) {
      const { element, bar, board } = this.#tiles.get(entry.n), { standing } = entry;
      element.style.setProperty("--colour", entry.colour);
      element.style.setProperty("--done", standing.progress / race.info.goal);
      element.classList.toggle("focus", entry.n === focus && shown.length > 1);
      element.classList.toggle("complete", completed(standing, race.info.score));
      const tally = race.info.score === "points" ? counted(standing.points, "point") : counted(standing.moves, "move");
      fill(bar,
        h("span.place", entry.place),
        h(isNamed(race.results?.verdict, standing.players[0]) ? "span.name.winner" : "span.name", crew(standing)),
        standing.outcome === "playing" && h("span.dim", tally),
        h("b", figure(standing, race.info)));
      board.draw(race.boards[entry.n], size);
    }
  }

  /** A board that stays keeps its place on the screen, and a newcomer takes a leaver's. */
  #seat(numbers) {
    const leavers = [...this.#tiles.keys()].filter((n) => !numbers.includes(n));
    const remove = (n) => {
      this.#tiles.get(n).element.remove();
      this.#tiles.delete(n);
    };
    for (const n of numbers.filter((n) => !this.#tiles.has(n))) {
      const bar = h("header"), board = new Board(this.#plan);
      const element = h("section.board", { onclick: () => this.onPick(n) }, bar, board.element);
      this.element.insertBefore(element, this.#tiles.get(leavers[0])?.element ?? null);
      if (leavers.length) remove(leavers.shift());
      this.#tiles.set(n, { element, bar, board });
    }
    leavers.forEach(remove);
  }
}
