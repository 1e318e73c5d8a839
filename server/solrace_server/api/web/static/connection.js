// A guest's connection to the server, which comes back by itself when it drops.

const VERSION = 1;
const FINAL_CLOSE = 4000;
const FIRST_RETRY = 200, SLOWEST_RETRY = 4000;
const QUIET = 25_000, PATIENCE = 15_000;

export class Connection {
  #socket;
  #timer;
  #retry = FIRST_RETRY;
  #ready = false;
  #questions = [];
  #parts = [];

  /** `onMessage` gets all but answers. `onTrouble` gets words for the viewer, or "" when all is well. */
  constructor({ onMessage = () => {}, onTrouble }) {
    Object.assign(this, { onMessage, onTrouble });
    this.#dial();
  }

  /** False if it is down. */
  send(message) {
    if (this.#ready) this.#socket.send(JSON.stringify(message));
    return this.#ready;
  }

  /** Resolves to the message of type `reply`, or rejects with a `problem`. It survives a redial.
      The frames of a long replay come ahead in parts, and are put together here. */
  ask(request, reply) {
    return new Promise((resolve, reject) => {
      if (this.#questions.push({ request, reply, resolve, reject }) === 1) this.#askNext();
    });
  }

  close() {
    clearTimeout(this.#timer);
    this.#ready = false;
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
  }

  #askNext() {
    this.#parts = [];
    if (this.#questions.length) this.send(this.#questions[0].request);
  }

  #dial() {
    const socket = new WebSocket(location.origin.replace("http", "ws"), "solrace.json");
    socket.onopen = () => socket.send(JSON.stringify({ type: "hello", version: VERSION }));
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = (event) => this.#lost(event);
    this.#socket = socket;
    this.#after(PATIENCE, () => this.#lost({}));
  }

  #receive(message) {
    this.#after(QUIET, () => this.#probe());
    const [question] = this.#questions;
    if (message.type === "welcome") {
      [this.#ready, this.#retry] = [true, FIRST_RETRY];
      this.onTrouble("");
      this.#askNext();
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

  // A page cannot see the server's pings, so after a silence it asks for something small.
  #probe() {
    if (this.#questions.length) return this.#after(4 * PATIENCE, () => this.#lost({}));
    this.ask({ type: "get_history", count: 1 }, "history").catch(() => {});
    this.#after(PATIENCE, () => this.#lost({}));
  }

  #lost({ code, reason }) {
    this.close();
    if (code === FINAL_CLOSE) return this.onTrouble(reason || "The server closed the connection");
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
