"""The hosts' list of everybody in the room, with one key for each thing to be done about them."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from solrace import protocol as p
from solrace_client.text.rows import BAD, BOLD, DIM, KEY, Row, button, clip, grid, hints
from solrace_client.tui.room.hosting import (
    ENTRY_RULES,
    change_date,
    close_room,
    void_round,
    voidable,
)
from solrace_client.tui.room.state import Room, RoomScreen
from solrace_client.tui.screens.dialogs import choose, confirm
from solrace_client.tui.widgets.lists import choices, moved

PEOPLE = "c-k"
"""Works on every screen of a room. Where `k` is free, that does too."""


def people_hint(room: Room) -> list[tuple[str, str]]:
    has_others = not room.solo or len(room.lobby.racers) > 1
    return [("k", "people")] if room.may(p.Kick) and has_others else []


def approval_notice(room: Room) -> Row:
    count = sum(person.status == "waiting" for person in room.lobby.people)
    if not (count and room.may(p.Approve)):
        return []
    return button(PEOPLE, [(KEY, f"{count} to approve: Ctrl-K  ")])


class _Control(NamedTuple):
    key: str
    label: str
    kind: type[p.Message]
    """The command whose right it needs."""
    run: Callable[[], Awaitable[None]]


class PeopleScreen(RoomScreen):
    def __init__(self, room: Room) -> None:
        """It opens on whoever most likely needs the host: one who waits, or else spoke last."""
        super().__init__(room)
        others = {person.name: person for person in self._people if not self._is_me(person)}
        waiting = (name for name, person in others.items() if person.status == "waiting")
        speakers = (chat.name for chat in reversed(self.session.chat) if chat.name in others)
        self._name, self._at = next(iter([*waiting, *speakers, *others]), ""), 0

    @property
    def _people(self) -> list[p.Attendee]:
        """An older server sends no list."""
        lobby = self.room.lobby
        return lobby.people or [p.Attendee(each.name, each.bot, "racing") for each in lobby.racers]

    def _is_me(self, person: p.Attendee) -> bool:
        return person.name == self.session.name

    def _chosen(self) -> p.Attendee | None:
        """The cursor stays on its person while others come and go."""
        people = self._people
        nearest = min(self._at, len(people) - 1)
        self._at = next((n for n, e in enumerate(people) if e.name == self._name), nearest)
        self._name = people[self._at].name if people else ""
        return people[self._at] if people else None

    # What shows.

    def heading(self) -> tuple[str, Row]:
        lobby, due = self.room.lobby, self.room.due
        state = "a race is running" if lobby.phase == "running" else ""
        if due is not None:
            state = f"starting in {int(due) + 1}"
        return f"People · {lobby.code}", [(KEY, state)]

    def body(self, width: int, height: int) -> list[Row]:
        self._chosen()
        lobby, said = self.room.lobby, {chat.name: chat.text for chat in self.session.chat}
        notes = [f"{ENTRY_RULES[lobby.entry]}.", self.room.hold_in_words]
        head, *rows = grid(["name", "", "", ""], (self._row(e, said) for e in self._people))
        top: list[Row] = [[(DIM, f" {' '.join(notes)}")], head]
        return top + choices(rows, self._at, width, height - len(top) - 1)

    def _row(self, person: p.Attendee, said: dict[str, str]) -> list[str | Row]:
        lobby, label = self.room.lobby, p.Player(person.name, person.bot).label
        tags = {
            "owner": person.name == lobby.owner,
            "co-host": person.name in lobby.cohosts,
            "away": any(e.name == person.name and not e.connected for e in lobby.racers),
            "muted": person.muted,
            "sees boards": label in lobby.viewers,
        }
        note = (DIM, clip(said.get(person.name, ""), 60))
        if person.same_address_as:
            note = BAD, f"same address as {person.same_address_as}"
        style = {"waiting": KEY, "removed": BAD, "absent": DIM}.get(person.status, "")
        return [
            [(BOLD if self._is_me(person) else "", label)],
            [(style, person.status)],
            ", ".join(tag for tag, applies in tags.items() if applies),
            [note],
        ]

    def footer(self, width: int) -> list[Row]:
        """The person's keys are over the room's, which stay where they are."""
        own, rooms = self._controls()
        first = hints([("↑↓", "choose"), *((each.key, each.label) for each in own)], width)
        return first + hints([*((each.key, each.label) for each in rooms), *self.keys()], width)

    # What it does.

    def _controls(self) -> tuple[list[_Control], list[_Control]]:
        person, may = self._chosen(), self.room.may
        own = self._for_person(person) if person else []
        return [e for e in own if may(e.kind)], [e for e in self._for_room() if may(e.kind)]

    def _sending(self, key: str, label: str, command: p.Command, question: str = "") -> _Control:
        async def run() -> None:
            if not question or await confirm(self.app, label.capitalize(), question):
                self.session.send(command)

        return _Control(key, label, type(command), run)

    def _for_person(self, person: p.Attendee) -> list[_Control]:
        lobby, name, status, sending = self.room.lobby, person.name, person.status, self._sending
        if status == "waiting":
            return [
                sending("enter", "approve", p.Approve(name)),
                sending("x", "refuse", p.Kick(name)),
            ]
        if status == "removed":
            return [sending("u", "undo removal", p.Readmit(name))]
        controls, here = [], status != "absent"
        is_host = name == lobby.owner or name in lobby.cohosts
        other = name != lobby.owner and not self._is_me(person)
        if other and here and (not is_host or self.room.may(p.Appoint)):
            controls.append(sending("x", "remove", p.Kick(name), self._cost_of_removing(name)))
        if other and not is_host:
            controls.append(
                sending("m", "unmute" if person.muted else "mute", p.Mute(name, not person.muted))
            )
        if status in ("racing", "absent") and not (person.bot or self._is_me(person)):
            controls.append(sending("w", "wait for", p.HoldRound(name=name)))
        if status in ("watching", "organising") and lobby.by_invitation:
            shown = p.Player(name, person.bot).label in lobby.viewers
            command = p.TurnOut(name) if shown else p.LetIn(name)
            controls.append(sending("b", "hide boards" if shown else "show boards", command))
        if other and is_host:
            controls.append(sending("c", "not co-host", p.Appoint(name, cohost=False)))
        if other and here and not (person.bot or person.guest):
            if not is_host:
                controls.append(sending("c", "co-host", p.Appoint(name)))
            question = f"Make {name} the room's owner? You become a co-host, and cannot undo it."
            controls.append(sending("o", "hand over", p.HandOver(name), question))
        return controls

    def _cost_of_removing(self, name: str) -> str:
        """A question, if undoing the removal would not give them their game back."""
        race = self.session.race
        playing = (each for each in race.standings if each.outcome == "playing") if race else ()
        if not any(player.name == name for each in playing for player in each.players):
            return ""
        if self.room.lobby.rated:
            return f"Remove {name}? The race is rated, so they are muted now and go after it."
        return f"Remove {name}? Their game ends here."

    def _for_room(self) -> list[_Control]:
        room, lobby, sending = self.room, self.room.lobby, self._sending
        controls = [_Control("e", "entry", p.SetEntry, self._set_entry)]
        if any(e.status == "waiting" and not e.same_address_as for e in lobby.people):
            controls.append(sending("a", "approve all", p.Approve()))
        controls.append(
            sending("h", "go on" if lobby.on_hold else "hold", p.HoldRound(not lobby.on_hold))
        )
        if voidable(lobby):
            controls.append(_Control("v", "void", p.VoidRound, partial(void_round, room)))
        label = "race" if room.organising else "stop racing"
        controls.append(sending("r", label, p.Organise(racing=room.organising)))
        if lobby.fixture:
            controls.append(
                _Control("d", "date", p.Reschedule, partial(change_date, room, lobby.fixture))
            )
        elif lobby.phase != "running":
            controls.append(_Control("z", "close room", p.CloseRoom, partial(close_room, room)))
        return controls

    async def _set_entry(self) -> None:
        table = grid(["entry", ""], ENTRY_RULES.items())
        if (n := await choose(self.app, "Who may enter", table, "use")) is not None:
            self.session.send(p.SetEntry([*ENTRY_RULES][n]))

    async def key(self, key: str) -> None:
        own, rooms = self._controls()
        self.done = key in ("escape", "q", "k", PEOPLE)
        if control := next((each for each in own + rooms if each.key == key), None):
            await control.run()
        elif people := self._people:
            self._name = people[moved(self._at, key, len(people))].name
