// Feeding the stage: from a room as a watcher, or from a record.

import { h } from "./dom.js";
import { Line } from "./line.js";
import { chatPanel } from "./panels.js";
import { Race } from "./race.js";
import { Stage } from "./stage.js";
import { Tape } from "./tape.js";

/** A sealed race's playback is sped up to about this length, or to fit before the next round. */
const PLAYBACK = 45_000;
const RETRY = 5000;

const getReplay = (line, id) => line.ask({ type: "get_replay", id }, "replay");

function deadEnd(stage, line, text, link = h("a", { href: "/" }, "All races")) {
  line.close();
  stage.notify(`${text}. `, link);
}

async function playRecord(stage, line, id) {
  try {
    const record = await getReplay(line, id);
    line.close();
    stage.lobby = stage.race = null;
    stage.play(new Tape(record));
  } catch (problem) {
    const unknown = problem.code === "not_found";
    deadEnd(stage, line, unknown ? `No race here has the code ${id}; check the link` : problem.text);
  }
}

export function replay(id, options) {
  const stage = new Stage(options);
  playRecord(stage, new Line({ onTrouble: (text) => stage.notify(text) }), id);
}

export function watch(code, key, options) {
  const stage = new Stage(options);
  const chat = chatPanel((text) => line.send({ type: "say", text }));
  const enter = () => line.send({ type: "watch", code, key });
  /** The id of a race that we followed without its boards. */
  let sealed = "";
  /** The id of the last race that can be replayed. */
  let latest = "";
  let fetching = Promise.resolve();

  async function playBack(id) {
    const record = await getReplay(line, id).catch((problem) => chat.warn(problem.text));
    if (!record || stage.race?.info.id !== id) return;
    const { results } = stage.race; // These have the ratings, which a record lacks.
    stage.play(new Tape({ ...record, results }, stage.lobby?.due ?? PLAYBACK));
  }

  function setRace(race) {
    if (race?.info.id !== stage.race?.info.id) stage.play(null);
    stage.race = race;
  }

  const handlers = {
    welcome: enter,
    lobby(lobby) {
      stage.lobby = { ...lobby, dueAt: performance.now() + lobby.due };
      if (!chat.element.isConnected) stage.side.append(chat.element);
      if (lobby.phase === "lobby" || lobby.phase === "countdown") setRace(null);
      else if (!stage.race.boards.length && lobby.kind !== "daily") sealed = stage.race.info.id;
    },
    race: (info) => setRace(new Race(info)),
    clock: (clock) => stage.race.setClock(clock),
    boards: ({ boards }) => (stage.race.boards = boards),
    done: (done) => stage.race.done(done),
    results(results) {
      stage.race.conclude(results);
      if (results.opened) latest = results.id;
      if (sealed === results.id) fetching = playBack(results.id);
      sealed = "";
    },
    chat: chat.hear,
    left({ why }) {
      chat.element.remove();
      stage.lobby = null;
      stage.race?.setClock({ ms: stage.race.ms, ends: null, stopped: true });
      const link = latest ? h("a", { href: `/${latest}` }, "Replay the last race") : undefined;
      fetching.then(() => deadEnd(stage, line, why, link));
    },
    problem({ code: kind, text, about }) {
      if (about === "say") return chat.warn(text);
      if (about !== "watch") return; // A refused hello closes the line, which then says why.
      if (kind === "limit") {
        stage.notify(text);
        return setTimeout(() => enter() && stage.notify(), RETRY);
      }
      chat.element.remove();
      return kind === "not_found" ? playRecord(stage, line, code) : deadEnd(stage, line, text);
    },
  };

  const line = new Line({
    onTrouble: (text) => stage.notify(text),
    onMessage(message) {
      if (Array.isArray(message)) message[1].forEach((row) => stage.race.update(row));
      else handlers[message.type]?.(message);
      stage.changed();
    },
  });

  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === chat.input) return;
    event.preventDefault();
    chat.input.focus();
  });
}
