// Being in a room, as a watcher or a member: getting in, staying in, and leaving.
//
// The tab's history entry holds what must outlast a reload: the `entry` that the front page asked
// for, whether we are `racing` or chose `watching`, and the newest watch `key`. So the key is never in
// the address to be seen or copied, and a racer's other tab does not get it.

import { Actions, BY_APPROVAL, dailyTable } from "./actions.js";
import { challengePanel } from "./challenge.js";
import { chatPanel, MUTED } from "./chat.js";
import { fill, h } from "./dom.js";
import { Feed } from "./feed.js";
import { awaitsDate, timed } from "./fixtures.js";
import { Hosting } from "./hosting.js";
import { guestIdentity } from "./identity.js";
import { signIn } from "./names.js";
import { deadEnd, getReplay, UNKNOWN } from "./records.js";
import { connect, reloadButton } from "./site.js";
import { Tape } from "./tape.js";

const RETRY = 5000;
/** How often we ask again about a fixture that we may not watch, whose date can change. */
const LISTING_LASTS = 30_000;
const OFFLINE = "Not connected. Try again when the connection is back";
const ENTRIES = ["open", "quick", "daily", "join"];

const remember = (changes, path) => history.replaceState({ ...history.state, ...changes }, "", path);

export class Room {
  welcome = {};
  /** Why we may not watch, if so. We may still join. */
  unwatchable = "";
  /** Whether we have asked the host for approval, and wait for it. */
  waiting = false;
  /** The `Listing` of a fixture that we may not watch. */
  listing = null;
  #code;
  #key;
  #chat;
  #actions;
  #challenge = null;
  /** By the type of a command: who wants to hear of its refusal. */
  #awaited = {};
  #retry;
  #feed;

  constructor(stage, { code, key = "" }) {
    [this.stage, this.#code, this.#key] = [stage, code, history.state?.key ?? key];
    this.#chat = chatPanel((text, team) => this.server.send({ type: "say", text, team }));
    this.hosting = new Hosting(this);
    this.#actions = new Actions(this);
    this.#feed = new Feed(this);
    stage.guest.undecided = !key && !stage.isOverlay && !history.state?.watching;
    this.server = connect({
      thin: true,
      onTrouble: (text, final) => this.#onTrouble(text, final),
      onMessage: (message) => this.#onMessage(message),
    });
    stage.onDraw = () => {
      if (!stage.isOverlay) fill(stage.parts.actions, this.#challenge ?? this.#actions.draw());
      this.hosting.draw();
    };
    addEventListener("popstate", () => location.reload());
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target.matches("input, textarea")) return;
      event.preventDefault();
      stage.showSide(true);
      this.#chat.input.focus();
    });
  }

  /** Our entry in the lobby's `racers`, if we have a place. A host who does not race is `organising`. */
  get member() {
    const { lobby } = this.stage, { name } = this.welcome;
    if (!history.state?.racing || !lobby) return null;
    return lobby.organisers.includes(name) ? { name, organising: true } : lobby.racers.find((racer) => racer.name === name);
  }

  /** The standing of our board in the race on show, if we have one. */
  get standing() {
    return this.stage.race?.standings.find(({ players }) => players.some(({ name }) => name === this.welcome.name));
  }

  get raced() {
    return Boolean(this.standing);
  }

  send(...messages) {
    if (!messages.every((message) => this.server.send(message))) this.stage.warn(OFFLINE);
  }

  /** Put away the offer to race, or bring it back. */
  justWatch(watching) {
    remember({ watching });
    this.stage.guest.undecided = !watching;
    if (watching && !this.stage.lobby) this.#enter();
    this.stage.changed();
  }

  async join(identity) {
    remember({ racing: true });
    await signIn(this.server, identity).catch((problem) => {
      remember({ racing: false });
      throw problem;
    });
  }

  /** Success has no answer of its own, so it shows as a round trip without a refusal. */
  async command(message) {
    let refusal;
    this.#awaited[message.type] = (problem) => (refusal = problem);
    if (!this.server.send(message)) throw { text: OFFLINE };
    await this.server.roundTrip();
    delete this.#awaited[message.type];
    if (refusal) throw refusal;
  }

  async leave() {
    remember({ racing: false });
    if (!this.stage.offline) await this.server.ask({ type: "leave" }, "left");
    location.assign("/");
  }

  // Getting in.

  /** Somebody who has yet to choose between racing and watching asks the host for nothing. */
  #enter() {
    clearTimeout(this.#retry);
    const { entry, racing } = history.state ?? {}, code = this.#code;
    const watch = { type: "watch", code, key: this.#key, preview: this.stage.guest.undecided };
    return this.server.send(entry?.request ?? (racing ? { type: "join", code } : watch));
  }

  #enterAfter(ms) {
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => this.#enter(), ms);
  }

  #entered({ code }) {
    clearTimeout(this.#retry);
    const { entry, racing } = history.state ?? {};
    if (entry || code !== this.#code) remember({ entry: null, racing: racing || Boolean(entry) }, `/${code}`);
    [this.#code, this.#challenge, this.unwatchable, this.listing] = [code, null, "", null];
    this.#wait(false);
    this.send(...(entry?.then ?? []));
  }

  #wait(waiting) {
    if (this.stage.isOverlay && waiting !== this.waiting) this.stage.notify(waiting && `Waiting for the host to approve ${this.welcome.name}`);
    this.waiting = waiting;
  }

  #awaitApproval({ about, retry }) {
    const { stage } = this;
    // A room that we watched before we asked to race would never change again.
    [stage.lobby, stage.race] = [null, null];
    stage.play(null);
    this.#chat.element.remove();
    this.#wait(about === "join" || !stage.guest.undecided);
    if (this.waiting) this.#enterAfter(retry);
    else this.unwatchable = BY_APPROVAL;
  }

  #onProblem(problem) {
    const { code, text, about } = problem, { stage } = this;
    if (problem.retry !== null) return this.#awaitApproval(problem);
    if (ENTRIES.includes(about) || about === "watch") this.#wait(false);
    if (about === "say") return this.#chat.refused(text);
    if (this.#awaited[about]) return this.#awaited[about](problem);
    if (about === "watch" && code === "not_found") return this.#lookForChallenge();
    if (about === "watch" && code === "limit") {
      stage.notify(text);
      return setTimeout(() => this.#enter() && stage.notify(), RETRY);
    }
    // Somebody else in the room has our name, but watching needs none. A racer must not become a guest, who may get the boards.
    const namesake = code === "name" && !this.welcome.seats.includes(this.#code);
    if (about === "watch" && namesake) return this.#watchAsGuest();
    if (about === "watch") return stage.isOverlay ? deadEnd(stage, text) : (this.unwatchable = text);
    if (!ENTRIES.includes(about)) return stage.warn(text);
    if (!this.#code) {
      const { game } = history.state?.entry?.request ?? {};
      remember({ entry: null });
      return deadEnd(stage, text, about === "daily" ? dailyTable(game) : undefined);
    }
    remember({ racing: false });
    if (code !== "not_found") stage.warn(text);
    this.#enter();
  }

  /** Where only members get in, their secret does so without their name. */
  #watchAsGuest() {
    const guest = this.welcome.members_only ? { secret: this.server.identity.secret } : guestIdentity();
    this.server.signIn(guest).catch(({ text }) => this.stage.warn(text));
  }

  async #lookForChallenge() {
    const request = { type: "get_challenge", code: this.#code };
    const found = !this.stage.lobby && (await this.server.ask(request, "challenge_table").catch(() => null));
    if (!found) return this.#close("");
    // A refused name brings us here again, and a new form would lose the reason.
    if (this.#challenge && !found.played) return;
    this.#challenge = challengePanel(found, (identity) => this.join(identity));
    this.stage.changed();
  }

  /** A room that has closed stays on show as its last race ended. */
  async #close(why, stillOpen = false) {
    const { stage, server } = this;
    remember({ racing: false });
    this.#chat.element.remove();
    stage.race?.stop();
    stage.sit(null);
    const record = await getReplay(server, this.#code).catch((problem) => ({ problem }));
    const { problem } = record;
    server.close();
    [stage.lobby, this.unwatchable, this.listing, stage.guest.dated] = [null, "", null, false];
    if (!problem) {
      stage.race = null;
      // A playback that is under way runs on, but the match may have ended since it was fetched.
      if (stage.tape?.record.race.id === record.race.id) stage.tape.record.match = record.match;
      else {
        const tape = new Tape(record);
        tape.seek(tape.length);
        stage.play(tape);
      }
    }
    const back = stillOpen ? h("a", { href: `/${this.#code}` }, "Open the link again") : undefined;
    if (why || problem) deadEnd(stage, why || (problem.code === "not_found" ? UNKNOWN : problem.text), back);
    stage.changed();
  }

  // What the server says.

  #onTrouble(text, final) {
    const { stage } = this;
    stage.offline = Boolean(text);
    if (text) stage.race?.stop();
    stage.notify(text, final && !stage.isOverlay && reloadButton(history.state?.racing ? "Play here" : undefined));
    stage.changed();
  }

  #onMessage(message) {
    this.#handlers[message.type]?.(message);
    this.#feed.hear(message);
    this.stage.changed();
  }

  #handlers = {
    welcome: (welcome) => {
      this.welcome = welcome;
      Object.assign(this.stage.guest, { welcome, heard: false });
      if (welcome.seats.includes(this.#code) && !this.#key && !this.stage.isOverlay) remember({ racing: true });
      this.#enter();
    },
    lobby: (lobby) => this.#onLobby(lobby),
    chat: (chat) => this.#chat.hear(chat),
    fixtures: ({ fixtures: [listing] }) => {
      this.listing = { ...listing, fixture: timed(listing.fixture) };
      this.stage.guest.dated = awaitsDate(listing);
      this.#enterAfter(LISTING_LASTS);
    },
    left: ({ why, still_open }) => this.#close(why, still_open),
    problem: (problem) => this.#onProblem(problem),
  };

  #onLobby(lobby) {
    const { stage } = this, chat = this.#chat;
    this.#entered(lobby);
    this.#noteKey(lobby);
    if (lobby.phase !== stage.lobby?.phase && this.member) scrollTo(0, 0);
    if (lobby.voided.length > stage.lobby?.voided.length) stage.warn("The host has voided a round");
    // During our own game only the chat box says so, as a warning would cover cards.
    if (stage.lobby && lobby.muted !== stage.lobby.muted && !stage.seat && !stage.isOverlay) stage.warn(lobby.muted ? MUTED : "You can chat again");
    chat.mute(lobby.muted);
    stage.lobby = { ...lobby, dueAt: performance.now() + lobby.due, fixture: timed(lobby.fixture) };
    Object.assign(stage.guest, { member: Boolean(this.member), dated: awaitsDate(lobby) });
    chat.offerTeam(this.member?.team > 0 && lobby.settings.teams > 1);
    if (!chat.element.isConnected && !stage.isOverlay) stage.side.append(chat.element);
    chat.open(lobby.code);
  }

  #noteKey({ watch_key: newest, by_invitation }) {
    const { guest, lobby } = this.stage;
    if (newest) guest.lost = "";
    else if (this.#key && by_invitation) guest.lost = lobby?.watch_key && guest.heard ? "turned out" : "stale";
    guest.heard = true;
    if (newest && newest !== history.state?.key) remember({ key: newest });
    if (by_invitation) this.#key = newest;
  }
}
