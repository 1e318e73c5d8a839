// The screen of our own game: the board, the buttons under the thumb, and the rivals in brief.

import { Board } from "./board.js";
import { Controls } from "./controls.js";
import { button, closingButton, confirm, dialog, fill, h } from "./dom.js";
import { growFor, PITCH, plan } from "./geometry.js";
import { pileOf } from "./gestures.js";
import { Hand } from "./hand.js";
import { preferences, showHelp } from "./help.js";
import { followPointer } from "./pointer.js";
import { Speech } from "./speech.js";
import { figure } from "./standings.js";
import { load } from "./storage.js";
import { clock, counted, crew, nameList, player } from "./words.js";

const MOST_CARD = 120;
/** Where there is room, a column spreads this much more than a watcher's, to be easier to hit. */
const STRETCH = 1.5;
const RIVALS = 4;
/** A move that goes unanswered for this long puts the connection in doubt. */
const SLOW_ANSWER = 1500;
const SPEECH_DELAY = 250, CHAT_TIME = 6000;
const ONLY_TRY = {
  daily: "This is your only try at today’s deal. It counts as it stands, and you cannot come back to it.",
  challenge: "This is your only try at this challenge. It counts as it stands, and you cannot come back to it.",
};

export class Play {
  #info;
  #own;
  #guide;
  #room;
  #plan;
  #space = { width: 0, height: 0 };
  #timers = {};
  #chat = null;
  #fourColours;
  #gaveUp = false;
  /** Who at our board has given up, in words. */
  #giveUps = "";
  /** The menu or the question that we opened last. */
  #dialog;

  /** `own` is the number of our board. */
  constructor(info, own, guide, room) {
    const { server } = room;
    [this.#info, this.#own, this.#guide, this.#room, this.#plan] = [info, own, guide, room, plan(info)];
    this.hand = new Hand((step) => {
      server.send(step);
      this.#timers.answer ??= setTimeout(() => server.check(), SLOW_ANSWER);
    });
    this.controls = new Controls(this.hand, guide, info.layout, info.standings[own].players.length > 1);
    this.board = new Board(this.#plan);
    this.speech = new Speech(info.layout, (move) => {
      this.controls.choose(move);
      this.draw();
    });

    const has = (key) => guide.key_help.some(([keys]) => keys === key);
    // The focus goes back to the table, or Space would press the button again.
    const press = (label, key) => button(label, (event) => {
      if (event.detail) event.target.blur();
      this.controls.key(key);
      this.draw();
    });
    const parts = (this.parts = {
      clock: h("div.time-taken"), rivals: h("div.rivals"), message: h("p.message", { role: "status" }),
      felt: h("div.felt", { "aria-hidden": "true" }, this.board.element),
    });
    this.element = h("section.play", { "aria-label": "Your board" },
      h("header", parts.clock, parts.rivals), parts.felt, this.speech.element, parts.message,
      h("footer",
        button("Menu", () => this.#menu()), button("Chat", () => room.stage.showSide(true), "narrow"),
        info.undo && press("Undo", "backspace"), has("Tab") && press("Home", "tab"),
        has("Space") && guide.stock !== null && press("Draw", " ")));
    followPointer(parts.felt, this.board, this.hand, this.controls, () => this.draw());
    new ResizeObserver(([{ contentRect }]) => {
      this.#space = contentRect;
      this.draw();
    }).observe(parts.felt);
    this.#readPreferences();
  }

  /** Takes a `seat`, and sends again what a lost connection may have dropped. */
  resume(seat) {
    this.hand.resume(seat);
    if (this.#gaveUp) this.#room.send({ type: "give_up" });
  }

  /** Once the game is over, there is nothing to give up. */
  remove() {
    this.element.remove();
    this.#dialog?.close();
  }

  /** Takes the server's messages about our board. */
  hear(message) {
    const { hand, controls } = this;
    if (message.type === "choices") {
      clearTimeout(this.#timers.answer);
      this.#timers.answer = null;
      controls.tell(message);
    } else if (message.type === "refused") {
      const about = hand.refused(message);
      if (about === "move") controls.drop(message.why);
      else if (about) controls.message = message.why;
    } else if (message.type === "played") {
      hand.teammateMoved();
    } else if (message.type === "lobby") {
      this.#noteGiveUps(message.racers);
    } else if (message.type === "chat") {
      this.#chat = message;
      this.#later("chat", CHAT_TIME, () => {
        this.#chat = null;
        this.draw();
      });
    } else return;
    this.draw();
  }

  /** Says whether it took the key. */
  key({ key, target, ctrlKey, metaKey, altKey, shiftKey }) {
    const onButton = target.matches("button, a") && ["Tab", " ", "Enter"].includes(key);
    const command = ctrlKey && key === "g" ? () => this.#giveUp() : key === "?" && (() => this.#help());
    if (command) {
      command();
      return true;
    }
    if (ctrlKey || metaKey || altKey || onButton || (key === "Tab" && shiftKey)) return false;
    const taken = this.controls.key(key.toLowerCase());
    if (taken) this.element.classList.add("keyed");
    this.draw();
    return taken;
  }

  /** It reads no layout, so input is on screen in its own frame. */
  draw() {
    const { hand, controls, board } = this, { picture, told } = hand, { width, height } = this.#space, table = this.#plan;
    if (!picture || !width) return;
    growFor(table, [picture.piles]);
    const card = Math.floor(Math.min(width / table.width / PITCH.x, height / table.leastHeight / PITCH.y, MOST_CARD));
    const rows = board.hangs ? height / card / PITCH.y : table.leastHeight;
    board.draw(picture, { card, height: rows, stretch: STRETCH, fourColours: this.#fourColours });
    board.mark(controls.marks, this.#keyLabels());

    const locked = controls.lockedFor, chat = this.#chat;
    const stuck = told?.stuck && !hand.waiting && told.reach.length > 0 && (told.undo ? "No move is left: undo, or give up" : "No move is left");
    const text = locked ? `${controls.message || "Wrong move"} · locked for a second` : stuck || controls.message || (!chat && this.#giveUps);
    fill(this.parts.message, text || (chat && h("span.said", h("b", player(chat)), " ", h("bdi", chat.text))));
    this.element.classList.toggle("locked", locked > 0);
    if (locked) this.#later("lock", locked + 1, () => this.draw());
    if (!hand.waiting) this.#later("speech", SPEECH_DELAY, () => hand.waiting || this.speech.draw(hand.picture, hand.told.moves));
  }

  /** For a phone, which has no room for the standings: the leaders, and us. */
  drawRace(race, entries) {
    const own = this.#own;
    const { ends } = race.clock, left = ends && ends - race.ms < 120_000 && `${clock(ends - race.ms + 999)} left`;
    const points = race.info.score === "points" && counted(race.standings[own].points, "point");
    fill(this.parts.clock, h("b", clock(race.ms)),
      h(left ? "span.warning" : "span.dim", left || points || counted(race.standings[own].moves, "move")));
    const late = entries.findIndex(({ n }) => n === own) >= RIVALS;
    fill(this.parts.rivals, entries.filter(({ n }, at) => n === own || at < RIVALS - late).map(({ n, standing, colour }) =>
      h(n === own ? "div.rival.own" : "div.rival", { "data-key": n, "--colour": colour, "--done": standing.progress / race.info.goal },
        h("span.name", standing.players.length > 1 ? crew(standing) : h("bdi", standing.players[0].name)), h("span", figure(standing, race.info)))));
  }

  /** A lane's key is on its free card. */
  #keyLabels() {
    const guide = this.#guide, { picture, told } = this.hand;
    return guide.keys.map((key, n) => {
      const covered = guide.lanes.includes(n) && (!told?.reach[n] || !picture.piles[n].length);
      return key && !covered && pileOf(key, guide, picture.piles) === n ? key : "";
    });
  }

  /** A shared board plays on until all of its people have given up. */
  #noteGiveUps(racers) {
    const { players } = this.#info.standings[this.#own];
    const people = racers.filter(({ name, bot }) => !bot && players.some((each) => each.name === name));
    const out = people.filter(({ gave_up }) => gave_up).map(({ name }) => name);
    if (!out.length || out.length === people.length) return;
    this.#giveUps = out.includes(this.#room.welcome.name)
      ? "You have given up. The board plays on until your teammates do too"
      : [nameList(out, out.length), " gave up. The board plays on until you do too"];
  }

  #later(name, ms, then) {
    clearTimeout(this.#timers[name]);
    this.#timers[name] = setTimeout(then, ms);
  }

  #readPreferences() {
    // In a race by moves, no move is spent unasked.
    this.controls.autoHome = load("auto home") && this.#info.score !== "moves";
    this.#fourColours = load("four colours");
    this.draw();
  }

  #menu() {
    document.activeElement.blur(); // A dialog gives the focus back, and Space would open it again.
    const { hosting } = this.#room;
    this.#dialog = dialog(this.#info.title,
      hosting.label && closingButton(hosting.label, () => hosting.show()),
      preferences(() => this.#readPreferences()),
      closingButton("How to play", () => this.#help()),
      closingButton("Give up", () => this.#giveUp()),
      closingButton("Leave the room", () => this.#leave()));
  }

  #help() {
    showHelp(this.#info.game, this.#guide);
  }

  #leave() {
    this.#confirm("Leave the room, and this game?", "Leave", () => this.#room.leave());
  }

  #giveUp() {
    this.#confirm("Give up this game?", "Give up", () => {
      const { server } = this.#room;
      this.#gaveUp = true;
      server.send({ type: "give_up" });
      server.check();
      this.#giveUps = "You have given up";
      this.draw();
    });
  }

  #confirm(question, label, action) {
    this.#dialog = confirm(question, ONLY_TRY[this.#room.stage.lobby?.attempt], label, action, "Keep playing");
  }
}
