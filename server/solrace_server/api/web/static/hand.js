// Our own board, as the server's `choices` tell it and as our unanswered moves change it.
// docs/thin-clients.md has the messages.

import { DOWN, edited } from "./geometry.js";

const same = (one, other) => one?.length === other.length && one.every((card, n) => card === other[n]);

export class Hand {
  /** The latest `choices`. They are out of date while we are `waiting`. */
  told = null;
  /** `piles` and `captions`. A change is a new object, and a pile that stays is the same array. */
  picture = null;
  #send;
  #last = 0;
  #unanswered = [];
  #depth = 0;
  /** The depths from which we moved on unasked. One undo goes back past all of those. */
  #passed = new Set();
  /** The piles as they were when we last moved from each depth. */
  #earlier = [];

  constructor(send) {
    this.#send = send;
  }

  get waiting() {
    return !this.told || this.#unanswered.some(({ question }) => !question);
  }

  /** Takes a `seat`, and sends again the moves that did not reach the server. */
  resume({ last }) {
    const lost = this.#unanswered.filter(({ number, question }) => number > last && !question);
    [this.#last, this.#unanswered, this.told] = [last, [], null];
    for (const step of lost) this.#post(step);
  }

  tell(choices) {
    this.#unanswered = this.#unanswered.filter(({ number }) => number > choices.after);
    if (this.#unanswered.some(({ question }) => !question)) return;
    [this.told, this.#depth] = [choices, choices.depth];
    this.#show(choices.piles, choices.captions);
  }

  /** Whether a refusal was of a move that we had shown, of our latest question, or neither. */
  refused({ number }) {
    const step = this.#unanswered.find((each) => each.number === number);
    if (step?.question) return number === this.#last && "question";
    this.#passed.clear();
    return "move";
  }

  teammateMoved() {
    this.#passed.clear();
  }

  play({ move, edits, claim }, { unasked = false } = {}) {
    if (unasked) this.#passed.add(this.#depth);
    else this.#passed.delete(this.#depth);
    this.#earlier[this.#depth++] = this.picture.piles;
    this.#post({ move, claim });
    this.#show(edited(this.picture.piles, edits));
  }

  undo() {
    const { move, edits, claim } = this.told.undo;
    let piles = edited(this.picture.piles, edits);
    this.#post({ move, claim });
    while (this.#passed.delete(--this.#depth)) {
      this.#post({ move, claim });
      piles = this.#earlier[this.#depth - 1];
    }
    this.#show(piles);
  }

  /** Send something that is not among our choices, to hear why not. Play goes on meanwhile. */
  ask(move) {
    this.#post({ move, question: true });
  }

  #post(step) {
    this.#unanswered.push({ ...step, number: ++this.#last });
    this.#send([this.#last, step.move, step.claim ?? null]);
  }

  /** A card that has yet to arrive stays face down until it does. */
  #show(piles, captions = this.picture.captions) {
    const before = this.picture?.piles ?? [];
    const shown = piles.map((cards) => cards.map((card) => card || DOWN));
    this.picture = { piles: shown.map((cards, n) => (same(before[n], cards) ? before[n] : cards)), captions };
  }
}
