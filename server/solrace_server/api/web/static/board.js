// One board on the page. Its cards keep their elements from move to move, and so they glide.

import { calm, fill, h } from "./dom.js";
import { cardName, face } from "./faces.js";
import { DOWN, PITCH, spread } from "./geometry.js";

const GLIDE = 260;
/** From this width in pixels, a card has room for its pips. */
const LARGE = 74;

/** How far from a pile, in card widths, a press still means it. */
const NEAR = 0.35;

/** A card between two pixels of the screen would be blurred. */
const sharp = (px) => `${Math.round(px * devicePixelRatio) / devicePixelRatio}px`;
const at = ({ x, y }) => ({ "--x": x, "--y": y });

/** From a point to the nearest edge of a card at `place`, in card widths; 0 inside it. */
function distance(point, place) {
  const [across, down] = [(point.x - place.x) * PITCH.x, (point.y - place.y) * PITCH.y];
  return Math.hypot(Math.max(0, -across, across - (place.half ? 0.5 : 1)), Math.max(0, -down, down - 1.4));
}

export class Board {
  #plan;
  #size = {};
  #picture;
  /** For each pile, its cards on the page: `{ card, element, x, y }`. */
  #piles;
  #drag = null;
  #lifted = [];
  #marks = h("div");

  constructor(plan) {
    this.#plan = plan;
    this.#piles = plan.piles.map(() => []);
    this.captions = plan.captions.map((spot) =>
      h("p.caption", { ...at(spot), "--across": 1 + spot.room, "--down": spot.height }));
    this.counts = plan.piles.map((spot) => spot.role === "stock" && h("span.count", at(spot)));
    const slots = plan.piles.map((spot) =>
      spot.outlined && h("div.slot", { ...at(spot), "data-role": spot.role, "data-pile": spot.name }));
    this.element = h("div.table", { "--across": plan.width }, slots, this.captions, this.counts, this.#marks);
    /** Whether it has columns, which can use more height. */
    this.hangs = plan.piles.some(({ fan, room }) => fan === "down" && room === Infinity);
    this.element.classList.toggle("hanging", this.hangs);
  }

  /** `card` is a card's width in pixels, and `height` the table's in units. */
  draw(picture, size) {
    const resized = ["card", "height", "fourColours"].some((name) => size[name] !== this.#size[name]);
    if (picture === this.#picture && !resized) return;
    const before = this.#picture;
    [this.#picture, this.#size] = [picture, size];
    if (resized) {
      const lengths = { card: size.card, "unit-x": size.card * PITCH.x, "unit-y": size.card * PITCH.y };
      for (const [name, px] of Object.entries(lengths)) this.element.style.setProperty(`--${name}`, `${px}px`);
      this.element.style.setProperty("--down", size.height);
    }
    const animated = Boolean(before) && !resized && !calm.matches;
    const changed = [...picture.piles.keys()].filter((n) => resized || picture.piles[n] !== before?.piles[n]);
    this.#match(changed, picture.piles);
    for (const n of changed) this.#lay(n, picture.piles[n], animated);
    this.#plan.piles.forEach(({ under }, n) => {
      const shaded = under.some((other) => picture.piles[other].length);
      for (const { element } of this.#piles[n]) element.classList.toggle("shaded", shaded);
    });
    picture.captions.forEach((text, n) => fill(this.captions[n], text));
    // Somebody else has moved the cards that we are dragging.
    if (changed.includes(this.#drag?.pile)) this.#dropDrag();
  }

  /** Highlights for a player, and the label of each pile's key. */
  mark({ lifted, targets = [], best, cursor = null }, keys) {
    for (const { element } of this.#lifted) element.classList.remove("lifted");
    this.#lifted = lifted ? this.#piles[lifted.pile].slice(-lifted.size) : [];
    for (const { element } of this.#lifted) element.classList.add("lifted");
    const ring = (n, kind) => h(`div.ring.${kind}`, at(this.#piles[n].at(-1) ?? this.#plan.piles[n]));
    fill(this.#marks,
      keys.map((key, n) => h("span.keycap", at(this.#plan.piles[n]), key)),
      targets.map((n) => ring(n, n === best ? "best" : "target")), cursor !== null && ring(cursor, "cursor"));
  }

  /** The `pile` at a point of the window, and the `size` of the run from the card there; or null. */
  spotAt(left, top) {
    const point = this.#inUnits(left, top);
    const [nearest] = this.#plan.piles
      .flatMap((spot, pile) => {
        const sprites = this.#piles[pile];
        const cards = sprites.map((sprite, height) => ({ pile, size: sprites.length - height, place: sprite, layer: sprite.layer }));
        return spot.outlined ? [{ pile, size: 1, place: spot, layer: 0 }, ...cards] : cards;
      })
      // A squared pile is thick only for show: all of it is its top card.
      .map((each) => ({ ...each, size: this.#plan.piles[each.pile].fan === "none" ? 1 : each.size, away: distance(point, each.place) }))
      .sort((a, b) => a.away - b.away || b.layer - a.layer);
    return nearest?.away <= NEAR ? { pile: nearest.pile, size: nearest.size } : null;
  }

  /** Move a spot's cards by this many pixels, until `release`. */
  drag({ pile, size }, across, down) {
    const { card } = this.#size, by = { x: across / card / PITCH.x, y: down / card / PITCH.y };
    this.#drag = { pile, by, sprites: this.#piles[pile].slice(-size) };
    for (const { element, x, y } of this.#drag.sprites) {
      element.classList.add("dragged");
      element.classList.toggle("gliding", !calm.matches);
      element.style.translate = this.#position({ x: x + by.x, y: y + by.y });
    }
  }

  /** The other piles that the dragged cards or the finger are over, the likeliest first. */
  pilesUnderDrag(left, top) {
    const { pile, by, sprites: [first] = [] } = this.#drag ?? {};
    if (!first) return [];
    const finger = this.#inUnits(left, top);
    const middle = { x: first.x + by.x + 0.5 / PITCH.x, y: first.y + by.y + 0.7 / PITCH.y };
    const away = (point, n) => {
      const spot = this.#plan.piles[n], places = spot.outlined ? [spot, ...this.#piles[n]] : this.#piles[n];
      const below = spot.fan === "down" && spot.room === Infinity && { x: spot.x, y: Math.max(spot.y, point.y - 0.5) };
      return Math.min(...[...places, below].filter(Boolean).map((place) => distance(point, place)));
    };
    // Cards that were taken back to where they came from stay there.
    if (away(middle, pile) === 0 && away(finger, pile) === 0 && this.#plan.piles[pile].outlined) return [];
    return [...this.#plan.piles.keys()]
      .filter((n) => n !== pile && Math.min(away(finger, n), away(middle, n)) <= NEAR)
      .sort((a, b) => away(finger, a) + away(middle, a) - away(finger, b) - away(middle, b) || this.#plan.piles[b].y - this.#plan.piles[a].y);
  }

  release() {
    for (const sprite of this.#drag?.sprites ?? []) sprite.element.style.translate = this.#position(sprite);
    this.#dropDrag();
  }

  #dropDrag() {
    for (const { element } of this.#drag?.sprites ?? []) element.classList.remove("dragged");
    this.#drag = null;
  }

  #position({ x, y }) {
    const { card } = this.#size;
    return `${sharp(x * card * PITCH.x)} ${sharp(y * card * PITCH.y)}`;
  }

  #inUnits(left, top) {
    const box = this.element.getBoundingClientRect(), { card } = this.#size;
    return { x: (left - box.left) / card / PITCH.x, y: (top - box.top) / card / PITCH.y };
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
    const places = spread(spot, cards, this.#size);
    places.forEach(({ x, y, buried, half }, height) => {
      const sprite = this.#piles[n][height], { element } = sprite, card = cards[height];
      const layer = Math.round(spot.y * 4) * 256 + height + 1;
      // A whole waste that is turned over shows as its top card alone.
      const glides = animated && !(places[height + 1]?.buried && sprite.card !== card);
      element.classList.toggle("gliding", glides);
      element.style.translate = this.#position({ x, y });
      element.style.zIndex = layer;
      element.style.backgroundImage = face(card, fan, this.#size.card >= LARGE, places[height], this.#size.fourColours);
      element.classList.toggle("buried", buried);
      element.classList.toggle("half", half);
      element.ariaLabel = `${spot.name} ${cardName(card)}`;
      if (glides && sprite.pile !== n) element.animate({ zIndex: [1e5 + layer, 1e5 + layer] }, GLIDE);
      if (glides && sprite.card !== card) element.animate({ scale: ["0.1 1", "1 1"] }, GLIDE * 0.7);
      Object.assign(sprite, { card, pile: n, height, x, y, half, layer });
    });
    if (this.counts[n]) fill(this.counts[n], cards.length > 0 && cards.length);
  }
}
