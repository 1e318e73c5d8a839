// A room's races as the server tells of them, put on the stage.

import { isMatch } from "./panels.js";
import { Play } from "./play.js";
import { Race } from "./race.js";
import { getReplay } from "./records.js";
import { Tape } from "./tape.js";

/** A sealed race's playback is sped up to about this length, or to fit before the next round. */
const PLAYBACK = 45_000;
/** How long our board stays after its game ends, for the last cards to land. */
const LINGER = 700;

export class Feed {
  #room;
  /** The latest `seat` message. */
  #seat;
  /** The id of a race that we followed without its boards. */
  #sealed = "";
  /** Changes whenever `stage.rounds` should. */
  #played = "";

  constructor(room) {
    [this.#room, this.stage] = [room, room.stage];
  }

  hear(message) {
    if (Array.isArray(message)) this.stage.race.update(message[1] ?? []);
    else this.#handlers[message.type]?.(message);
    this.stage.seat?.hear(message);
  }

  #handlers = {
    lobby: (lobby) => this.#onLobby(lobby),
    race: (info) => this.#setRace(new Race(info)),
    clock: (clock) => this.stage.race.setClock(clock),
    boards: ({ boards }) => (this.stage.race.boards = boards),
    seat: (seat) => (this.#seat = seat),
    guide: (guide) => this.#sit(guide),
    choices: (choices) => this.#onChoices(choices),
    done: (done) => this.stage.race.done(done),
    results: (results) => {
      this.stage.race.conclude(results);
      if (this.#sealed === results.id && !this.#room.raced) this.#playBack(results.id);
      this.#sealed = "";
    },
  };

  #onLobby(lobby) {
    const { stage } = this;
    this.#noteRounds(lobby);
    if (lobby.phase === "lobby" || lobby.phase === "countdown" || !stage.race) return this.#setRace(null);
    stage.race.rated = lobby.rated;
    if (lobby.watch_key) this.#sealed = "";
    else if (!stage.race.boards.length && lobby.kind !== "daily") this.#sealed = stage.race.info.id;
  }

  /** After a reconnection our game goes on as it was, with the moves that did not get through. */
  #sit(guide) {
    const { stage } = this, { info, standings } = stage.race, { board } = this.#seat;
    stage.prefer(this.#room.welcome.name);
    if (standings[board].outcome !== "playing") return stage.sit(null);
    if (!stage.seat) stage.sit(new Play(info, board, guide, this.#room));
    stage.seat.resume(this.#seat);
  }

  #onChoices({ count, progress, points, reach }) {
    const { stage } = this, { seat } = stage;
    stage.race.update([[this.#seat.board, count, progress, points]]);
    if (!reach.length) setTimeout(() => stage.seat === seat && stage.sit(null), LINGER);
  }

  #setRace(race) {
    const { stage } = this;
    if (race?.info.id !== stage.race?.info.id) {
      stage.play(null);
      stage.sit(null);
    }
    stage.race = race;
  }

  async #playBack(id) {
    const { stage } = this, record = await getReplay(this.#room.server, id).catch((problem) => stage.warn(problem.text));
    if (record && stage.race?.info.id === id) stage.play(new Tape(record, stage.lobby?.due ?? PLAYBACK));
  }

  async #noteRounds(lobby) {
    const { counted, voided, table, phase } = lobby;
    const played = isMatch(lobby) && table.length + voided.length ? `${counted} ${voided} ${voided.length && phase}` : "";
    if (played === this.#played) return;
    this.#played = played;
    const match = played && (await this.#room.server.ask({ type: "get_match", id: lobby.code }, "match_result").catch(() => null));
    if (played === this.#played) this.stage.rounds = match ? match.rounds : [];
    this.stage.changed();
  }
}
