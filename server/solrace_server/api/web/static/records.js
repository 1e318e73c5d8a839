// Showing a finished race.

import { h } from "./dom.js";
import { connect } from "./site.js";
import { Tape } from "./tape.js";
import { counted } from "./words.js";

export const UNKNOWN = "No race here has that code; check the link. It may be for a room that has closed, or a fixture that is over or cancelled";

export const getReplay = (server, id) => server.ask({ type: "get_replay", id, parts: true }, "replay");

export function deadEnd(stage, text, wayOn = h("a", { href: "/" }, "All races")) {
  stage.notify(`${text}. `, !stage.isOverlay && wayOn);
}

async function getSolution(server, id) {
  const record = await server.ask({ type: "get_replay", id, solution: true }, "replay"), { length } = record.frames;
  if (!length) throw { text: "The server has no solution for that race" };
  record.results.verdict.headline = `The solution, in ${counted(length, "move")}`;
  return { ...record, isSolution: true };
}

export async function replay(stage, { id, code }, solution) {
  let running;
  const server = connect({
    onTrouble: (text) => stage.notify(text),
    onMessage(message) {
      if (message.type === "race") running = message.id;
      if (message.seats?.includes(code) && !stage.isOverlay) stage.notify(h("a", { href: `/${code}` }, "Back to your room"));
    },
  });
  try {
    stage.play(new Tape(await (solution ? getSolution : getReplay)(server, id)));
  } catch (problem) {
    const missing = problem.code === "not_found";
    const open = missing && (await server.ask({ type: "watch", code, preview: true }, "lobby").catch(() => null));
    if (running === id) location.replace(`/${code}${location.search}`);
    else if (open) deadEnd(stage, "That race has not been played yet", h("a", { href: `/${code}` }, "Watch its room"));
    else deadEnd(stage, missing ? UNKNOWN : problem.text);
  }
  server.close();
}
