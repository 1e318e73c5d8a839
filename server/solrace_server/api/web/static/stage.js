// The screen of a race, live or replayed. Set `lobby`, `race` or a tape, and call `changed`.

import { drawChart } from "./chart.js";
import { brand, button, fill, h, tag } from "./dom.js";
import { Gallery } from "./gallery.js";
import {
  holdText, isMatch, lobbyPanel, matchPanel, resultsPanel, roundsPanel, roundText, rulingText, viewersText, whyNoBoards,
} from "./panels.js";
import { Standings } from "./standings.js";
import { Steering } from "./steering.js";
import { transport } from "./tape.js";
import { AIMS, clock, dealText, rulesOf, sentence } from "./words.js";

/** How often all but the boards is redrawn. */
const BEAT = 100;

/** How long an overlay shows each part of a list that does not fit. */
const PAGE_TIME = 6000;

const WARNING_TIME = 6000;
const ATTEMPTS = { daily: "daily deal", challenge: "challenge", practice: "practice" };

/** A phone, either way up. stage.css has the same limits. */
const small = matchMedia("(width < 860px), (height < 500px)");

/** Nobody can scroll a stream. Each page starts with the first row that the last one cut off. */
function turnPage(list) {
  const { top, bottom } = list.getBoundingClientRect();
  const cut = [...list.querySelectorAll("tr, li, .standing")]
    .map((row) => row.getBoundingClientRect()).filter((row) => row.bottom > bottom + 1);
  list.scrollTop = cut.length ? list.scrollTop + Math.min(...cut.map((row) => row.top)) - top : 0;
}

export class Stage {
  lobby = null;
  race = null;
  /** The finished rounds of the lobby's match. */
  rounds = [];
  /** Our `welcome`, whether we are a `member` or still `undecided` about racing, how we `lost` the boards, if we did, and
      whether the room is `dated`: waiting for a fixture's time. */
  guest = {};
  offline = false;
  tape = null;
  /** Our own game, while we play it. It takes the place of the gallery. */
  seat = null;
  onDraw = () => {};
  #warned;
  #overlay;
  #transport = null;
  #steering;
  #frame = 0;
  #drawn = 0;

  constructor(options) {
    const overlay = (this.#overlay = options.get("overlay"));
    this.#steering = new Steering(options.get("racer"), overlay === "board");
    this.gallery = new Gallery((n) => (n === this.#steering.focus ? this.#zoomOn(n) : this.#pick(n)));
    this.standings = new Standings((n) => this.#pick(n));
    const toggle = (key, label) => h("button", { title: `Key: ${key}`, onclick: () => this.#press(key) }, label);
    const parts = (this.parts = {
      heading: h("div.heading"), clock: h("div.clock"), notice: h("p.notice", { role: "status" }),
      warning: h("p.toast", { role: "alert" }), hold: h("p.hold", { role: "timer" }), rounds: h("section.rounds"), viewers: h("p.viewers"),
      results: h("section.results"), lobby: h("div.lobby"), actions: h("section.actions"),
      sealed: h("p.sealed"), bigChart: h("div.chart.big"), chart: h("div.chart"),
      follow: toggle("f", "Follow leader"), zoom: toggle("z", "One board"), charting: toggle("c", "Chart"),
      match: h("section.match"), controls: h("div.controls"), watching: h("p.watching"),
    });
    parts.tools = h("div.tools", parts.follow, parts.zoom, parts.charting);
    parts.scene = h("div.scene", parts.lobby, this.gallery.element, parts.sealed, parts.bigChart);
    parts.order = h("div.order", this.standings.element);
    this.side = h("aside", button("Back to the game", () => this.showSide(false), "side-close"),
      parts.tools, parts.order, parts.chart, parts.match, parts.rounds, parts.watching, parts.viewers);
    if (this.isOverlay) {
      document.documentElement.dataset.overlay = overlay;
      setInterval(() => [parts.order, parts.match, parts.lobby].forEach(turnPage), PAGE_TIME);
    }
    this.element = document.body.appendChild(h("div.stage",
      h("header.top", brand(), parts.heading, parts.clock), parts.notice, parts.warning,
      h("main", parts.hold, parts.results, parts.actions, parts.scene, parts.controls), this.side));
    addEventListener("keydown", (event) => this.#onKey(event));
    new ResizeObserver(() => this.changed()).observe(parts.scene);
    setInterval(() => this.#ticking && this.changed(), 2 * BEAT);
    this.changed();
  }

  get isOverlay() {
    return this.#overlay !== null;
  }

  notify(...content) {
    fill(this.parts.notice, content);
  }

  /** Unlike a notice, a warning goes away by itself. */
  warn(text) {
    // An open dialog is above all else on the page.
    ([...document.querySelectorAll("dialog[open]")].at(-1) ?? this.element).append(this.parts.warning);
    fill(this.parts.warning, text);
    clearTimeout(this.#warned);
    this.#warned = setTimeout(() => fill(this.parts.warning), WARNING_TIME);
  }

  /** Show our own game in place of the boards, or with null go back. */
  sit(seat) {
    if (seat === this.seat) return;
    this.seat?.remove();
    this.seat = seat;
    if (seat) this.parts.scene.append(seat.element);
    for (const box of seat ? document.querySelectorAll("dialog") : []) box.close();
    // The keys go to the table, unless a chat message is half typed.
    if (!document.activeElement.value) document.activeElement.blur();
    this.element.classList.toggle("racing", Boolean(seat));
    this.showSide(false);
    scrollTo(0, 0);
    this.#steered();
  }

  /** On a phone, the standings and the chat cover our game while they are shown. */
  showSide(shown) {
    this.element.classList.toggle("side-shown", shown);
    this.changed();
  }

  /** Give a racer the first place among the boards. */
  prefer(name) {
    this.#steering.picked = name.toLowerCase();
  }

  /** Show a tape in place of the live race, or with null go back. */
  play(tape) {
    this.tape = tape;
    this.#transport = tape && transport(tape, (key) => this.#press(key), () => this.#steered());
    this.parts.controls.replaceChildren(...(tape ? [this.#transport.element] : []));
    this.#steered();
  }

  changed() {
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  get #shown() {
    return this.tape?.race ?? this.race;
  }

  get #results() {
    return this.tape?.record.results ?? this.race?.results;
  }

  get #ticking() {
    const { stopped, held } = this.race?.clock ?? {};
    return stopped === false || held || this.lobby?.due || this.guest.dated || (this.#shown && this.#steering.lagging);
  }

  // What the viewer does.

  #onKey(event) {
    const { key, target } = event;
    const typing = target.matches("input:not(.timeline), select, dialog, dialog *");
    if (key === "Escape" && target !== document.body) {
      target.blur();
      return this.showSide(false);
    }
    if (this.seat) return !typing && this.seat.key(event) && event.preventDefault();
    const pressing = key === " " && target.matches("button:not(.standing)");
    if (typing || pressing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (this.#press(key.length === 1 ? key.toLowerCase() : key)) event.preventDefault();
  }

  #press(key) {
    const race = this.#shown, steering = this.#steering;
    const move = (by) => {
      steering.move(race, by);
      this.standings.reveal(steering.focus);
    };
    const step = (by) => {
      if (!this.tape) return move(by);
      steering.pick(race, steering.focus); // Stay with this board, even if the lead changes.
      this.tape.step(steering.focus, by > 0);
    };
    const action = race && {
      ArrowUp: () => move(-1),
      ArrowDown: () => move(1),
      ArrowLeft: () => step(-1),
      ArrowRight: () => step(1),
      f: () => steering.toggleFollowing(race),
      z: () => (steering.zoomed = !steering.zoomed),
      c: () => (steering.charting = !steering.charting),
      ...this.#transport?.keys,
    }[key];
    if (action) this.#steered(action());
    return Boolean(action);
  }

  #pick(n) {
    this.#steering.pick(this.#shown, n);
    this.#steered();
  }

  #zoomOn(n) {
    this.#pick(n);
    this.#press("z");
  }

  /** The viewer's own changes show at once. */
  #steered() {
    this.#steering.hurry();
    this.#drawn = 0;
    this.changed();
  }

  // Drawing.

  #draw() {
    this.#frame = 0;
    this.tape?.advance();
    const race = this.#shown, now = performance.now(), entries = race?.entries() ?? [];
    const queue = race && this.#steering.choose(race, entries, now);
    const playing = this.tape?.playing;
    this.#transport?.draw();
    if (!playing || now >= this.#drawn + BEAT) {
      this.#drawn = now;
      this.#drawRoom(race);
      this.onDraw();
      if (race) this.#drawFigures(race, entries);
    }
    if (race && !this.gallery.element.hidden) {
      const { clientWidth, clientHeight } = this.parts.scene;
      const screen = document.documentElement.clientHeight;
      const height = small.matches && !this.isOverlay ? Math.max(0.66 * screen, Math.min(screen - 64, 440)) : clientHeight;
      this.gallery.draw(race, queue, this.#steering.focus, clientWidth, height);
    }
    if (playing) this.changed();
  }

  #drawRoom(race) {
    const { lobby, parts } = this, about = race?.info ?? lobby;
    const boards = race?.boards.length > 0, big = Boolean(race) && !this.seat && (!boards || this.#steering.charting) && this.#overlay !== "standings";
    const visible = {
      lobby: lobby && !race, order: race, chart: race && !big, bigChart: big, sealed: big && !boards,
      tools: race, zoom: boards && race.boards.length > 1, follow: race?.standings.length > 1, charting: boards,
    };
    for (const [name, wanted] of Object.entries(visible)) parts[name].hidden = !wanted;
    this.gallery.element.hidden = !boards || big || Boolean(this.seat) || this.#overlay === "standings";
    this.side.hidden = !about;
    if (!about) return;

    const live = this.offline || !lobby ? "offline" : race ? "live" : "lobby";
    const state = this.tape ? "replay" : race?.results ? "over" : live;
    this.element.classList.toggle("over", state === "over" && !this.seat);
    document.title = sentence(about.title, state, "Solrace");
    fill(parts.heading,
      h("h1", about.title, tag(state, state)),
      h("p.dim", sentence(
        AIMS[race?.info.score ?? lobby.settings.score ?? rulesOf(lobby.game).scores[0]], lobby && roundText(lobby),
        ATTEMPTS[lobby?.attempt] ?? dealText(about), lobby?.rated && "rated", about.chosen && "chosen deal")));
    fill(parts.lobby, visible.lobby && lobbyPanel(lobby, this.guest, !this.isOverlay));
    const results = this.#results, record = this.tape?.record;
    const match = lobby && isMatch(lobby) ? { ...lobby, rounds: this.rounds } : record?.match;
    const links = !this.isOverlay && { replay: !record || record.isSolution, solution: !record?.isSolution };
    fill(parts.results, resultsPanel({ results, info: race?.info, match, lobby, started: record?.started, links }));
    fill(parts.match, matchPanel(match, results));
    fill(parts.rounds, match && !this.isOverlay && roundsPanel(match));
    fill(parts.hold, (race && holdText(race.clock)) || (lobby && !this.seat && rulingText(lobby, race)));
    fill(parts.viewers, lobby && viewersText(lobby));
    fill(parts.watching, lobby && `${lobby.watching} watching`);
    parts.watching.title = lobby?.watchers.join(", ") ?? "";
    if (!race) fill(parts.clock);
  }

  #drawFigures(race, entries) {
    this.seat?.drawRace(race, entries);
    // On a phone our own game covers the rest, and a tap should not wait for what nobody sees.
    if (this.seat && small.matches && !this.element.classList.contains("side-shown")) return;
    const { parts } = this, { ends, stopped, held } = race.clock;
    const ended = race.standings.every(({ outcome }) => outcome !== "playing");
    const note = this.tape || ended || this.offline ? "" : held ? "held" : stopped ? "paused" : ends && `${clock(ends - race.ms + 999)} left`;
    fill(parts.clock, h("b", clock(race.ms)), note && h("span.dim", note));
    fill(parts.sealed, whyNoBoards(this.lobby, this.guest));
    parts.follow.ariaPressed = this.#steering.picked === null;
    parts.zoom.ariaPressed = this.#steering.zoomed;
    parts.charting.ariaPressed = this.#steering.charting;
    this.standings.draw(race, entries, this.#steering.focus, this.lobby, this.#results, this.guest.welcome?.name);
    const chart = parts.chart.hidden ? parts.bigChart : parts.chart;
    if (chart.clientWidth) drawChart(chart, race, entries, this.#steering.focus, this.tape?.length);
  }
}
