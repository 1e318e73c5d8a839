// Our own board in words, for a screen reader: its piles, and a button for each legal move.

import { fill, h } from "./dom.js";
import { spokenCard } from "./faces.js";
import { sizeOf } from "./gestures.js";
import { DOWN } from "./geometry.js";

function pileName(layout, n) {
  const { role } = layout[n], fellows = layout.filter((spot) => spot.role === role);
  return fellows.length > 1 ? `${role} ${fellows.indexOf(layout[n]) + 1}` : role;
}

function pileText({ fan, shows }, cards) {
  const seen = cards.slice(fan === "none" ? -1 : -shows).filter((card) => !(card & DOWN));
  const hidden = cards.length - seen.length;
  return [hidden > 0 && `${hidden} ${seen.length ? "underneath" : "face down"}`, ...seen.map(spokenCard)].filter(Boolean).join(", ") || "empty";
}

function moveName(choice, piles, layout) {
  if (choice.move === "d") return "Draw";
  const [from, to] = choice.gesture, top = (n, size = 1) => piles[n].length >= size && spokenCard(piles[n].at(-size));
  if (to === undefined) return [pileName(layout, from), top(from)].filter(Boolean).join(", ");
  if (choice.move.includes("+")) return `Pair ${top(from)} in ${pileName(layout, from)} with ${top(to)} in ${pileName(layout, to)}`;
  return `${top(from, sizeOf(choice))} from ${pileName(layout, from)} to ${pileName(layout, to)}`;
}

export class Speech {
  #piles = h("ul", { "aria-label": "Piles" });
  #moves = h("div", { role: "group", "aria-label": "Moves", tabindex: -1 });
  #news = h("p", { "aria-live": "polite" });
  #before;
  element = h("div.unseen", this.#news, this.#moves, this.#piles);

  constructor(layout, choose) {
    Object.assign(this, { layout, choose });
  }

  draw({ piles }, moves) {
    const { layout } = this, describe = (n) => `${pileName(layout, n)}: ${pileText(layout[n], piles[n])}`;
    const changed = [...piles.keys()].filter((n) => this.#before && piles[n] !== this.#before[n]);
    const focused = this.#moves.contains(document.activeElement);
    this.#before = piles;
    if (changed.length) fill(this.#news, changed.map(describe).join(". "));
    fill(this.#piles, layout.map((_, n) => h("li", describe(n))));
    // The key is the move, because one name can stand for a card and later for the run that it heads.
    fill(this.#moves, moves.map((choice) =>
      h("button", { "data-key": choice.move, tabindex: -1, onclick: () => this.choose(choice.move) }, moveName(choice, piles, layout))));
    if (focused && !this.#moves.contains(document.activeElement)) this.#moves.focus();
  }
}
