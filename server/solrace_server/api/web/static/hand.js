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
  /** As in `choices`, once all that we have sent is taken. */
  #depth = 0;
  #count = 0;
  /** The depths from which we moved on unasked. One undo goes back past all of those. */
  #passed = new Set();
  /** The piles as they were when we last moved from each depth, if we saw them. */
  #earlier = [];
  /** The inputs of gestures that were sent ahead and not taken. */
  #returned = [];
  /** A card that we have not seen, or a finishing line, is on its way. */
  #mustWait = false;

  constructor(send) {
    this.#send = send;
  }

  get waiting() {
    return !this.told || this.#unanswered.some(({ question }) => !question);
  }

  /** Takes a `seat`, and sends again the moves that did not reach the server. */
  resume({ last }) {
    const sent = this.#unanswered.filter(({ question }) => !question);
    [this.#last, this.#unanswered, this.told] = [last, sent.filter(({ number }) => number <= last), null];
    for (const step of sent) if (step.number > last) this.#post(step);
  }

  /** Takes `choices`, and returns any inputs that now have to be read with them after all. */
  tell(choices) {
    const missed = this.#unanswered.filter(({ number, count }) => number <= choices.after && count >= choices.count);
    this.#returned.push(...missed.flatMap(({ inputs }) => inputs));
    this.#unanswered = this.#unanswered.filter(({ number }) => number > choices.after);
    const moves = this.#unanswered.filter(({ question }) => !question), [next] = moves;
    if (moves.some(({ guess }) => !guess)) return [];
    if (!next) [this.told, this.#depth, this.#count] = [choices, choices.depth, choices.count];
    // A gesture that was sent ahead shows now, and not a round trip later.
    const choice = next?.count === choices.count && next.guess(choices);
    this.#show(edited(choices.piles, choice?.edits ?? []), choices.captions);
    this.#mustWait ||= choices.finish.length > 0;
    if (choice && moves.length === 1) this.#finishAfter(choice);
    return next ? [] : this.#returned.splice(0);
  }

  /** Whether a refusal was of a move that we had shown, of our latest question, or neither. */
  refused({ number }) {
    const step = this.#unanswered.find((each) => each.number === number);
    if (step?.question) return number === this.#last && "question";
    if (step?.guess) return false;
    for (const each of this.#unanswered) each.inputs = [];
    this.#passed.clear();
    return "move";
  }

  teammateMoved() {
    this.#passed.clear();
  }

  play(choice, { unasked = false } = {}) {
    this.#leaveDepth(this.picture.piles, unasked);
    this.#move(choice);
    this.#show(edited(this.picture.piles, choice.edits));
    this.#finishAfter(choice);
  }

  undo() {
    const { undo } = this.told;
    let piles = edited(this.picture.piles, undo.edits);
    this.#move(undo);
    while (this.#passed.delete(--this.#depth)) {
      this.#move(undo);
      piles = this.#earlier[this.#depth - 1] ?? piles;
    }
    this.#show(piles);
  }

  /**
   * Sends a gesture from `readAhead`, and says whether it could. Like a terminal, we wait for an unseen
   * card. With `autoHome`, the server takes it only if no safe card should go home first.
   */
  sendAhead({ text, guess }, inputs, autoHome) {
    const undoing = text === "u";
    if (!this.told || this.#mustWait || this.#returned.length || (undoing && this.#passed.has(this.#depth - 1))) return false;
    if (undoing) this.#depth--;
    else this.#leaveDepth(null, false);
    const count = this.#count++;
    this.#post({ move: `${count}${autoHome ? ">>" : ">"}${text}`, count, inputs, guess });
    return true;
  }

  /** Send something that is not among our choices, to hear why not. Play goes on meanwhile. */
  ask(move) {
    this.#post({ move, question: true });
  }

  #finishAfter({ finish = [] }) {
    for (const choice of finish) this.play(choice, { unasked: true });
    this.#mustWait ||= finish.length > 0;
  }

  #leaveDepth(piles, unasked) {
    if (unasked) this.#passed.add(this.#depth);
    else this.#passed.delete(this.#depth);
    this.#earlier[this.#depth++] = piles;
  }

  #move({ move, claim }) {
    this.#count++;
    this.#post({ move, claim });
  }

  #post(step) {
    this.#unanswered.push({ ...step, number: ++this.#last });
    this.#send([this.#last, step.move, step.claim ?? null]);
  }

  /** A card that has yet to arrive stays face down until it does. */
  #show(piles, captions = this.picture.captions) {
    const before = this.picture?.piles ?? [];
    const shown = piles.map((cards) => cards.map((card) => card || DOWN));
    this.#mustWait = piles.some((cards) => cards.includes(0));
    this.picture = { piles: shown.map((cards, n) => (same(before[n], cards) ? before[n] : cards)), captions };
  }
}
