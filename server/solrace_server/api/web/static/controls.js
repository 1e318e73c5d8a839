// Keys, taps and drags in; moves out. While the next choices are on their way, input is sent
// ahead if it can be, and otherwise waits its turn.

import { readAhead, UNDO_KEYS } from "./ahead.js";
import { rankOf } from "./faces.js";
import { bestOffer, choiceAt, choicesFrom, goesHome, homeward, offers, pileOf, sizeOf, stepCursor, usefulOffers } from "./gestures.js";

const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
const RANK_KEYS = { a: 1, ...Object.fromEntries([..."1234567890jqk"].map((key, n) => [key, n + 1])) };

export class Controls {
  /** Why the last input did nothing, or what it needs next. */
  message = "";
  /** Send safe cards home after every move. */
  autoHome = false;
  #hand;
  #guide;
  #layout;
  #shared;
  /** Inputs as ahead.js reads them, each with the action that `run`s it. */
  #queue = [];
  /** Set while the last move may have others that follow by themselves: whether `safe` cards do. */
  #following = null;
  #held = null;
  #cursor = null;
  /** The first press of a key that takes two. */
  #prefix = "";
  #rankIsNext = false;
  #lockedUntil = 0;

  /** On a `shared` board a teammate may move first, so nothing is sent ahead. */
  constructor(hand, guide, layout, shared) {
    [this.#hand, this.#guide, this.#layout, this.#shared] = [hand, guide, layout, shared];
  }

  get lockedFor() {
    return Math.max(0, this.#lockedUntil - performance.now());
  }

  /** What to highlight: the `lifted` cards, the `targets` and the `best` of them, and the `cursor`. */
  get marks() {
    const { told, waiting } = this.#hand, held = this.#held, cursor = this.#cursor;
    if (waiting) return { cursor };
    if (this.#prefix) return { targets: [...this.#layout.keys()].filter((n) => this.#guide.keys[n].startsWith(this.#prefix)) };
    if (!held) return { cursor, lifted: told.hand !== null && { pile: told.hand, size: 1 } };
    const [longest = []] = [...choicesFrom(told, held.pile, this.#layout).values()].sort((a, b) => b.length - a.length);
    const shortened = held.shortened && longest[Math.min(held.shortened, longest.length - 1)];
    return {
      cursor,
      lifted: { pile: held.pile, size: shortened ? sizeOf(shortened) : held.size || told.reach[held.pile] },
      targets: [...offers(told, held, this.#layout).keys()],
      best: usefulOffers(told, held, this.#layout)[0]?.[0],
    };
  }

  /** Takes a `KeyboardEvent.key` in lower case, and says whether it is one of the table's. */
  key(key) {
    if (key === "escape") {
      this.#cursor = null;
      this.drop();
    }
    const action = this.#actionFor(key);
    if (action) {
      this.#rankIsNext = key === "=" && !this.lockedFor;
      this.#submit({ key }, action);
    }
    return Boolean(action) || key === "escape";
  }

  /** A spot is `{ pile, size }`, and null is the bare table. */
  tap(spot) {
    this.#cursor = null;
    this.#submit({ spot }, () => (spot ? this.#tap(spot) : this.#letGo()));
  }

  /** Cards were dragged from a spot to the first of these piles that takes them. */
  dragged(spot, piles) {
    this.#cursor = null;
    this.#submit({ spot, piles }, () => {
      const { told } = this.#hand;
      if (!this.#guide.picks_up) return this.#point({ pile: spot.pile === told.hand ? piles[0] : spot.pile });
      if (!told.reach[spot.pile]) return this.#tap(spot);
      this.#pickUp(spot);
      const legal = offers(told, this.#held, this.#layout);
      this.#putDown(piles.find((pile) => legal.has(pile)) ?? piles[0]);
    });
  }

  /** For a screen reader's list of moves. */
  choose(move) {
    this.#submit({ move }, () => {
      const choice = this.#hand.told.moves.find((each) => each.move === move);
      if (choice) this.#play(choice);
    });
  }

  /** Takes the server's `choices`, and goes on with what was typed ahead. */
  tell(choices) {
    const returned = this.#hand.tell(choices);
    if (returned.length) this.#following = returned[0].following;
    this.#queue.unshift(...returned);
    this.#resume();
  }

  /** Forget the selection and what was typed ahead, which was meant for another position. */
  drop(reason = "") {
    [this.#queue, this.#following, this.#rankIsNext, this.message] = [[], null, false, reason];
    this.#letGo();
  }

  // Taking turns.

  #submit(input, run) {
    // Where there is nothing to plan, a key pressed before its card shows is only a guess.
    if (this.lockedFor || (this.#hand.waiting && !this.#guide.type_ahead)) return;
    this.message = "";
    this.#queue.push({ ...input, run });
    this.#resume();
  }

  #resume() {
    const hand = this.#hand, held = this.#held;
    if (held && held.cards !== hand.picture.piles[held.pile]) this.drop("That pile has just changed");
    while (!hand.waiting && (this.#following || this.#queue.length)) {
      if (this.#following) this.#followUp();
      else this.#queue.shift().run();
    }
    while (this.#queue.length && !this.#shared) {
      const gesture = readAhead(this.#queue, this.#guide, this.#layout);
      if (!gesture) break;
      const inputs = this.#queue.slice(0, gesture.uses).map((input) => ({ ...input, following: this.#following }));
      if (!hand.sendAhead(gesture, inputs, Boolean(this.#following?.safe && this.autoHome))) break;
      this.#queue.splice(0, gesture.uses);
      this.#following = gesture.text === "u" ? null : { safe: this.autoHome };
    }
  }

  #letGo() {
    [this.#held, this.#prefix] = [null, ""];
  }

  #play(choice, sendSafeCards = false) {
    this.#letGo();
    this.#hand.play(choice);
    this.#following = { safe: sendSafeCards || this.autoHome };
  }

  #followUp() {
    const { finish, safe, reach } = this.#hand.told;
    if (!reach.length) return this.drop();
    const line = finish.length || !this.#following.safe ? finish : safe;
    for (const choice of line) this.#hand.play(choice, { unasked: true });
    if (!line.length) this.#following = null;
  }

  /** The server has the words. Where one key makes a move, a wrong one costs a moment, as in a terminal. */
  #askWhyNot(question, locks = this.#guide.locks) {
    this.drop();
    this.#hand.ask(question);
    if (locks && !this.#hand.told.stuck) this.#lockedUntil = performance.now() + this.#guide.lock_ms;
  }

  #name(pile) {
    return this.#layout[pile].name;
  }

  // Pointing at a pile, by whatever means.

  #point(spot) {
    const { told } = this.#hand, { pile } = spot;
    if (pile === this.#guide.stock && !told.reach[pile]) return this.#draw();
    if (this.#held) return this.#putDown(pile);
    if (this.#guide.picks_up && told.reach[pile]) return this.#pickUp(spot);
    const choice = !this.#guide.picks_up && choiceAt(pile, told, this.#guide);
    if (choice) this.#play(choice);
    else this.#askWhyNot(`${this.#name(pile)}?`);
  }

  #pickUp({ pile, size = 0 }) {
    const { told, picture } = this.#hand;
    this.#held = { pile, size: size <= told.reach[pile] ? size : 0, shortened: 0, cards: picture.piles[pile] };
  }

  #putDown(pile) {
    const { told } = this.#hand, held = this.#held, layout = this.#layout, same = pile === held.pile;
    const choice = same ? bestOffer(told, held, layout) : offers(told, held, layout).get(pile);
    const meant = choice ?? (!same && layout[pile].role === "foundation" && homeward(told, held.pile));
    if (meant) this.#play(meant);
    else this.#askWhyNot(`${this.#name(held.pile)}?${this.#name(pile)}${!same && held.size > 1 ? `/${held.size}` : ""}`);
  }

  /** A tap makes the card's best move, unless it fits on several cards: then it waits for a second tap. */
  #tap(spot) {
    const { told, picture } = this.#hand, layout = this.#layout, { pile } = spot;
    if (!this.#guide.picks_up) return (pile !== told.hand || choiceAt(pile, told, this.#guide)) && this.#point(spot);
    if (this.#held && (pile === this.#held.pile || offers(told, this.#held, layout).has(pile))) return this.#putDown(pile);
    if (!told.reach[pile]) return this.#point(spot);
    this.#pickUp(spot);
    const useful = usefulOffers(told, this.#held, layout);
    const rivals = useful.filter(([target]) => picture.piles[target].length);
    const plain = useful.length ? goesHome(useful[0][1]) || rivals.length < 2 : !offers(told, this.#held, layout).size;
    if (plain) this.#putDown(pile);
    else this.message = useful.length ? "Tap where it goes, or tap it again for the best move" : "Tap where it goes";
  }

  // Keys.

  #actionFor(key) {
    const { keys, picks_up, runs } = this.#guide;
    if (this.#rankIsNext && Object.hasOwn(RANK_KEYS, key)) return () => this.#liftFrom(RANK_KEYS[key]);
    if (key.length === 1 && keys.some((name) => name.includes(key))) return () => this.#pileKey(key);
    if (Object.hasOwn(ARROWS, key)) return () => this.#moveCursor(ARROWS[key]);
    if (UNDO_KEYS.includes(key)) return () => this.#undo();
    return {
      " ": () => this.#draw(),
      tab: () => this.#sendSafeCards(),
      enter: () => (this.#cursor === null ? this.#moveCursor(ARROWS.arrowright) : this.#point({ pile: this.#cursor })),
      "-": () => this.#held && Object.assign(this.#held, { size: 0, shortened: this.#held.shortened + 1 }),
      h: picks_up && (() => this.#sendHome()),
      "=": runs && (() => this.#askForRank()),
    }[key];
  }

  #pileKey(press) {
    const { keys } = this.#guide, key = this.#prefix + press;
    [this.#prefix, this.#cursor] = ["", null];
    if (keys.includes(key)) this.#point({ pile: pileOf(key, this.#guide, this.#hand.picture.piles) });
    else if (keys.some((name) => name.startsWith(press))) this.#prefix = press;
    else this.drop("Press the row first, then the column");
  }

  #moveCursor(arrow) {
    this.#cursor = stepCursor(this.#cursor ?? this.#held?.pile ?? null, arrow, this.#hand.told, this.#guide, this.#layout);
  }

  #askForRank() {
    if (this.#held) this.message = "From which card? Press its rank: 1-0, j, q or k";
    else this.drop("Pick a column first, then the rank of the card to move");
  }

  #liftFrom(rank) {
    if (!this.#held) return;
    const { pile, cards } = this.#held;
    const size = cards.slice(-this.#hand.told.reach[pile]).reverse().findIndex((card) => rankOf(card) === rank) + 1;
    if (size) this.#pickUp({ pile, size });
    else this.drop("No run in that column starts with that rank");
  }

  #draw() {
    const draw = this.#hand.told.moves.find(({ move }) => move === "d");
    if (!draw) return this.#askWhyNot("d", false);
    if (!draw.gesture) return this.#play(draw);
    this.drop("Wrong key");
    this.#lockedUntil = performance.now() + this.#guide.lock_ms;
  }

  #undo() {
    this.#letGo();
    if (this.#hand.told.undo) this.#hand.undo();
    else this.#askWhyNot("u", false);
  }

  #sendHome() {
    if (!this.#held) return this.drop("Pick a card first, then send it home");
    const choice = homeward(this.#hand.told, this.#held.pile);
    if (choice) this.#play(choice);
    else this.#askWhyNot(`${this.#name(this.#held.pile)}-f`);
  }

  #sendSafeCards() {
    const [first, ...rest] = this.#hand.told.safe;
    if (first) this.#play(first, true);
    else this.message = "No card is safe to send home";
    for (const choice of rest) this.#hand.play(choice, { unasked: true });
    this.#letGo();
  }
}
