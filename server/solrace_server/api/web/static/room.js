// Being in a room, as a watcher or a member: getting in, staying in, and leaving.
//
// The tab's history entry holds what must outlast a reload: the `entry` that the front page asked
// for, whether we are `racing` or chose `watching`, and the newest watch `key`. So the key is never in
// the address to be seen or copied, and a racer's other tab does not get it.

import { Actions } from "./actions.js";
import { challengePanel } from "./challenge.js";
import { chatPanel } from "./chat.js";
import { Connection } from "./connection.js";
import { button, fill } from "./dom.js";
import { Feed } from "./feed.js";
import { guestIdentity, ownIdentity, readIdentity } from "./identity.js";
import { signIn } from "./names.js";
import { deadEnd, getReplay, UNKNOWN } from "./records.js";
import { Tape } from "./tape.js";

const RETRY = 5000;
const ENTRIES = ["open", "quick", "daily", "join"];

const remember = (changes, path) => history.replaceState({ ...history.state, ...changes }, "", path);

export class Room {
  welcome = {};
  /** Why we may not watch, if so. We may still join. */
  unwatchable = "";
  #code;
  #key;
  #chat;
  #actions;
  #challenge = null;
  #onRefusedOptions;
  #feed;

  constructor(stage, { code, key = "" }) {
    [this.stage, this.#code, this.#key] = [stage, code, history.state?.key ?? key];
    this.#chat = chatPanel((text, team) => this.server.send({ type: "say", text, team }));
    this.#actions = new Actions(this);
    this.#feed = new Feed(this);
    stage.guest.undecided = !key && !stage.isOverlay && !history.state?.watching;
    this.server = new Connection({
      // A streaming program has no way to type a name, so a caster's overlay carries it.
      identity: (stage.isOverlay && readIdentity(location.hash)) || ownIdentity(),
      thin: true,
      onTrouble: (text, final) => this.#onTrouble(text, final),
      onMessage: (message) => this.#onMessage(message),
    });
    if (!stage.isOverlay) stage.onDraw = () => fill(stage.parts.actions, this.#challenge ?? this.#actions.draw());
    addEventListener("popstate", () => location.reload());
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target.matches("input, textarea")) return;
      event.preventDefault();
      stage.showSide(true);
      this.#chat.input.focus();
    });
  }

  /** Our entry in the lobby's `racers`, if we have a place. */
  get member() {
    return history.state?.racing && this.stage.lobby?.racers.find(({ name }) => name === this.welcome.name);
  }

  /** Whether we have a board in the race on show. */
  get raced() {
    return Boolean(this.stage.race?.standings.some(({ players }) => players.some(({ name }) => name === this.welcome.name)));
  }

  send(...messages) {
    if (!messages.every((message) => this.server.send(message))) this.stage.warn("Not connected. Try again when the connection is back");
  }

  /** Put away the offer to race, or bring it back. */
  justWatch(watching) {
    remember({ watching });
    this.stage.guest.undecided = !watching;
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
  async configure(settings) {
    let refusal;
    this.#onRefusedOptions = (problem) => (refusal = problem);
    this.send({ type: "configure", settings });
    await this.server.roundTrip();
    if (refusal) throw refusal;
  }

  async leave() {
    remember({ racing: false });
    if (!this.stage.offline) await this.server.ask({ type: "leave" }, "left");
    location.assign("/");
  }

  // Getting in.

  #enter() {
    const { entry, racing } = history.state ?? {}, code = this.#code;
    return this.server.send(entry?.request ?? (racing ? { type: "join", code } : { type: "watch", code, key: this.#key }));
  }

  #entered({ code }) {
    const { entry, racing } = history.state ?? {};
    if (entry || code !== this.#code) remember({ entry: null, racing: racing || Boolean(entry) }, `/${code}`);
    [this.#code, this.#challenge, this.unwatchable] = [code, null, ""];
    this.send(...(entry?.then ?? []));
  }

  #onProblem(problem) {
    const { code, text, about } = problem, { stage } = this;
    if (about === "say") return this.#chat.refused(text);
    if (about === "configure") return this.#onRefusedOptions(problem);
    if (about === "watch" && code === "not_found") return this.#lookForChallenge();
    if (about === "watch" && code === "limit") {
      stage.notify(text);
      return setTimeout(() => this.#enter() && stage.notify(), RETRY);
    }
    // Somebody else in the room has our name, but watching needs none. A racer must not become a guest, who may get the boards.
    const namesake = code === "name" && !this.welcome.seats.includes(this.#code);
    if (about === "watch" && namesake) return this.server.signIn(guestIdentity()).catch((refusal) => stage.warn(refusal.text));
    if (about === "watch") return stage.isOverlay ? deadEnd(stage, text) : (this.unwatchable = text);
    if (!ENTRIES.includes(about)) return stage.warn(text);
    if (!this.#code) {
      remember({ entry: null });
      return deadEnd(stage, text);
    }
    remember({ racing: false });
    if (code !== "not_found") stage.warn(text);
    this.#enter();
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
  async #close(why) {
    const { stage, server } = this;
    remember({ racing: false });
    this.#chat.element.remove();
    stage.race?.stop();
    stage.sit(null);
    const record = await getReplay(server, this.#code).catch((problem) => ({ problem }));
    const { problem } = record;
    server.close();
    stage.lobby = null;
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
    if (why || problem) deadEnd(stage, why || (problem.code === "not_found" ? UNKNOWN : problem.text));
    stage.changed();
  }

  // What the server says.

  #onTrouble(text, final) {
    const { stage } = this;
    stage.offline = Boolean(text);
    if (text) stage.race?.stop();
    stage.notify(text, final && history.state?.racing && [" ", button("Play here", () => location.reload())]);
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
      Object.assign(this.stage.guest, { name: welcome.name, ssh: welcome.ssh, heard: false });
      if (welcome.seats.includes(this.#code) && !this.#key && !this.stage.isOverlay) remember({ racing: true });
      this.#enter();
    },
    lobby: (lobby) => this.#onLobby(lobby),
    chat: (chat) => this.#chat.hear(chat),
    left: ({ why }) => this.#close(why),
    problem: (problem) => this.#onProblem(problem),
  };

  #onLobby(lobby) {
    const { stage } = this, chat = this.#chat;
    this.#entered(lobby);
    this.#noteKey(lobby);
    if (lobby.phase !== stage.lobby?.phase && this.member) scrollTo(0, 0);
    stage.lobby = { ...lobby, dueAt: performance.now() + lobby.due };
    stage.guest.member = Boolean(this.member);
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
