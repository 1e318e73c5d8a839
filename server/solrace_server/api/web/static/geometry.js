// Where cards lie, from a race's layout alone. A unit is one card and its margin, across or down.

export const DOWN = 64;
/** A unit's size, in card widths. */
export const PITCH = { x: 1.1, y: 1.5 };

const STEP = { across: 0.34, down: 0.28, back: 0.085 };
/** How far a fan or a caption reaches when nothing is in its way. */
const REACH = { across: 2.6, down: 2, downAtMost: 3.1, caption: 0.4 };
const CAPTION_HEIGHT = 0.45;
const THICKNESS = 0.0011;
/** How far a column is squeezed before the cards get smaller instead. */
const TIGHTEST = 0.6;
/** A column longer than this, in units, may be staggered instead: half-width cards, left and right in turn. */
const LONG = 16 * STEP.down;

const sum = (figures) => figures.reduce((total, figure) => total + figure, 0);
const overlap = (one, other) => Math.abs(one - other) < 0.99;

/** The gap between a spot and the nearest other in the way of its fan. */
function gap(spot, others) {
  const [along, across] = spot.fan === "down" ? ["y", "x"] : ["x", "y"];
  const gaps = others
    .filter((other) => overlap(other[across], spot[across]))
    .map((other) => (other[along] - spot[along]) * (spot.fan === "left" ? -1 : 1) - 1);
  return Math.min(...gaps.filter((each) => each > -0.01));
}

/** The table for a `race` message: each spot with its `room`, and the size of the whole. */
export function plan({ layout, caption_spots }) {
  const piles = layout.map((spot) => ({ ...spot }));
  const captions = caption_spots.map(([x, y]) => ({ x, y, fan: "right" }));
  const spots = [...piles, ...captions];
  for (const spot of spots) spot.room = spot.fan === "none" ? 0 : gap(spot, spots);

  // A sideways fan at the table's edge gets as much room as its fellows further in.
  const sideways = piles.filter(({ fan }) => fan === "left" || fan === "right");
  const usual = Math.min(REACH.across, ...sideways.filter((s) => !s.shows).map((s) => s.room));
  for (const spot of sideways) {
    spot.room = Math.min(spot.room, spot.shows ? (spot.shows - 1) * STEP.across : usual);
  }
  for (const caption of captions) {
    caption.room = Math.min(caption.room, REACH.caption);
    caption.height = piles.some(({ y }) => y >= caption.y) ? 1 : CAPTION_HEIGHT;
  }
  for (const pile of piles) {
    const touching = piles.filter((o) => o !== pile && overlap(o.x, pile.x) && overlap(o.y, pile.y));
    pile.outlined = !touching.length;
    pile.under = touching.filter(({ y }) => y > pile.y).map((other) => piles.indexOf(other));
  }

  const reach = (spot, fan) => (spot.fan === fan ? spot.room : 0);
  const left = Math.min(...spots.map((spot) => spot.x - reach(spot, "left")));
  for (const spot of spots) spot.x -= left;
  const height = (most) =>
    Math.max(...spots.map((s) => s.y + (s.height ?? 1) + Math.min(most, reach(s, "down"))));
  return {
    piles,
    captions,
    width: Math.max(...spots.map((spot) => spot.x + 1 + reach(spot, "right"))),
    leastHeight: height(REACH.down),
    bestHeight: height(REACH.downAtMost),
  };
}

/** The height of table, in half units, that gives each column `room` for its length. */
function heightFor({ piles: spots }, piles, room) {
  const bottoms = spots.map((spot, n) => {
    if (spot.fan !== "down" || spot.room < Infinity) return 0;
    return spot.y + 1 + room(sum(piles[n].slice(0, -1).map((card) => (card & DOWN ? STEP.back / 2 : STEP.down))));
  });
  return Math.ceil(2 * Math.max(...bottoms)) / 2;
}

/** A table grows for a long column, and never shrinks again, so that it seldom changes size. */
export function growFor(table, boards) {
  const least = (length) => TIGHTEST * Math.max(Math.min(length, LONG), length / 2);
  for (const [name, room] of [["leastHeight", least], ["bestHeight", (length) => length]]) {
    table[name] = Math.max(table[name], ...boards.map((piles) => heightFor(table, piles, room)));
  }
}

/** The piles after the protocol's edits. */
export function edited(before, edits) {
  const piles = [...before];
  for (const [pile, kept, ...cards] of edits) piles[pile] = [...piles[pile].slice(0, kept), ...cards];
  return piles;
}

/** The place of each card of a pile, on a table `height` high. A fan squeezes to fit its room. */
export function spread(spot, cards, { height, stretch = 1 }) {
  const { fan, shows } = spot, down = fan === "down";
  const first = fan === "none" ? cards.length : Math.max(0, shows && cards.length - shows);
  const room = down ? Math.min(spot.room, height - spot.y - 1) : spot.room;
  const stepsWith = (back) =>
    cards.slice(0, -1).map((card, at) => (at < first ? 0 : card & DOWN ? back : down ? STEP.down : STEP.across));
  // Backs close up before faces do.
  const steps = stepsWith(sum(stepsWith(STEP.back)) > room ? STEP.back / 2 : STEP.back);
  const staggered = down && sum(steps) > LONG && room < TIGHTEST * sum(steps);
  if (staggered) steps[steps.length - 1] *= 2; // The top card covers both sides.
  const squeeze = Math.min(down ? stretch : 1, room / (sum(steps) || 1));
  let offset = 0;
  return cards.map((card, at) => {
    const lift = fan === "none" ? Math.min(at, 40) * THICKNESS : 0;
    const half = staggered && !(card & DOWN) && at < steps.length;
    const sideways = half ? (at % 2) / 2 / PITCH.x : 0;
    const place = {
      x: spot.x - lift + (down ? sideways : fan === "left" ? -offset : offset),
      y: spot.y - lift + (down ? offset : 0),
      half,
      buried: at > 0 && !steps[at - 1],
      // The share of its height that the next card leaves in view.
      bare: down && steps[at] ? ((half ? 2 * STEP.down : steps[at]) * squeeze * PITCH.y) / 1.4 : 1,
    };
    offset += (steps[at] ?? 0) * squeeze;
    return place;
  });
}
