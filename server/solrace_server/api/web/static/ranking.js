// The order of a race that is still on. It follows the server's `scoring.merit`, and decides nothing.

export const completed = ({ outcome }, score) =>
  outcome === "won" || (outcome === "finished" && score === "points");

/** Figures that sort boards, the best first. */
export function merit(standing, score, rated) {
  const { outcome, ms, moves, points, curve, best_moves } = standing;
  if (completed(standing, score)) return { time: [0, ms, moves], moves: [0, moves, ms], points: [0, -points, ms] }[score];
  if (rated && outcome === "left") return [2, -ms, 0];
  const [when, best] = curve.at(-1);
  return [1, -best, score !== "moves" ? when : best_moves];
}

const compare = (a, b) => a.merit.map((own, at) => own - b.merit[at]).find(Boolean) ?? 0;

/** Sorts entries by their `merit` and gives each a `place`. Equals share one. */
export function rank(entries) {
  entries.sort(compare).forEach((entry, at) => {
    entry.place = at && !compare(entries[at - 1], entry) ? entries[at - 1].place : at + 1;
  });
  return entries;
}
