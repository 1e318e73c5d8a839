// The pack, drawn as SVG on a card of 100 by 140. Each picture is made once and shared.

import { DOWN } from "./geometry.js";

const RANKS = "? A 2 3 4 5 6 7 8 9 10 J Q K".split(" ");
const BLACK = "#1b2230", RED = "#d0212f", GOLD = "#e8b23a", BLUE = "#2c4f9e", SKIN = "#f8dcbd";
const PAPER = "#fffdf7";
const INKS = { two: [BLACK, RED, BLACK, RED], four: [BLACK, RED, "#12803c", "#1560d8"] };

// Spades, hearts, clubs and diamonds, each 20 high about the origin.
const SUITS = [
  "M0-10C2.5-5.5 9-2.5 9 2.4a4.3 4.3 0 0 1-8 2.1Q1.2 8 3.5 10h-7Q-1.2 8-1 4.5a4.3 4.3 0 0 1-8-2.1C-9-2.5-2.5-5.5 0-10z",
  "M0 10C-2.5 5.5-9.5 1.5-9.5-4.2A4.9 4.9 0 0 1 0-5.4a4.9 4.9 0 0 1 9.5 1.2C9.5 1.5 2.5 5.5 0 10z",
  "M-2.6-1.8a4.5 4.5 0 1 1 5.2 0A4.5 4.5 0 1 1 1 4Q1.2 8 3.5 10h-7Q-1.2 8-1 4a4.5 4.5 0 1 1-1.6-5.8z",
  "M0-10.5Q3.5-4.5 8.2 0Q3.5 4.5 0 10.5Q-3.5 4.5-8.2 0Q-3.5-4.5 0-10.5z",
];

// For ranks 2 to 10: the heights of the pips in each side column, and in the middle one.
const PIPS = [
  [[], [32, 108]],
  [[], [32, 70, 108]],
  [[32, 108], []],
  [[32, 108], [70]],
  [[32, 70, 108], []],
  [[32, 70, 108], [51]],
  [[32, 70, 108], [51, 89]],
  [[32, 57, 83, 108], [70]],
  [[32, 57, 83, 108], [44.5, 95.5]],
];

const path = (d, fill) => `<path d="${d}" fill="${fill}"/>`;
const dot = (x, y, r, fill) => `<circle cx="${x}" cy="${y}" r="${r}" fill="${fill}"/>`;
const moved = (transform, art) => `<g transform="${transform}">${art}</g>`;
const bothWays = (art) => art + moved("rotate(180 50 70)", art);

const pip = (suit, x, y, size, upturned = false) =>
  `<path d="${SUITS[suit]}" transform="translate(${x} ${y}) scale(${((upturned ? -1 : 1) * size) / 20})"/>`;

function letter(rank, x, y, size) {
  const narrowed = rank === 10 ? `textLength="${0.92 * size}" lengthAdjust="spacingAndGlyphs"` : "";
  return `<text x="${x}" y="${y}" font-size="${size}" ${narrowed}>${RANKS[rank]}</text>`;
}

/** The head and shoulders of a jack, queen or king, standing on the middle of the card. */
function courtier(rank, suit) {
  const [robe, trim] = suit & 1 ? [RED, BLUE] : [BLUE, RED];
  const hair = [
    path("M39 34h22v13q0 5-5 4H44q-5 1-5-4z", "#8a5426"),
    path("M40 33h20q5 10 5 23-7 3-15-2-8 5-15 2 0-13 5-23z", suit & 1 ? "#d98a2b" : "#5a3620"),
    path("M39 33h22l3 19H36z", "#c9ccd4"),
  ];
  const dress = [
    path("M57 30q4-11 14-11-1 10-11 14z", GOLD) + path("M37 35q-2-10 12-10t13 10z", trim) +
      path("M38 33h23v3.5H38z", GOLD),
    path("M40 35l-2-9 7 4 5-8 5 8 7-4-2 9z", GOLD) +
      dot(50, 22, 1.9, trim) + dot(38, 26, 1.5, trim) + dot(62, 26, 1.5, trim),
    path("M41.5 44q4 3 8.5 1 4.5 2 8.5-1 0 10-8.5 15-8.5-5-8.5-15z", "#e9ebf0") +
      path("M39 35l-3-14 8 6 6-8 6 8 8-6-3 14z", GOLD) + dot(50, 30, 2, trim),
  ];
  return (
    `<g stroke="${BLACK}" stroke-width=".7" stroke-linejoin="round">` +
    path("M26 70q0-15 17-18h14q17 3 17 18z", robe) + path("M39 53l7 17h8l7-17z", GOLD) +
    path("M44 52l6 14 6-14z", trim) + hair[rank - 11] +
    path("M42 34h16v9q0 8-8 10-8-2-8-10z", SKIN) + dress[rank - 11] + "</g>" +
    dot(46.5, 40.5, 1.05, BLACK) + dot(53.5, 40.5, 1.05, BLACK) +
    path("M47.5 47.5h5q-2.5 2.6-5 0z", RED)
  );
}

/** As in a real pack. The index runs along whichever edge the fan leaves in view. */
function classic(rank, suit, edge) {
  const [x, pipX, pipY] = { top: [14.5, 86, 14], right: [14.5, 14.5, 36], left: [85.5, 85.5, 36] }[edge];
  const corners = bothWays(letter(rank, x, 22, 23) + pip(suit, pipX, pipY, 16));
  if (rank === 1) return corners + pip(suit, 50, 70, 50);
  if (rank > 10) {
    const frame = `<rect x="25" y="16" width="50" height="108" rx="3" fill="#fbf0d2" stroke="${GOLD}"/>`;
    return corners + frame + bothWays(courtier(rank, suit));
  }
  const [sides, middle] = PIPS[rank - 2];
  const column = (x, heights) => heights.map((y) => pip(suit, x, y, 20, y > 70)).join("");
  return corners + column(34.5, sides) + column(65.5, sides) + column(50, middle);
}

/** For small cards: a large index and one emblem. */
function bold(rank, suit, edge) {
  const emblem = (x, y, size) =>
    rank > 10
      ? moved(`translate(${x} ${y}) scale(${size / 42}) translate(-50 -46)`, courtier(rank, suit))
      : pip(suit, x, y, size);
  if (edge === "top") return letter(rank, 24, 33, 39) + pip(suit, 78, 20, 29) + emblem(50, 90, 66);
  const [x, rest] = edge === "left" ? [81, 33] : [19, 67];
  return letter(rank, x, 33, 36) + pip(suit, x, 56, 27) + emblem(rest, 102, 48);
}

/** For a card deep in a squeezed column: an index that fits the `strip` left in view. */
const sliver = (rank, suit, strip) =>
  letter(rank, 24, 0.88 * strip, 1.05 * strip) + pip(suit, 78, 0.52 * strip, 0.78 * strip);

/** Likewise in a staggered column, which shows only the left half of a card. */
function tile(rank, suit, strip) {
  const size = Math.min(1.05 * strip, 31), pipSize = Math.min(0.78 * strip, 20);
  return letter(rank, 15, 0.88 * size, size) + pip(suit, 39, 0.52 * size, pipSize);
}

const BACK =
  `<pattern id="p" width="10" height="10" patternUnits="userSpaceOnUse" patternTransform="translate(50 70) rotate(45)">` +
  `${path("M0 0h10v10H0z", "#27468f")}<path d="M0 5h10M5 0v10" stroke="#6f8fd8" stroke-width="1.1"/></pattern>` +
  `<rect x="5" y="5" width="90" height="130" rx="5" fill="url(#p)"/>` +
  `<path d="M50 44l21 26-21 26-21-26z" fill="#1d3570" stroke="${GOLD}" stroke-width="2"/>` +
  `<g fill="${GOLD}">${pip(0, 50, 69, 21)}</g>`;

export const rankOf = (card) => card & 15;
const suitOf = (card) => (card >> 4) & 3;

const pictures = new Map();

/** A CSS image of a card, for a pile with this `fan`, at a place from `spread`. */
export function face(card, fan, large, { bare, half } = { bare: 1 }, fourColours = false) {
  const edge = fan === "left" || fan === "right" ? fan : "top";
  const strip = Math.max(12, 4 * Math.floor((140 * bare) / 4));
  const [style, detail] = half ? [tile, strip] : strip < (large ? 24 : 36) ? [sliver, strip] : [large ? classic : bold, edge];
  const rank = rankOf(card), suit = suitOf(card), ink = INKS[fourColours ? "four" : "two"][suit];
  const key = card & DOWN ? "back" : `${card} ${style.name} ${detail} ${ink}`;
  if (!pictures.has(key)) {
    const art = card & DOWN ? BACK : style(rank, suit, detail);
    const image =
      `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 140" fill="${ink}" ` +
      `font-family="Helvetica Neue,Arial,Roboto,sans-serif" font-weight="700" text-anchor="middle">` +
      `${path("M0 0h100v140H0z", PAPER)}${art}</svg>`;
    pictures.set(key, `url(${URL.createObjectURL(new Blob([image], { type: "image/svg+xml" }))})`);
  }
  return pictures.get(key);
}

/** "10♦", or "face down". */
export const cardName = (card) => (card & DOWN ? "face down" : RANKS[rankOf(card)] + "♠♥♣♦"[suitOf(card)]);

/** "jack of diamonds", or "face down". */
export function spokenCard(card) {
  const rank = { 1: "ace", 11: "jack", 12: "queen", 13: "king" }[rankOf(card)] ?? rankOf(card);
  return card & DOWN ? "face down" : `${rank} of ${["spades", "hearts", "clubs", "diamonds"][suitOf(card)]}`;
}
