// What a host can do about the people and the rounds, in any phase. The lobby's `rights` say what to offer.

import { button, closingButton, confirm, dialog, fill, h, tag } from "./dom.js";
import { editFixture } from "./fixtures.js";
import { isMatch } from "./panels.js";
import { ENTRY_RULES, player } from "./words.js";

const GROUPS = {
  waiting: "Waiting for approval", racing: "Racing", organising: "Organising", watching: "Watching", absent: "Not here", removed: "Removed",
};
const MOST_ASKING = 3;

const waiting = ({ people }) => people.filter(({ status }) => status === "waiting");

const roleOf = ({ owner, cohosts }, { name, bot }) => !bot && (name === owner ? "owner" : cohosts.includes(name) && "co-host");

const neighbour = ({ same_address_as: name }) =>
  name && h("div.warning.small", "Same address as ", h("bdi", name), ", who was removed");

/** A round that is running is the only one that can be voided, and in a knockout only the last can. */
function voidable(lobby, race) {
  if (!isMatch(lobby) && !lobby.settings.season) return [];
  if (lobby.phase === "running") return lobby.voided.includes(race?.info.id) ? [] : [lobby.round];
  return lobby.settings.knockout ? lobby.counted.slice(-1) : lobby.counted;
}

export class Hosting {
  #room;
  #panel = h("div.hosting");

  constructor(room) {
    this.#room = room;
  }

  get #lobby() {
    return this.#room.stage.lobby;
  }

  may(type) {
    return Boolean(this.#lobby?.rights.includes(type));
  }

  /** For the button that opens the panel; nothing for somebody who is no host. */
  get label() {
    if (!this.may("kick")) return "";
    const lobby = this.#lobby, { length } = waiting(lobby);
    if (length) return `Host (${length} waiting)`;
    return lobby.uninvited && this.may("let_in") ? `Host (${lobby.uninvited} without boards)` : "Host";
  }

  show() {
    dialog("Host", this.#panel).classList.add("tall");
    this.draw();
  }

  draw() {
    if (!this.#panel.isConnected) return;
    if (!this.label) return this.#panel.closest("dialog").close();
    fill(this.#panel, this.#rounds(), this.#entry(), Object.keys(GROUPS).map((status) => this.#group(status)), this.#boards(), this.#rest());
  }

  /** The first few who wait, to be approved without opening the panel. */
  asking() {
    return this.may("approve") && waiting(this.#lobby).slice(0, MOST_ASKING).map((person) =>
      h("div.person.asking", { "data-key": person.name },
        h("div.name", h("div", player(person), h("span.dim", " asks to come in")), neighbour(person)),
        this.#command("Approve", { type: "approve", name: person.name }, "primary")));
  }

  holdButton() {
    return this.#lobby.on_hold
      ? this.#command("End the hold", { type: "hold_round", held: false })
      : this.#command("Hold next round", { type: "hold_round" });
  }

  #command(label, message, kind) {
    return this.may(message.type) && button(label, () => this.#room.send(message), kind);
  }

  #rounds() {
    const rounds = this.may("void_round") ? voidable(this.#lobby, this.#room.stage.race) : [];
    return h("div.buttons", { "data-key": "rounds" }, this.holdButton(), rounds.length > 0 && button("Void a round…", () => this.#void()));
  }

  #void() {
    const lobby = this.#lobby, running = lobby.phase === "running";
    dialog("Void a round",
      h("p.dim", "It leaves the match’s table, and is played again on other cards. This cannot be undone. ",
        running && (lobby.rated ? "This race is rated, so it is played out first. " : "This race ends at once. "), lobby.rated && "Ratings stand."),
      voidable(lobby, this.#room.stage.race).map((round) =>
        closingButton(`Void round ${round}`, () => this.#room.send({ type: "void_round", round }), "danger")));
  }

  #entry() {
    const choice = ([entry, label]) =>
      Object.assign(this.#command(label, { type: "set_entry", entry }), { ariaPressed: entry === this.#lobby.entry });
    return this.may("set_entry") &&
      h("section", { "data-key": "entry" }, h("h3", "Entry for newcomers"), h("div.buttons.tools", Object.entries(ENTRY_RULES).map(choice)));
  }

  #group(status) {
    const lobby = this.#lobby, people = lobby.people.filter((person) => person.status === status);
    const row = (person) => {
      const role = roleOf(lobby, person), { name } = person;
      return h("div.person", { "data-key": name },
        h("button.who", { onclick: () => this.#person(name) },
          h("span.name", player(person), role && tag(role), person.muted && tag("muted", "bad"), lobby.viewers.includes(name) && tag("sees boards")),
          neighbour(person)),
        status === "waiting" && this.#command("Approve", { type: "approve", name }, "primary"),
        status === "removed" && this.#command("Undo removal", { type: "readmit", name }));
    };
    return people.length > 0 && h("section", { "data-key": status },
      h("h3", `${GROUPS[status]} (${status === "watching" ? Math.max(lobby.watching, people.length) : people.length})`),
      people.map(row),
      status === "waiting" && people.filter((person) => !person.same_address_as).length > 1 && this.#command("Approve all", { type: "approve" }));
  }

  /** The list moves as people come and go, so all that does harm is in a dialog with the person's name on it. */
  #person(name) {
    const lobby = this.#lobby, room = this.#room, person = lobby.people.find((each) => each.name === name);
    if (!person) return;
    const { status, guest, bot, muted } = person, role = roleOf(lobby, person);
    const other = name !== room.welcome.name, here = ["racing", "organising", "watching"].includes(status);
    const below = other && (!role || (role === "co-host" && this.may("appoint")));
    const eligible = other && here && !guest && !bot;
    const act = (label, type, more, kind) => this.may(type) && closingButton(label, () => room.send({ type, name, ...more }), kind);
    const handOver = () => confirm("Hand the room over?", [h("bdi", name), " becomes its owner, and you a co-host."], "Hand over",
      () => room.send({ type: "hand_over", name }));
    const actions = [
      status === "waiting" && act("Approve", "approve", {}, "primary"),
      status === "removed" && act("Undo removal", "readmit"),
      muted ? act("Unmute", "mute", { muted: false }) : here && !role && act("Mute", "mute"),
      other && !guest && !bot && ["racing", "absent"].includes(status) && act("Hold next round for them", "hold_round"),
      lobby.by_invitation && here && (other || status === "organising") && !bot &&
        (lobby.viewers.includes(name) ? act("Hide the boards", "turn_out") : act("Show the boards", "let_in")),
      role === "co-host" ? act("End co-hosting", "appoint", { cohost: false }) : eligible && !role && act("Make co-host", "appoint"),
      eligible && this.may("hand_over") && closingButton("Make owner…", handOver),
      below && (here || status === "waiting") && (bot || this.may("readmit")) && act(status === "waiting" ? "Refuse" : "Remove", "kick", {}, "danger"),
    ].filter(Boolean);
    dialog(name, neighbour(person), actions.length ? actions : h("p.dim", other ? "There is nothing that you can change." : "This is you."));
  }

  #boards() {
    const { by_invitation, uninvited, viewing } = this.#lobby;
    return by_invitation && this.may("let_in") && uninvited + viewing > 0 && h("section", { "data-key": "boards" },
      h("p.dim.small", "If a watcher sees the boards live, the race sets no records."),
      h("div.buttons",
        uninvited > 0 && this.#command("Show everybody the boards", { type: "let_in" }),
        viewing > 0 && this.#command("Hide them from everybody", { type: "turn_out" })));
  }

  #rest() {
    const room = this.#room, { fixture, phase } = this.#lobby;
    const close = () => confirm("Close the room?", "Everybody is put out. Results stay.", "Close it", () => room.send({ type: "close_room" }));
    return h("div.buttons", { "data-key": "rest" },
      room.member?.organising
        ? this.#command("Race too", { type: "organise", racing: true })
        : !room.stage.seat && this.#command("Organise without racing", { type: "organise" }),
      this.may("close_room") && (fixture
        ? button("Date…", () => editFixture(room))
        : phase !== "running" && button("Close the room…", close, "danger")));
  }
}
