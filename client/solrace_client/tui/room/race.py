"""The race itself: the player's own table, with the standings beside it."""

from functools import cache, partial

from solrace import protocol as p
from solrace.words import clock, counted, listed
from solrace_client.session import RaceView
from solrace_client.table import Controls, Marks, Picture, has_full_cards, key_hint
from solrace_client.text.rows import BAD, BOLD, DIM, KEY, Row, beside, block, middle, wrap
from solrace_client.tui.keyboard import Mouse
from solrace_client.tui.room.state import Room, RoomScreen
from solrace_client.tui.screens.dialogs import Help
from solrace_client.tui.widgets.boards import picture, rows_of
from solrace_client.tui.widgets.standings import live_split, sidebar, sidebar_width

_HURRY = 30_000
_SIDEBAR_GIVES = 2


def race_clock(race: RaceView) -> Row:
    """The time so far, and the time left once that is short."""
    now, ends = race.ms, race.clock.ends
    if race.clock.held:
        return [(BAD, "held · "), (BOLD, clock(now))]
    if ends is None:
        return [(BOLD, clock(now))]
    if ends - now <= _HURRY or any(each.outcome == "won" for each in race.standings):
        return [(BOLD, clock(now)), (BAD, f" · {clock(ends - now // 1000 * 1000)} left")]
    return [(BOLD, clock(now)), (DIM, f"/{clock(ends)}")]


def hold_notice(race: RaceView) -> str:
    if not race.clock.held:
        return ""
    if (seconds := race.resumes_in) is None:
        return "The clock is held after an outage: waiting for the racers to come back…"
    return f"The clock runs again in {int(seconds) + 1}…"


def next_tick(race: RaceView) -> float | None:
    if seconds := race.resumes_in:
        return seconds % 1 + 0.001
    return None if race.clock.stopped else (1001 - race.ms % 1000) / 1000


class Running(RoomScreen):
    """A screen that shows a race."""

    def __init__(self, room: Room) -> None:
        super().__init__(room)
        assert room.session.race
        self._race = room.session.race

    @property
    def race(self) -> RaceView:
        """A reconnection brings a new view of the same race."""
        return self.session.race or self._race

    def sidebar_width(self, width: int, height: int) -> int:
        """A little less than usual, where only that keeps thirteen columns from small cards."""
        rules, usual = self.race.rules, sidebar_width(width)
        widths = usual, usual - _SIDEBAR_GIVES
        return next((w for w in widths if has_full_cards(rules, width - w, height)), usual)

    def on_message(self, message: p.ServerMessage | None) -> None:
        if isinstance(message, p.Results):
            self.app.tell("")  # Such as why the results were late.

    def changes_in(self) -> float | None:
        return min(filter(None, (next_tick(self.race), self.race.next_ghost_step)), default=None)


class RaceScreen(Running):
    def __init__(self, room: Room) -> None:
        super().__init__(room)
        assert room.session.hand
        self._hand = hand = room.session.hand
        self._controls = Controls(
            hand,
            auto_home=self.app.looks.auto_home,
            one_key=self.app.looks.one_key,
            by_moves=self.race.info.score == "moves",
            known=lambda: hand.known,
        )
        self._picture: Picture | None = None
        looks = self.app.looks
        self._key_hint = cache(
            partial(key_hint, hand.rules, keycaps=looks.keycaps, one_key=looks.one_key)
        )

    @property
    def _can_pause(self) -> bool:
        return self.room.alone and self.race.clock.ends is None and not self.race.clock.held

    @property
    def _paused(self) -> bool:
        return self.race.clock.stopped and not self.race.clock.held

    @property
    def _marks(self) -> Marks:
        return self._controls.marks

    def on_message(self, message: p.ServerMessage | None) -> None:
        if isinstance(message, p.Refused):
            self._controls.drop(message.why)
        elif not self._hand.closed:
            self._controls.resume()
        elif self._paused and isinstance(message, p.Clock):  # A hold keeps what was typed ahead.
            self._controls.drop()

    def heading(self) -> tuple[str, Row]:
        own, info = self.race.standings[self._hand.board], self.race.info
        score = (
            counted(own.points, "point")
            if info.score == "points"
            else f"{own.progress}/{info.goal}"
        )
        figures = f"{score} · {counted(own.moves, 'move')} · "
        split = live_split(self.race, self._hand.board)
        return self.room.title, [*split, ("", figures), *race_clock(self.race)]

    def body(self, width: int, height: int) -> list[Row]:
        hand, looks, side = self._hand, self.app.looks, self.sidebar_width(width, height)
        size, self._picture = (width - side, height), None
        if self._paused:
            table = middle([[(BOLD, "Paused")]], *size, looks.table.felt)
        else:
            rules, now = hand.rules, hand.position
            self._picture = picture(looks, rules, now.piles, rules.captions(now), size, self._marks)
            table = rows_of(self._picture)
        return beside(table, self._sidebar(side, height))

    def _sidebar(self, width: int, height: int) -> list[Row]:
        board, chat = self._hand.board, self.session.chat
        note = [[("", " "), *row] for row in self._who_gave_up(width - 1)]
        above = sidebar(self.race, self.room.lobby, board, (width, height - len(note)), chat)
        return above + block(note, width, len(note))

    def _who_gave_up(self, width: int) -> list[Row]:
        """A shared board plays on without them, so the standings do not show it."""
        names = [racer.name for racer in self.room.people_at_board if racer.gave_up]
        if not names:
            return []
        who = listed(names) if len(names) <= 2 else counted(len(names), "player")
        return wrap(f"{who} gave up; the board plays on", width, BAD)

    def footer(self, width: int) -> list[Row]:
        if held := hold_notice(self.race):
            return [[(KEY, f" {held}")]]
        if self._paused:
            return [[(KEY, " Ctrl-P"), (DIM, " carry on")]]
        if self._hand.status == "lost" and self._hand.can_undo:
            return [[(BAD, " No move is left: undo with Backspace, or give up with Ctrl-G")]]
        if message := self._controls.message:
            return [[(BAD, f" {message}")]]
        return self._key_row(width)

    def _key_row(self, width: int) -> list[Row]:
        hint = self._key_hint(width - 2)
        extras = ["Ctrl-P pause", "Ctrl-G give up"] if self._can_pause else ["Ctrl-G give up"]
        for extra in extras:
            if len(hint) + len(extra) + 5 <= width:
                hint += f" · {extra}"
        return [[(DIM, f" {hint}")]]

    def changes_in(self) -> float | None:
        return min(filter(None, (self._controls.locked_for, super().changes_in())), default=None)

    def claims(self, key: str) -> bool:
        return key != "/" or key in self.app.looks.keymap

    async def key(self, key: str) -> None:
        key = self.app.looks.keymap.get(key, key)
        if key == "c-g":
            self.room.question = "Give up this game?", self._give_up
        elif key == "c-p" and self._can_pause:
            self.session.send(p.Pause(not self.race.clock.stopped))
        elif key == "c-p":
            self.app.tell("Only a race with no time limit and no other person can pause")
        elif key == "?":
            await self._help()
        elif not self._hand.closed and not self._controls.key(key) and len(key) == 1:
            self.app.tell(f"No key {key} in this game · ? help · Ctrl-G give up · Ctrl-C quit")

    def _give_up(self) -> None:
        self.session.send(p.GiveUp())
        if self.room.shares_board:
            self.app.tell("You have given up; the board plays on until your teammates do too.")

    async def _help(self) -> None:
        """Reading the rules costs no time where nobody else would have to wait."""
        pausing = self._can_pause and not self.race.clock.stopped
        if pausing:
            self.session.send(p.Pause())
        await self.app.show(Help(self.app, self._hand.rules))
        if pausing:
            self.session.send(p.Pause(False))

    def mouse(self, mouse: Mouse) -> None:
        if self._picture and not self._hand.closed:
            self._controls.mouse(mouse.action, self._picture.spot_at(mouse.x, mouse.y))
