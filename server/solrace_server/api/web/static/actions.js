// What somebody can do in a room when they are not playing: join, get ready, host, and go on.

import { button, closingButton, dialog, fill, h, tag } from "./dom.js";
import { levels } from "./games.js";
import { showHelp } from "./help.js";
import { invitation } from "./invitation.js";
import { nameForm } from "./names.js";
import { editOptions } from "./options.js";
import { nameList, player } from "./words.js";

const BOTS = { rookie: "slow, and misses plays", regular: "a fair match for most", expert: "quick, and plans ahead" };
const MOST_NAMED = 4;

export const RACE_BOTS = [...levels.map((level) => ({ type: "add_bot", level })), { type: "start" }];

/** The results have no list of who is ready, as the lobby has. */
function readiness(racers, member) {
  const people = racers.filter(({ bot, connected }) => !bot && connected);
  const named = people.filter(({ ready }) => ready !== member.ready).map(({ name }) => name);
  return named.length > 0 && [member.ready ? "Waiting for " : "Ready for a rematch: ", nameList(named.slice(0, MOST_NAMED), named.length)];
}

export class Actions {
  #room;
  #joining;
  #people = h("div.people");

  constructor(room) {
    this.#room = room;
    const watch = button("Just watch", () => room.justWatch(true));
    this.#joining = h("div.joining", { "data-key": "joining" }, nameForm("Race", (identity) => room.join(identity), watch));
  }

  draw() {
    const { stage, member, unwatchable } = this.#room, { lobby } = stage;
    if (lobby && this.#people.isConnected) fill(this.#people, this.#everybody(lobby));
    this.#joining.querySelector("[type=button]").hidden = Boolean(unwatchable);
    if (unwatchable && !lobby) return [h("h2", "Join this race"), h("p.dim", unwatchable), this.#joining];
    if (!lobby || stage.seat) return [];
    return member ? this.#ofMember(lobby, member) : this.#ofWatcher(lobby);
  }

  #command(label, message, kind) {
    return button(label, () => this.#room.send(message), kind);
  }

  #ofWatcher({ kind, phase, host, title }) {
    if (kind === "daily") return [];
    const room = this.#room, late = phase === "running";
    if (!room.stage.guest.undecided) return h("div.buttons", button(late ? "Join the next race" : "Join the race", () => room.justWatch(false)));
    return [
      h("h2", host ? ["Race ", h("bdi", host), ` at ${title}`] : `Race at ${title}`),
      h("p.dim", late ? "This race has started. Type a name to be in the next one." : "Everybody gets the same deal. Type a name and play right here."),
      this.#joining,
    ];
  }

  #ofMember(lobby, member) {
    const { phase, kind, settings, racers, host, due, starting } = lobby, room = this.#room;
    const hosting = host === member.name, waiting = (phase === "lobby" || phase === "results") && kind !== "daily";
    const alone = racers.filter(({ bot }) => !bot).length === 1;
    const midMatch = phase === "results" && due !== null;
    const out = midMatch && lobby.table.some((tally) => tally.player.name === member.name && tally.out);
    const again = midMatch ? "Next round" : "Rematch", first = phase === "lobby";
    const starts = hosting || (kind === "quick" && alone && racers.length > 1);
    const readies = waiting && !out && !(starts && alone) && !(kind === "quick" && first);
    const teams = settings.teams > 1 && waiting && !midMatch ? settings.teams : 0;
    return [
      out && h("p.dim", "You are out of the knockout. Stay to watch the rest."),
      phase === "running" && !room.raced && h("p.dim", "A race is under way. You have a place for when it is over."),
      phase === "results" && !midMatch && !alone && h("p.dim.readiness", readiness(racers, member)),
      h("div.buttons",
        readies && (member.ready
          ? this.#command("Not ready", { type: "ready", ready: false })
          : this.#command(first ? "I’m ready" : again, { type: "ready" }, "primary")),
        waiting && starts && !starting && this.#command(first ? "Start" : alone ? again : "Start now", { type: "start" }, alone && "primary"),
        waiting && hosting && lobby.proof === "slow" && this.#command("Start unproven", { type: "start", unproven: true }),
        kind === "quick" && first && racers.length === 1 && button("Race bots instead", () => room.send(...RACE_BOTS)),
        Array.from({ length: teams }, (_, n) => n + 1).map((team) =>
          team !== member.team && this.#command(`Join team ${team}`, { type: "pick_team", team })),
        phase === "results" && this.#afterRace(lobby)),
      h("div.buttons.tools",
        hosting && waiting && !midMatch && [
          button("Options", () => editOptions(room.stage.lobby.settings, (chosen) => room.configure(chosen))),
          button("Add a bot", () => this.#addBot()),
        ],
        hosting && button(lobby.uninvited ? `People (${lobby.uninvited} to let in)` : "People", () => this.#showPeople()),
        phase !== "lobby" && kind !== "daily" && button("Invite", () => dialog("Invite", invitation(room.stage.lobby, room.welcome.ssh))),
        button("How to play", () => showHelp(room.stage.lobby.game)),
        button("Leave", () => room.leave())),
    ];
  }

  #afterRace({ attempt, challenge, game, settings }) {
    const room = this.#room, daily = `/?${new URLSearchParams({ game, by: "daily" })}#tables`;
    if (attempt === "daily") return h("a.button", { href: daily }, "Today’s table");
    if (attempt === "challenge") return h("a.button", { href: `/${challenge}` }, "The challenge’s table");
    return room.raced && !settings.coop && room.welcome.opens_rooms && button("Challenge a friend", () => this.#challenge());
  }

  async #challenge() {
    const { server, stage, welcome } = this.#room;
    try {
      const { code } = await server.ask({ type: "challenge", id: stage.race.info.id }, "challenged");
      dialog("Challenge a friend",
        h("p.dim", "Whoever has this link gets one try at the same deal, against your run."), invitation({ code }, welcome.ssh));
    } catch ({ text }) {
      stage.warn(text);
    }
  }

  #addBot() {
    dialog("Add a bot", levels.map((level) =>
      closingButton([h("b", level), h("span.dim", ` ${BOTS[level] ?? ""}`)], () => this.#room.send({ type: "add_bot", level }))));
  }

  #showPeople() {
    dialog("People", this.#people);
    this.#room.stage.changed();
  }

  #everybody({ racers, watchers, watching, viewers, viewing, uninvited, by_invitation, host }) {
    const row = (person, watches) =>
      h("div.person", { "data-key": person.name },
        h("span.name", player(person), watches && tag("watching")),
        watches && by_invitation && (viewers.includes(person.name)
          ? this.#command("Turn out", { type: "turn_out", name: person.name })
          : this.#command("Let in", { type: "let_in", name: person.name })),
        this.#command("Remove", { type: "kick", name: person.name }));
    const others = racers.filter(({ name }) => name !== host && !watchers.includes(name));
    return [
      others.map((racer) => row(racer, false)),
      [...new Set(watchers)].map((name) => row({ name }, true)),
      watching > watchers.length && h("p.dim", `and ${watching - watchers.length} more watching`),
      !others.length && !watching && h("p.dim", "Nobody else is here yet."),
      by_invitation && watching > 0 && [
        h("p.dim.small", "Somebody who is let in sees the boards live, and the race then sets no records."),
        h("div.buttons",
          uninvited > 0 && this.#command("Let everybody in", { type: "let_in" }),
          viewing > 0 && this.#command("Turn everybody out", { type: "turn_out" })),
      ],
    ];
  }
}
