// Reading a finger or a mouse on our own board as taps and drags.

import { DOWN } from "./geometry.js";

/** Pixels that a press may wander and still be a tap. */
const SLOP = 8;

/** `changed` is called after each gesture. */
export function followPointer(area, board, hand, controls, changed) {
  let press = null;

  /** How many cards follow the finger. Before the next choices arrive, that can only be a guess. */
  function liftable({ pile, size }) {
    const faceUp = hand.picture.piles[pile].slice(-size).filter((card) => !(card & DOWN)).length;
    return hand.waiting ? faceUp : Math.min(size, hand.told.reach[pile] || +(pile === hand.told.hand));
  }

  function end() {
    press = null;
    board.release();
  }

  area.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || !hand.picture) return;
    if (event.pointerType === "mouse") area.setPointerCapture(event.pointerId);
    document.activeElement.blur();
    press = { id: event.pointerId, x: event.clientX, y: event.clientY, spot: board.spotAt(event.clientX, event.clientY), size: 0 };
  });
  area.addEventListener("pointermove", (event) => {
    if (event.pointerId !== press?.id || !press.spot) return;
    const [across, down] = [event.clientX - press.x, event.clientY - press.y];
    if (Math.hypot(across, down) > SLOP) press.size ||= liftable(press.spot);
    if (press.size) board.drag({ pile: press.spot.pile, size: press.size }, across, down);
  });
  area.addEventListener("pointerup", (event) => {
    if (event.pointerId !== press?.id) return;
    const { spot, size, x, y } = press, piles = size ? board.pilesUnderDrag(event.clientX, event.clientY) : [];
    const slipped = Math.hypot(event.clientX - x, event.clientY - y) < 2 * SLOP;
    end();
    if (!size || slipped) controls.tap(spot);
    else if (piles.length) controls.dragged({ pile: spot.pile, size }, piles);
    changed();
  });
  area.addEventListener("pointercancel", end);
  // Left to itself, a browser takes a quick drag for a fling, and swallows the tap that follows.
  for (const type of ["touchstart", "contextmenu"]) area.addEventListener(type, (event) => event.preventDefault());
}
