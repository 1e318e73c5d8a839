// What somebody can do in a room when they are not playing: join, get ready, host, and go on.

import { button, closingButton, dialog, h } from "./dom.js";
import { awaitsDate, datePanel, editFixture, isFarOff } from "./fixtures.js";
import { levels } from "./games.js";
import { showHelp } from "./help.js";
import { invitation, roomLink } from "./invitation.js";
import { nameForm } from "./names.js";
import { editOptions } from "./options.js";
import { nameList, result } from "./words.js";

const BOTS = { rookie: "slow, and misses plays", regular: "a fair match for most", expert: "quick, and plans ahead" };
const MOST_NAMED = 4;

export const BY_APPROVAL = "The host approves each newcomer. Type a name to ask for a place.";

export const RACE_BOTS = [...levels.map((level) => ({ type: "add_bot", level })), { type: "start" }];

/** The results have no list of who is ready, as the lobby has. */
function readiness(racers, member) {
  const people = racers.filter(({ bot, connected }) => !bot && connected);
  const named = people.filter(({ ready }) => ready !== member.ready).map(({ name }) => name);
  return named.length > 0 && [member.ready ? "Waiting for " : "Ready for a rematch: ", nameList(named.slice(0, MOST_NAMED), named.length)];
}

/** The boards of those who play on come first, so a phone would not show how our own game ended. */
function ownResult(standing, { score }) {
  if (standing.outcome === "playing") return false;
  const done = standing.outcome === "won" ? "Solved" : "Your game is over";
  return h("p.own-result", h("b", `${done}: ${result(standing, score)}`), h("span.dim", " · the results come when the others finish"));
}

export const dailyTable = (game, kind = "a") => h(kind, { href: `/?${new URLSearchParams({ game, by: "daily" })}#tables` }, "Today’s table");

export class Actions {
  #room;
  #form;
  #watch;

  constructor(room) {
    this.#room = room;
    this.#watch = button("Just watch", () => room.justWatch(true));
  }

  draw() {
    const { stage, member, unwatchable, waiting } = this.#room, { lobby } = stage;
    this.#watch.hidden = Boolean(unwatchable) && unwatchable !== BY_APPROVAL;
    if (!lobby && (waiting || unwatchable)) return this.#outside();
    if (!lobby || stage.seat) return [];
    return member ? this.#ofMember(lobby, member) : this.#ofWatcher(lobby);
  }

  /** It is made when first shown, by when a member has their name. */
  get #joining() {
    const join = (identity) => this.#room.join(identity);
    return (this.#form ??= h("div.joining", { "data-key": "joining" }, nameForm("Race", join, this.#watch)));
  }

  #command(label, message, kind) {
    return button(label, () => this.#room.send(message), kind);
  }

  #outside() {
    const { listing, waiting, unwatchable, welcome } = this.#room;
    const date = listing && awaitsDate(listing) && [
      h("p", listing.title, " with ", h("bdi", listing.host)), datePanel(listing, roomLink(listing.code, welcome)),
    ];
    if (!waiting) return [date || h("h2", "Join this race"), h("p.dim", { "data-key": "why" }, unwatchable), this.#joining];
    return h("div.challenge", { "data-key": "waiting", role: "status" }, date,
      h("h2", "Waiting for the host"),
      h("p.dim", "They have been asked to let in ", h("b", h("bdi", welcome.name)), ". Keep this page open: the room appears when they agree."));
  }

  #ofWatcher(lobby) {
    const { kind, phase, title, owner, cohosts } = lobby, host = lobby.fixture ? owner : lobby.host;
    if (kind === "daily") return [];
    const room = this.#room, late = phase === "running", { identity } = room.server;
    if (identity?.name && [owner, ...cohosts].includes(room.welcome.name)) {
      return h("div.buttons", button("Enter as host", () => room.join(identity).catch(({ text }) => room.stage.warn(text)), "primary"));
    }
    if (isFarOff(lobby)) return h("p.dim", h("bdi", owner), " is hosting. Come back to this link shortly before the start, and type a name to race.");
    if (!room.stage.guest.undecided) return h("div.buttons", button(late ? "Join the next race" : "Join the race", () => room.justWatch(false)));
    return [
      h("h2", host ? ["Race ", h("bdi", host), ` at ${title}`] : `Race at ${title}`),
      h("p.dim", late ? "This race has started. Type a name to be in the next one." : "Everybody gets the same deal. Type a name and play right here."),
      this.#joining,
    ];
  }

  #ofMember(lobby, member) {
    const { phase, kind, settings, racers, starting, mid_match: midMatch } = lobby, room = this.#room, { hosting } = room;
    const waiting = (phase === "lobby" || phase === "results") && kind !== "daily", racing = !member.organising;
    const alone = racing && racers.filter(({ bot }) => !bot).length === 1, dated = awaitsDate(lobby);
    const out = midMatch && lobby.table.some((tally) => tally.player.name === member.name && tally.out);
    const again = midMatch ? "Next round" : "Rematch", first = phase === "lobby";
    // Before a fixture's time, a stand-in cannot start it.
    const hostStarts = dated ? hosting.may("hold_round") && !isFarOff(lobby) : hosting.may("start");
    const starts = hostStarts || (kind === "quick" && alone && racers.length > 1);
    const readies = waiting && racing && !out && !dated && !(starts && alone) && !(kind === "quick" && first);
    const teams = settings.teams > 1 && waiting && racing && !midMatch ? settings.teams : 0;
    const startLabel = first && !dated ? "Start" : alone && !dated ? again : "Start now";
    return [
      out && h("p.dim", "You are out of the knockout. Stay to watch the rest."),
      dated && h("p.dim", isFarOff(lobby) ? "The link lasts, so you can close this page until then." : "You have a place. Stay on this page: it starts by itself."),
      phase === "running" && racing && !room.raced && h("p.dim", "A race is under way. You have a place for when it is over."),
      phase === "running" && room.raced && ownResult(room.standing, room.stage.race.info),
      phase === "results" && !midMatch && !alone && racing && h("p.dim.readiness", readiness(racers, member)),
      h("div.buttons", { "data-key": "main" },
        readies && (member.ready
          ? this.#command("Not ready", { type: "ready", ready: false })
          : this.#command(first || !room.raced ? "I’m ready" : again, { type: "ready" }, "primary")),
        waiting && starts && !starting && racers.length > 0 && this.#command(startLabel, { type: "start" }, !readies && !dated && "primary"),
        waiting && hostStarts && lobby.proof === "slow" && this.#command("Start unproven", { type: "start", unproven: true }),
        (lobby.on_hold || lobby.due !== null) && hosting.holdButton(),
        kind === "quick" && first && racers.length === 1 && button("Race bots instead", () => room.send(...RACE_BOTS)),
        Array.from({ length: teams }, (_, n) => n + 1).map((team) =>
          team !== member.team && this.#command(`Join team ${team}`, { type: "pick_team", team })),
        phase === "results" && this.#afterRace(lobby)),
      h("div.buttons.tools", { "data-key": "tools" },
        hosting.label && h("button", { "data-key": "host", onclick: () => hosting.show() }, hosting.label),
        dated && hosting.may("reschedule") && button("Date", () => editFixture(room)),
        hosting.may("configure") && waiting && !midMatch && [button("Options", () => editOptions(room)), button("Add a bot", () => this.#addBot())],
        phase !== "lobby" && kind !== "daily" && button("Invite", () => dialog("Invite", invitation(room.stage.lobby, room.welcome))),
        button("How to play", () => showHelp(room.stage.lobby.game)),
        button("Leave", () => room.leave())),
      hosting.asking(), // Last, so that an arrival moves no button.
    ];
  }

  #afterRace({ attempt, challenge, game, settings }) {
    const room = this.#room;
    if (attempt === "daily") return dailyTable(game, "a.button");
    if (attempt === "challenge") return h("a.button", { href: `/${challenge}` }, "The challenge’s table");
    return room.raced && !settings.coop && room.welcome.opens_rooms && button("Challenge a friend", () => this.#challenge());
  }

  async #challenge() {
    const { server, stage, welcome } = this.#room;
    try {
      const { code } = await server.ask({ type: "challenge", id: stage.race.info.id }, "challenged");
      dialog("Challenge a friend",
        h("p.dim", "Whoever has this link gets one try at the same deal, against your run."), invitation({ code }, welcome));
    } catch ({ text }) {
      stage.warn(text);
    }
  }

  #addBot() {
    dialog("Add a bot", levels.map((level) =>
      closingButton([h("b", level), h("span.dim", ` ${BOTS[level] ?? ""}`)], () => this.#room.send({ type: "add_bot", level }))));
  }
}
