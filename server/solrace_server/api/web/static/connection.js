// The connection to the server, which comes back by itself when it drops.

import { DEVICE, guestIdentity, ownInvitation } from "./identity.js";

const VERSION = 1;
const FINAL_CLOSE = 4000;
const FIRST_RETRY = 200, SLOWEST_RETRY = 4000;
const QUIET = 25_000, PATIENCE = 15_000;
/** Somebody who can race must soon find out that their server has gone silent. */
const RACERS_QUIET = 4000, RACERS_PATIENCE = 5000;
const HOME = location.origin.replace("http", "ws");
/** How long a connection has to show that it works, when there is reason to doubt it. */
const SHORT_PATIENCE = 2500;

export class Connection {
  #socket;
  #timer;
  #retry = FIRST_RETRY;
  /** "dialling", "ready", "waiting" to dial again, or "closed" for good. */
  #state;
  #questions = [];
  #parts = [];
  #identity;
  #thin;
  /** An identity that is on trial, with the promise of `signIn`. */
  #candidate = null;
  /** The `elsewhere` message that we are following, until we are welcomed. */
  #redirect = null;
  #url;

  /** `onMessage` gets all but answers. `onTrouble` gets words for the viewer, or "" when all is well,
      and whether that is final. With no `identity`, or one that is refused, we are a guest.
      `onShutOut` gets the problem if the server is for members only, and takes us neither way. */
  constructor({ identity, thin = false, onMessage = () => {}, onShutOut = () => {}, onTrouble }) {
    Object.assign(this, { onMessage, onShutOut, onTrouble });
    [this.#identity, this.#thin] = [identity, thin];
    this.#dial();
    // A phone that has slept or changed its network is left with a connection that only looks open.
    for (const event of ["online", "visibilitychange"]) addEventListener(event, () => document.hidden || this.check());
  }

  /** The one that the server has accepted, if any. */
  get identity() {
    return this.#identity;
  }

  /** False if it is down. */
  send(message) {
    if (this.#state === "ready") this.#socket.send(JSON.stringify(message));
    return this.#state === "ready";
  }

  /** Resolves to the message of type `reply`, or rejects with a `problem`. It survives a redial.
      The frames of a long replay come ahead in parts, and are put together here. */
  ask(request, reply) {
    return new Promise((resolve, reject) => {
      if (this.#questions.push({ request, reply, resolve, reject }) === 1) this.#askNext();
    });
  }

  /** Resolves once the server has dealt with all that was sent before. */
  roundTrip() {
    return this.ask({ type: "ping" }, "pong").catch(() => {});
  }

  /** Resolves to the `welcome`, or rejects with a `problem` and goes on under the old name. */
  signIn(identity) {
    return new Promise((resolve, reject) => {
      this.#candidate = { identity, resolve, reject };
      this.#dial();
    });
  }

  /** Find out soon whether the connection works, and replace it if not. */
  check() {
    if (this.#state === "waiting") this.#dial();
    else if (this.#state === "ready" && !this.#questions.length) this.#probe(SHORT_PATIENCE);
  }

  close() {
    clearTimeout(this.#timer);
    this.#state = "closed";
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
  }

  #askNext() {
    this.#parts = [];
    if (this.#questions.length) this.send(this.#questions[0].request);
  }

  /** At the page's own address, unless we have been sent on. With `avoid`, it passes our messages on. */
  #dial(redirect = null, avoid = "") {
    this.close();
    [this.#redirect, this.#url] = [redirect, redirect && !avoid ? redirect.url : HOME];
    const identity = this.#candidate?.identity ?? this.#identity ?? guestIdentity();
    const socket = new WebSocket(this.#url, "solrace.json");
    const hello = {
      type: "hello", version: VERSION, device: DEVICE, invitation: ownInvitation(), ...identity, thin: this.#thin, follows: true, avoid,
    };
    socket.onopen = () => socket.send(JSON.stringify(hello));
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = (event) => this.#lost(event);
    [this.#socket, this.#state] = [socket, "dialling"];
    this.#after(this.#url === HOME ? PATIENCE : SHORT_PATIENCE, () => this.#lost({}));
  }

  #receive(message) {
    this.#after(this.#thin ? RACERS_QUIET : QUIET, () => this.#probe(this.#thin ? RACERS_PATIENCE : PATIENCE));
    const [question] = this.#questions;
    if (message.type === "elsewhere") {
      // The content security policy keeps us to our own site.
      const reachable = new URL(message.url).origin === HOME && message.url !== this.#url;
      return this.#dial(message, reachable ? "" : message.url);
    } else if (message.type === "welcome" && this.#redirect) {
      const { entry } = this.#redirect;
      [this.#state, this.#redirect] = ["ready", null];
      if (question?.request.type !== entry.type) this.send(entry);
      return this.#askNext();
    } else if (message.type === "welcome") {
      [this.#state, this.#retry] = ["ready", FIRST_RETRY];
      this.#identity = this.#candidate?.identity ?? this.#identity;
      this.#candidate?.resolve(message);
      this.#candidate = null;
      this.onTrouble("");
      this.#askNext();
    } else if (this.#state === "dialling") {
      return this.#refused(message);
    } else if (message.type === "replay_part") {
      return this.#parts.push(message.frames);
    } else if (question && (message.type === question.reply || message.about === question.request.type)) {
      if (message.type === "replay") message.frames = [...this.#parts, message.frames].flat();
      this.#questions.shift();
      this.#askNext();
      return (message.type === "problem" ? question.reject : question.resolve)(message);
    }
    this.onMessage(message);
  }

  /** Where we do not dial again, the server closes the connection, which then says why. */
  #refused(problem) {
    if (problem.type !== "problem") return;
    if (this.#candidate) this.#candidate.reject(problem);
    else if (this.#identity && ["name", "not_allowed", "not_found"].includes(problem.code)) this.#identity = null;
    else return problem.code === "not_allowed" && this.onShutOut(problem);
    this.#candidate = null;
    this.#dial();
  }

  // A page cannot see the server's pings, so after a silence it asks for something small.
  #probe(patience) {
    if (this.#questions.length) return this.#after(4 * PATIENCE, () => this.#lost({}));
    this.roundTrip();
    this.#after(patience, () => this.#lost({}));
  }

  #lost({ code, reason }) {
    if (this.#redirect && this.#url !== HOME) return this.#dial(this.#redirect, this.#url);
    this.close();
    if (code === FINAL_CLOSE) return this.onTrouble(reason || "The server closed the connection", true);
    this.#state = "waiting";
    this.onTrouble("Reconnecting…");
    // The jitter spreads out a crowd that lost its server all at once.
    this.#after(this.#retry * (0.5 + Math.random() / 2), () => this.#dial());
    this.#retry = Math.min(1.5 * this.#retry, SLOWEST_RETRY);
  }

  #after(ms, then) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(then, ms);
  }
}
