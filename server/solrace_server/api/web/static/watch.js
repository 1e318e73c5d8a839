// Feeding the stage: from a room as a watcher, or from a record.

import { chatPanel } from "./chat.js";
import { Connection } from "./connection.js";
import { h, joinLine } from "./dom.js";
import { isMatch } from "./panels.js";
import { Race } from "./race.js";
import { Tape } from "./tape.js";

/** A sealed race's playback is sped up to about this length, or to fit before the next round. */
const PLAYBACK = 45_000;
const RETRY = 5000;
const UNKNOWN = "No race here has that code; check the link";

const getReplay = (server, id) => server.ask({ type: "get_replay", id, parts: true }, "replay");

export function deadEnd(stage, text, wayOn = h("a", { href: "/" }, "All races")) {
  stage.notify(`${text}. `, !stage.isOverlay && wayOn);
}

/** A room that has closed stays on show as its last race ended. */
function showEnd(stage, record) {
  const tape = new Tape(record);
  tape.seek(tape.length);
  stage.play(tape);
}

export async function replay(stage, { id, code }) {
  let running;
  const server = new Connection({
    onTrouble: (text) => stage.notify(text),
    onMessage: (message) => message.type === "race" && (running = message.id),
  });
  try {
    stage.play(new Tape(await getReplay(server, id)));
  } catch (problem) {
    const missing = problem.code === "not_found";
    const open = missing && (await server.ask({ type: "watch", code }, "lobby").catch(() => null));
    if (running === id) location.replace(`/${code}${location.search}`);
    else if (open) deadEnd(stage, "That race has not been played yet", h("a", { href: `/${code}` }, "Watch its room"));
    else deadEnd(stage, missing ? UNKNOWN : problem.text);
  }
  server.close();
}

export function watch(stage, { code, key: linkKey }) {
  const chat = chatPanel((text) => server.send({ type: "say", text }));
  // The newest key stays with this entry of the tab's history. It outlasts a reload, but it is not
  // in the address to be seen or copied, and a racer's other tab does not get it.
  let key = history.state?.key ?? linkKey;
  const enter = () => server.send({ type: "watch", code, key });
  /** The id of a race that we followed without its boards. */
  let sealed = "";
  /** How many rounds `stage.rounds` should list. */
  let played = 0;

  async function playBack(id) {
    const record = await getReplay(server, id).catch((problem) => chat.warn(problem.text));
    if (record && stage.race?.info.id === id) stage.play(new Tape(record, stage.lobby?.due ?? PLAYBACK));
  }

  async function close(why) {
    chat.element.remove();
    stage.race?.stop();
    const record = await getReplay(server, code).catch((problem) => ({ problem }));
    const { problem } = record;
    server.close();
    stage.lobby = null;
    if (!problem) {
      stage.race = null;
      // A playback that is under way runs on, but the match may have ended since it was fetched.
      if (stage.tape?.record.race.id === record.race.id) stage.tape.record.match = record.match;
      else showEnd(stage, record);
    }
    if (why || problem) deadEnd(stage, why || (problem.code === "not_found" ? UNKNOWN : problem.text));
    stage.changed();
  }

  function setRace(race) {
    if (race?.info.id !== stage.race?.info.id) stage.play(null);
    stage.race = race;
  }

  function noteKey({ watch_key: newest, by_invitation }) {
    if (newest) stage.guest.lost = "";
    else if (key && by_invitation) stage.guest.lost = stage.lobby?.watch_key && stage.guest.heard ? "turned out" : "stale";
    stage.guest.heard = true;
    if (newest && newest !== history.state?.key) history.replaceState({ key: newest }, "");
    if (by_invitation) key = newest;
  }

  async function noteRounds(lobby) {
    const count = isMatch(lobby) && lobby.table.length ? lobby.round - (lobby.phase === "results" ? 0 : 1) : 0;
    if (count === played) return;
    played = count;
    const match = count && (await server.ask({ type: "get_match", id: code }, "match_result").catch(() => null));
    if (count === played) stage.rounds = match ? match.rounds : [];
    stage.changed();
  }

  const handlers = {
    welcome({ name }) {
      Object.assign(stage.guest, { name, heard: false });
      enter();
    },
    lobby(lobby) {
      noteKey(lobby);
      noteRounds(lobby);
      stage.lobby = { ...lobby, dueAt: performance.now() + lobby.due };
      if (!chat.element.isConnected && !stage.isOverlay) stage.side.append(chat.element);
      if (lobby.phase === "lobby" || lobby.phase === "countdown") return setRace(null);
      stage.race.rated = lobby.rated;
      if (lobby.watch_key) sealed = "";
      else if (!stage.race.boards.length && lobby.kind !== "daily") sealed = stage.race.info.id;
    },
    race: (info) => setRace(new Race(info, stage.race)),
    clock: (clock) => stage.race.setClock(clock),
    boards: ({ boards }) => (stage.race.boards = boards),
    done: (done) => stage.race.done(done),
    results(results) {
      stage.race.conclude(results);
      if (sealed === results.id) playBack(results.id);
      sealed = "";
    },
    chat: chat.hear,
    left: ({ why }) => close(why),
    problem({ code: kind, text, about }) {
      if (about === "say") return chat.refused(text);
      if (about !== "watch") return; // A refused hello closes the connection, which then says why.
      if (kind === "not_found") return close("");
      if (kind === "limit") {
        stage.notify(text);
        return setTimeout(() => enter() && stage.notify(), RETRY);
      }
      chat.element.remove();
      server.close();
      deadEnd(stage, text, ["To race in it, run this in a terminal: ", joinLine(code)]);
    },
  };

  const server = new Connection({
    onTrouble(text) {
      stage.offline = Boolean(text);
      if (text) stage.race?.stop();
      stage.notify(text);
      stage.changed();
    },
    onMessage(message) {
      if (Array.isArray(message)) stage.race.update(message[1]);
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
