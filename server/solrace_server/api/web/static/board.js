// One board on the page. Its cards keep their elements from move to move, and so they glide.

import { calm, fill, h } from "./dom.js";
import { cardName, face } from "./faces.js";
import { DOWN, PITCH, spread } from "./geometry.js";

const GLIDE = 260;
/** From this width in pixels, a card has room for its pips. */
const LARGE = 74;

const at = ({ x, y }) => ({ "--x": x, "--y": y });

export class Board {
  #plan;
  #size = {};
  #picture;
  /** For each pile, its cards on the page: `{ card, element }`. */
  #piles;

  constructor(plan) {
    this.#plan = plan;
    this.#piles = plan.piles.map(() => []);
    this.captions = plan.captions.map((spot) =>
      h("p.caption", { ...at(spot), "--across": 1 + spot.room, "--down": spot.height }));
    this.counts = plan.piles.map((spot) => spot.role === "stock" && h("span.count", at(spot)));
    const slots = plan.piles.map((spot) => spot.outlined && h("div.slot", { ...at(spot), "data-role": spot.role }));
    this.element = h("div.table", { "--across": plan.width }, slots, this.captions, this.counts);
    this.element.classList.toggle("hanging", plan.bestHeight > plan.leastHeight);
  }

  /** `card` is a card's width in pixels, and `height` the table's in units. */
  draw(picture, size) {
    const resized = size.card !== this.#size.card || size.height !== this.#size.height;
    if (picture === this.#picture && !resized) return;
    const before = this.#picture;
    [this.#picture, this.#size] = [picture, size];
    if (resized) {
      const lengths = { card: size.card, "unit-x": size.card * PITCH.x, "unit-y": size.card * PITCH.y };
      for (const [name, px] of Object.entries(lengths)) this.element.style.setProperty(`--${name}`, `${px}px`);
      this.element.style.setProperty("--down", size.height);
    }
    const animated = Boolean(before) && !resized && !calm.matches;
    this.element.classList.toggle("gliding", animated);
    const changed = [...picture.piles.keys()].filter((n) => resized || picture.piles[n] !== before?.piles[n]);
    this.#match(changed, picture.piles);
    for (const n of changed) this.#lay(n, picture.piles[n], animated);
    this.#plan.piles.forEach(({ under }, n) => {
      const shaded = under.some((other) => picture.piles[other].length);
      for (const { element } of this.#piles[n]) element.classList.toggle("shaded", shaded);
    });
    picture.captions.forEach((text, n) => fill(this.captions[n], text));
  }

  // Cards have no ids, since those would give the deal away. So work out which went where: a face
  // that left one pile and joined another moved; failing that a card was turned where it lay;
  // and any others were turned on their way, as from stock to waste.
  #match(changed, piles) {
    const loose = [];
    let vacant = [];
    for (const n of changed) {
      const differs = this.#piles[n].findIndex(({ card }, height) => card !== piles[n][height]);
      const kept = differs < 0 ? this.#piles[n].length : differs;
      loose.push(...this.#piles[n].splice(kept));
      for (let height = kept; height < piles[n].length; height++) vacant.push([n, height]);
    }
    const guesses = [
      (sprite, n, height) => !(sprite.card & DOWN) && sprite.card === piles[n][height],
      (sprite, n, height) => sprite.pile === n && sprite.height === height,
      () => true,
    ];
    for (const fits of guesses) {
      vacant = vacant.filter(([n, height]) => {
        const found = loose.findLastIndex((sprite) => fits(sprite, n, height));
        if (found >= 0) [this.#piles[n][height]] = loose.splice(found, 1);
        return found < 0;
      });
    }
    for (const { element } of loose) element.remove();
    for (const [n, height] of vacant) {
      this.#piles[n][height] = { element: this.element.appendChild(h("div.card", { role: "img" })) };
    }
  }

  #lay(n, cards, animated) {
    const spot = this.#plan.piles[n], fan = spot.shows === 1 ? "none" : spot.fan;
    spread(spot, cards, this.#size.height).forEach(({ x, y, buried, bare }, height) => {
      const sprite = this.#piles[n][height], { element } = sprite, card = cards[height];
      const layer = Math.round(spot.y * 4) * 256 + height + 1;
      element.style.translate = `calc(${x} * var(--unit-x)) calc(${y} * var(--unit-y))`;
      element.style.zIndex = layer;
      element.style.backgroundImage = face(card, fan, this.#size.card >= LARGE, bare);
      element.classList.toggle("buried", buried);
      element.ariaLabel = `${spot.name} ${cardName(card)}`;
      if (animated && sprite.pile !== n) element.animate({ zIndex: [1e5 + layer, 1e5 + layer] }, GLIDE);
      if (animated && sprite.card !== card) element.animate({ scale: ["0.1 1", "1 1"] }, GLIDE * 0.7);
      Object.assign(sprite, { card, pile: n, height });
    });
    if (this.counts[n]) fill(this.counts[n], cards.length > 0 && cards.length);
  }
}
