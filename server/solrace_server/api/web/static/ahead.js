// Input that is made before its choices arrive, as gestures for the server to turn into moves.
// An input is `{ key }`, `{ spot }` for a tap, `{ spot, piles }` for a drag, or `{ move }`.

import { bestOffer, choiceAt, homeward, offers, pileOf } from "./gestures.js";

export const UNDO_KEYS = ["backspace", "u"];

const DRAW = { text: "d", guess: (told) => told.moves.find(({ move }) => move === "d") };
const UNDO = { text: "u", guess: (told) => told.undo };

/**
 * The first gesture of these inputs: its `text`, how many inputs it `uses`, and `guess`, which finds it
 * among the choices once they are here. Null if it is not complete, or cannot be read without choices.
 */
export function readAhead([first, second], guide, layout) {
  const { keys, picks_up, stock } = guide;
  const byName = (pile) => ({ name: layout[pile].name, pile: () => pile });
  const byKey = (key) => key?.length === 1 && keys.includes(key) && { name: `@${key}`, pile: (told) => pileOf(key, guide, told.piles) };
  const from = first.spot ? byName(first.spot.pile) : byKey(first.key), size = first.spot?.size ?? 0;
  const gesture = (uses, target, guess) => ({
    uses, text: `${from.name}?${target}${size ? `/${size}` : ""}`, guess: (told) => guess(told, { pile: from.pile(told), size }),
  });
  const best = (told, held) => bestOffer(told, held, layout);
  const onto = (uses, to) => gesture(uses, to.name, to.name === from.name ? best : (told, held) => offers(told, held, layout).get(to.pile(told)));
  const isStock = (input) => stock !== null && (input.spot ? input.spot.pile === stock : input.key === keys[stock]);

  if (UNDO_KEYS.includes(first.key)) return { ...UNDO, uses: 1 };
  if (first.key === " " || (isStock(first) && !first.piles && !guide.draw_button)) return { ...DRAW, uses: 1 };
  if (!from) return null;
  if (!picks_up) return first.piles ? null : gesture(1, "", (told, { pile }) => choiceAt(pile, told, guide));
  if (first.spot) return first.piles ? onto(1, byName(first.piles[0])) : gesture(1, "", best);
  if (byKey(second?.key)) return onto(2, byKey(second.key));
  return second?.key === "h" ? gesture(2, "f", (told, { pile }) => homeward(told, pile)) : null;
}
