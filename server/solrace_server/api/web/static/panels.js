// What a room says around its race: the lobby, who has the boards, the results and the match.

import { h, table, tag } from "./dom.js";
import { awaitsDate, datePanel, isFarOff } from "./fixtures.js";
import { invitation, roomLink } from "./invitation.js";
import { seasonPath } from "./seasons.js";
import { presence } from "./standings.js";
import { clock, counted, dealText, gameTitle, isNamed, nameList, player, sentence, teamTag, voidTag, when } from "./words.js";

const PROOFS = {
  searching: "finding a deal that can be solved",
  slow: "still finding a deal that can be solved",
  proven: "proven solvable",
  unproven: "not proven solvable",
};
const MODES = { live: "boards shown live", sealed: "boards sealed until the end" };
const ENTRIES = { approval: "entry by approval", locked: "locked" };
const LOST = { stale: "This watch link is out of date. ", "turned out": "The host has taken the boards away. " };

const lastRound = ({ settings: { rounds, knockout, games } }) => rounds || (knockout ? 0 : games.length);

export const isMatch = (lobby) => lastRound(lobby) !== 1;

export const roundText = (lobby) =>
  isMatch(lobby) && `round ${lobby.round}${lastRound(lobby) ? ` of ${lastRound(lobby)}` : ""}`;

const secondsUntil = (time) => Math.max(1, Math.ceil((time - performance.now()) / 1000));

function hostTag({ owner, cohosts, host }, { name }) {
  if (cohosts.includes(name)) return tag("co-host");
  return name === host && tag(name === owner || !owner ? "host" : "stand-in");
}

export function lobbyPanel(lobby, guest, inviting) {
  const { settings, racers, phase } = lobby, counting = phase === "countdown";
  const idle = phase !== "lobby" ? "Watching is off" : racers.length > 1 ? "Waiting for the start" : "Waiting for racers";
  const waiting = lobby.starting ? "Dealing…" : idle, dated = awaitsDate(lobby) && phase === "lobby" && !lobby.starting;
  const heading = dated && lobby.due === null
    ? datePanel(lobby, inviting && roomLink(lobby.code, guest.welcome))
    : h("h2", lobby.due === null ? waiting : `Starts in ${secondsUntil(lobby.dueAt)} s`);
  return [
    counting ? h("p.countdown", { role: "timer" }, secondsUntil(lobby.dueAt)) : heading,
    h("p.dim", sentence(
      settings.games.length > 1 && settings.games.map(gameTitle).join(", "),
      dealText(lobby), lobby.impossible ? "this deal cannot be won" : PROOFS[lobby.proof], lobby.by_invitation ? "boards by invitation" : MODES[lobby.watch],
      settings.limit > 0 && `limit ${clock(1000 * settings.limit)}`, !settings.undo && "no undo",
      settings.knockout && "knockout", settings.coop && "shared boards", (settings.seed || settings.board) && "chosen deal",
      ENTRIES[lobby.entry])),
    settings.season && h("p", { "data-key": "season" }, "Counts towards ", h("a", { href: seasonPath(settings.season) }, h("bdi", settings.season))),
    lobby.organisers.length > 0 && h("p.dim", { "data-key": "organisers" }, "Organised by ", nameList(lobby.organisers, 0)),
    h("ul.racers", [...racers].sort((a, b) => a.team - b.team).map((racer) =>
      h(racer.ready || counting ? "li.ready" : "li",
        h("span.name", player(racer), hostTag(lobby, racer), teamTag(racer.team)),
        presence(racer), !counting && !dated && h("span.state", racer.ready ? "ready" : "not ready")))),
    lobby.by_invitation && !guest.member && !guest.undecided && !isFarOff(lobby) && h("p.access", lobby.watch_key ? "You will see the boards." : whyNoBoards(lobby, guest)),
    inviting && !counting && lobby.kind !== "daily" && invitation(lobby, guest.welcome),
  ];
}

export function whyNoBoards(lobby, guest) {
  if (lobby?.attempt === "challenge") return "A challenge’s boards are in its table, for those who have played it.";
  if (lobby?.kind === "daily") return "A daily deal’s boards stay closed until its day is over.";
  if (guest.member || (guest.undecided && !guest.lost)) return "You get the boards when the race ends.";
  if (!lobby?.by_invitation) return "The boards are sealed. They play back here the moment the race ends.";
  return [
    LOST[guest.lost], "You get the standings live, and the boards when the race ends. To see them live, ask ",
    lobby.host ? h("bdi", lobby.host) : "the host", ` for the ${guest.lost ? "new " : ""}watch link, or to let in `,
    h("b", guest.welcome.name), " (that is you).",
  ];
}

export function viewersText({ viewers, viewing }) {
  return viewing > 0 && ["Boards shown to ", nameList(viewers, viewing)];
}

export function holdText({ held, resumes, read }) {
  if (!held) return "";
  if (resumes === null) return "The server was down. The clock is held until the racers are back.";
  return `The race goes on in ${secondsUntil(read + resumes)} s`;
}

/** What the host has decided, for those who are not playing. */
export function rulingText({ on_hold, held_for, voided, phase }, race) {
  if (phase === "running" && voided.includes(race?.info.id)) return "The host has voided this round. It will be played again.";
  return on_hold && ["The host is holding the next round", held_for && [" for ", h("bdi", held_for)], "."];
}

/** The match's verdict leads once it is over, unless this is a replay of an earlier round or a void one. */
export function resultsPanel({ results, info, match, lobby, started, links }) {
  const { round, void: byOperator } = match?.rounds.find(({ id }) => id === results?.id) ?? {};
  const isVoid = byOperator || match?.voided.includes(results?.id);
  const earlier = !lobby && (isVoid || round < match?.rounds.at(-1)?.round);
  const verdict = isVoid && !byOperator ? { headline: "Void: the host took this round out of the match" } : results?.verdict;
  const [first, second] = (earlier ? [verdict, match.verdict] : [match?.verdict, verdict]).filter(Boolean);
  const opened = results?.opened;
  return first && [
    h("div",
      h("h2", first.headline),
      second && h("p.second", h("span.dim", earlier ? "Match: " : "Last round: "), second.headline),
      h("p.dim", sentence(
        started && when(started), !lobby && round && `round ${round}`, info && dealText(info),
        opened?.solution.length > 0 && `par ${counted(opened.solution.length, "move")}`,
        opened?.seed && `seed ${opened.seed}`,
        lobby && lobby.due !== null && `next round in ${secondsUntil(lobby.dueAt)} s`))),
    links && opened && h("div.buttons",
      lobby?.verdict && lobby.settings.season && h("a.button", { href: seasonPath(lobby.settings.season), "data-key": "season" }, "Season"),
      links.replay && h("a.button", { href: `/${results.id}`, "data-key": "replay" }, "Replay"),
      links.solution && opened.solution.length > 0 && h("a.button", { href: `/${results.id}?solution` }, "Solution")),
  ];
}

/** A match's tables, or else the teams of a single race. */
export function matchPanel(match, results) {
  const { teams = [], verdict, table: tallies = [] } = match ?? results ?? {};
  const points = [">Points", (row) => +row.points.toFixed(2)];
  const marked = (winner, content) => h(winner ? "span.winner" : "span", content);
  const team = (row) => marked(verdict?.teams.includes(row.team), teamTag(row.team));
  const racer = (row) => marked(isNamed(verdict, row.player),
    [player(row.player), teamTag(row.team), row.out > 0 && tag(`out in round ${row.out}`, "bad")]);
  return [
    teams.length > 1 && table([["Teams", team], points], teams),
    tallies.length > 0 && table([["Match", racer], points], tallies),
  ];
}

export function roundsPanel({ rounds, voided }) {
  const outcome = ({ id, title, verdict, void: isVoid }) =>
    [h("a", { href: `/${id}` }, title), voidTag(isVoid || voided.includes(id)), h("div.dim", verdict.headline)];
  return rounds.length > 0 && table([[">#", ({ round }) => round], ["Rounds", outcome]], rounds, ({ id }) => id);
}
