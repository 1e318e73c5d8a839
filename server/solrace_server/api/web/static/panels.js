// What a room says around its race: the lobby, the results, the match table and the chat.

import { h, table, tag } from "./dom.js";
import { connection } from "./standings.js";
import { clock, counted, crew, gameTitle, player, result, sentence, teamTag } from "./words.js";

const PROOFS = {
  searching: "finding a deal that can be won",
  slow: "still finding a deal that can be won",
  proven: "proven winnable",
  unproven: "not proven winnable",
};
const MODES = { live: "boards shown live", sealed: "boards sealed until the end" };
const CHAT_LINES = 200;

const lastRound = ({ settings: { rounds, knockout, games } }) => rounds || (knockout ? 0 : games.length);

export const isMatch = (lobby) => lastRound(lobby) !== 1;

export const roundText = (lobby) =>
  isMatch(lobby) && `round ${lobby.round}${lastRound(lobby) ? ` of ${lastRound(lobby)}` : ""}`;

const seconds = (lobby) => Math.max(1, Math.ceil((lobby.dueAt - performance.now()) / 1000));

export function lobbyPanel(lobby) {
  const { settings, racers, phase } = lobby, counting = phase === "countdown";
  const waiting = lobby.starting ? "Dealing…" : racers.length > 1 ? "Waiting for the start" : "Waiting for racers";
  return [
    counting
      ? h("p.countdown", { role: "timer" }, seconds(lobby))
      : h("h2", lobby.due === null ? waiting : `Starts in ${seconds(lobby)} s`),
    h("p.dim", sentence(
      settings.games.length > 1 && settings.games.map(gameTitle).join(", "),
      PROOFS[lobby.proof], MODES[lobby.watch],
      settings.limit > 0 && `limit ${clock(1000 * settings.limit)}`, !settings.undo && "no undo",
      settings.knockout && "knockout", settings.coop && "shared boards", settings.seed && "chosen seed")),
    h("ul.racers", [...racers].sort((a, b) => a.team - b.team).map((racer) =>
      h(racer.ready || counting ? "li.ready" : "li",
        h("span.name", player(racer), racer.name === lobby.host && tag("host"), teamTag(racer.team)),
        connection(racer), !counting && h("span.state", racer.ready ? "ready" : "not ready")))),
  ];
}

export function resultsPanel({ info, results }, lobby, offerReplay) {
  const winners = results.standings.filter(({ place }) => place === 1);
  const { opened } = results, alone = results.standings.length === 1;
  const champions = lobby && isMatch(lobby) ? lobby.champions : [];
  const verdict = alone ? ": " : winners.length > 1 ? " tie: " : " wins: ";
  const [best] = winners;
  return [
    h("div",
      champions.length > 0 && h("h2", `Champion${champions.length > 1 ? "s" : ""}: `, h("bdi", champions.join(", "))),
      h(champions.length ? "p" : "h2",
        winners.length > 3 ? `${winners.length} racers` : winners.map((each, n) => [n > 0 && ", ", crew(each)]),
        verdict,
        ["won", "finished"].includes(best.outcome) ? result(best, info.score) : `${best.progress} of ${info.goal}`),
      h("p.dim", sentence(
        opened?.solution.length > 0 && `par ${counted(opened.solution.length, "move")}`,
        opened && `seed ${opened.seed}`,
        lobby && lobby.due !== null && `next round in ${seconds(lobby)} s`))),
    offerReplay && opened && h("a.button", { href: `/${results.id}` }, "Replay"),
  ];
}

export function matchPanel(lobby) {
  if (!lobby?.table.length || !(isMatch(lobby) || lobby.teams.length > 1)) return [];
  const points = [">Points", (row) => +row.points.toFixed(2)];
  const racer = (row) => [player(row.player), teamTag(row.team), row.out > 0 && tag(`out in round ${row.out}`, "bad")];
  return [
    lobby.teams.length > 1 && table([["Teams", ({ team }) => teamTag(team)], points], lobby.teams),
    table([["Match", racer], points], lobby.table),
  ];
}

/** `say` takes a line, and returns whether it could be sent. */
export function chatPanel(say) {
  const log = h("div.log", { role: "log", "aria-label": "Chat", tabindex: 0 });
  const input = h("input", { placeholder: "Say something", "aria-label": "Say something", autocomplete: "off" });
  const onsubmit = (event) => {
    event.preventDefault();
    if (say(input.value)) input.value = "";
  };
  function add(...content) {
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 30;
    log.append(h("p", content));
    if (log.children.length > CHAT_LINES) log.firstChild.remove();
    if (following) log.scrollTop = log.scrollHeight;
  }
  return {
    element: h("section.chat", log, h("form", { onsubmit }, input)),
    input,
    hear: (chat) => add(h(chat.watcher ? "b.dim" : "b", player(chat)), " ", h("bdi", chat.text)),
    warn: (text) => add(h("span.warning", text)),
  };
}
