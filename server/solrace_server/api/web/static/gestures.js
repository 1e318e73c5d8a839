// Which of the server's choices a gesture means. `held` is `{ pile, size, shortened }`, where a
// size of 0 leaves the number of cards to the target.

export const sizeOf = (choice) => choice.size ?? 1;

export const goesHome = ({ move }) => move.endsWith("-f");

/** The same move to another empty cell or foundation. */
function redirected(choice, pile, layout) {
  const [from, to] = choice.gesture;
  const edits = choice.edits.map(([n, ...rest]) => [n === to ? pile : n, ...rest]);
  return { ...choice, move: `${layout[from].name}-${layout[pile].name}`, gesture: [from, pile], edits, finish: [], spare: true };
}

/** For each second pile, the choices that take `pile` there, longest run first. */
export function choicesFrom(told, pile, layout) {
  const found = new Map();
  const add = (target, choice) => found.set(target, [...(found.get(target) ?? []), choice].sort((a, b) => sizeOf(b) - sizeOf(a)));
  for (const choice of told.moves) {
    const [from, to] = choice.gesture ?? [];
    if (from === pile) {
      add(to, choice);
      for (const other of choice.also ?? []) add(other, redirected(choice, other, layout));
    } else if (to === pile && choice.move.includes("+")) add(from, choice);
  }
  return found;
}

/** For each second pile, the one choice that it would make. */
export function offers(told, { pile, size, shortened = 0 }, layout) {
  return new Map([...choicesFrom(told, pile, layout)].map(([target, runs]) =>
    [target, runs.find((choice) => sizeOf(choice) === size) ?? runs[Math.min(shortened, runs.length - 1)]]));
}

/** The offers that are worth making, as `[target, choice]`, the best first. */
export function usefulOffers(told, held, layout) {
  const all = [...offers(told, held, layout)].filter(([, choice]) => !choice.spare);
  const exact = all.filter(([, choice]) => sizeOf(choice) === held.size);
  return (exact.length ? exact : all)
    .filter(([, choice]) => choice.useful)
    .sort(([, a], [, b]) => told.moves.indexOf(a) - told.moves.indexOf(b));
}

export const bestOffer = (told, held, layout) => usefulOffers(told, held, layout)[0]?.[1];

export const homeward = (told, pile) => told.moves.find((choice) => goesHome(choice) && choice.gesture[0] === pile);

/** The pile that a key means now: in a lane, the last that has a card. */
export function pileOf(key, { keys, lanes }, piles) {
  const sharing = [...keys.keys()].filter((n) => keys[n] === key);
  return sharing.findLast((n) => lanes.includes(n) && piles[n].length) ?? sharing[0];
}

/** Where a move takes one pile. Piles that lie side by side and share a key are one place. */
export function choiceAt(pile, told, { keys, lanes, stock }) {
  const isPlace = (n) => n === pile || (keys[pile] && keys[n] === keys[pile] && !lanes.includes(pile));
  const anywhere = stock === null && told.moves.length === 1 && !told.moves[0].gesture;
  return anywhere ? told.moves[0] : told.moves.find(({ gesture }) => gesture?.some(isPlace));
}

/** Where an arrow key leads. Left and right pass every pile in reading order; up and down go by distance. */
export function stepCursor(start, [across, down], told, { lanes, picks_up }, layout) {
  const pointed = told.moves.flatMap(({ gesture = [] }) => gesture);
  const isStop = (n) => n === start || told.reach[n] > 0 || pointed.includes(n) ||
    ["stock", "column"].includes(layout[n].role) || (picks_up && layout[n].role !== "place");
  const row = (n) => (lanes.includes(n) ? -1 : layout[n].y);
  const stops = [...layout.keys()].filter(isStop).sort((a, b) => row(a) - row(b) || layout[a].x - layout[b].x);
  if (start === null) return stops.find((n) => ["column", "place"].includes(layout[n].role)) ?? stops[0] ?? null;
  if (across) return stops.at((stops.indexOf(start) + across) % stops.length);
  const here = layout[start], distance = (n) => Math.abs(layout[n].x - here.x) + Math.abs(layout[n].y - here.y);
  return stops.filter((n) => (layout[n].y - here.y) * down > 0).sort((a, b) => distance(a) - distance(b))[0] ?? start;
}
