"""Being in a room: shows the screen for each phase, with chat and questions on top."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from solrace import protocol as p
from solrace.games import rules_for
from solrace_client.session import Unreachable
from solrace_client.session.requests import finish_race
from solrace_client.text.rows import BAD, CHOSEN, DIM, KEY, Row, button, fit, measure
from solrace_client.tui.app import Abandoned, App, Quit, Screen
from solrace_client.tui.flow.challenges import send_challenge
from solrace_client.tui.flow.connect import Connected
from solrace_client.tui.keyboard import Mouse
from solrace_client.tui.plan import Plan, StartPractice
from solrace_client.tui.room.countdown import Countdown
from solrace_client.tui.room.finish import FinishScreen
from solrace_client.tui.room.invitations import LET_IN, TURN_OUT, turn_out, waiting_notice
from solrace_client.tui.room.lobby import LobbyScreen
from solrace_client.tui.room.people import PEOPLE, PeopleScreen, approval_notice, people_hint
from solrace_client.tui.room.practice import NEW_DEAL, RESTART, PracticeScreen
from solrace_client.tui.room.race import RaceScreen
from solrace_client.tui.room.results import ResultsScreen
from solrace_client.tui.room.state import Room, RoomScreen
from solrace_client.tui.room.watch import BOTS_FINISHING, WatchScreen
from solrace_client.tui.screens.dialogs import Help
from solrace_client.tui.widgets.editor import Editor

_IGNORE_KEYS_SECONDS = 0.5
"""Seconds after a game's end in which keys were still meant for its cards."""
TYPE_AHEAD_SECONDS = 1
"""For so long, keys that follow a restart are kept for the new table."""


def room_for(app: App, server: Connected, lobby: p.Lobby) -> Room:
    challenge = partial(send_challenge, app, server)
    return Room(app, server.session, lobby, server.public_url, challenge, server.serving)


class RoomFlow(Screen):
    def __init__(self, room: Room) -> None:
        self._room, self._session, self._app = room, room.session, room.app
        self._phase: tuple[Callable[[Room], RoomScreen], object] | None = None
        self._screen = RoomScreen(room)
        self._finish: FinishScreen | None = None
        """Shown over the phase's screen, for a moment after a game that was played to its end."""
        self._draft = Editor()
        self._chatting = self._to_team = self._quitting = self._asked_to_quit = False
        self._ignore_keys_until = 0.0
        self._left = ""
        self._next: Plan | None = None

    async def run(self) -> None:
        """Until the player leaves or quits, or the room or the server sends them away.

        Raises `StartPractice` if they left for that.
        """
        session = self._session
        session.listeners.append(self._on_message)
        self._follow_phase()
        try:
            with self._app.only_while(lambda: bool(session.lobby) and not session.ended):
                while not await self._show():
                    pass
            if not (self.done or self._room.closing):
                raise Unreachable(session.ended or self._left, final=True)
            await self._let_bots_finish()
        finally:
            session.listeners.remove(self._on_message)
        await session.leave()
        if self._quitting:
            raise Quit
        if self._next:
            raise StartPractice(self._next)

    async def _let_bots_finish(self) -> None:
        """A server that stops with us must first store the bots' real results."""
        room, session, race = self._room, self._session, self._session.race
        if race and not race.results and room.alone and (room.solo or room.serving):
            with suppress(Abandoned):
                await self._app.wait(BOTS_FINISHING, finish_race(session))

    async def _show(self) -> bool:
        try:
            await self._app.show(self)
        except StartPractice as wanted:
            self._leave_for(wanted.plan)
            return self.done
        except Quit:
            if self._asked_to_quit and self._room.question:
                self._go(quitting=True)
            else:
                self._ask_to_go(quitting=True)
                return False
        return True

    def _leave_for(self, plan: Plan) -> None:
        def go() -> None:
            self.done, self._next = True, plan

        lobby = self._room.lobby
        if lobby.attempt or (self._room.solo and lobby.due is None):
            go()
        else:
            self._room.question = "Leave this room to practise?", go

    async def _restart(self, fresh: bool) -> None:
        """Only the results tell a secret deal's seed, so a game under way is given up first."""
        session = self._session
        if isinstance(self._screen, RaceScreen):
            session.send(p.GiveUp())
        over = session.until(lambda: not session.race or session.race.results)
        await self._app.wait("Ending this game", over, quiet=TYPE_AHEAD_SECONDS)
        if session.race and session.race.results:
            self._leave_for(self._room.practice_on(None if fresh else session.race.results.opened))

    # Which screen.

    def _on_message(self, message: p.ServerMessage | None) -> None:
        if isinstance(message, p.Update) and not (message.rows or message.reveals):
            return  # It only acknowledges a move that is on the screen already.
        if isinstance(message, p.Lobby):
            if (
                len(message.voided) > len(self._room.lobby.voided)
                and message.rated
                and self._is_racing
            ):
                self._app.tell("The host has voided this round. It still counts for ratings.")
            self._room.follow(message)
        elif isinstance(message, p.Problem):
            self._app.tell(message.text)
            self._room.closing = False
        elif isinstance(message, p.Left):
            self._left = message.why
        self._screen.on_message(message)
        self._follow_phase()
        self._app.wake()

    def _follow_phase(self) -> None:
        phase = self._find_phase()
        if phase == self._phase:
            return
        if isinstance(self._screen, RaceScreen):
            self._app.tell("")  # Any notice was about the game that has ended.
            self._ignore_keys_until = time.monotonic() + _IGNORE_KEYS_SECONDS
            if hand := self._session.hand:
                self._finish = FinishScreen(self._room, hand)
        if not self._asked_to_quit:
            self._room.question = None
        self._phase, self._screen = phase, phase[0](self._room)
        if isinstance(self._screen, (Countdown, RaceScreen)):
            self._chatting = False  # The draft is kept, but the keys must reach the cards.
            self._finish = None
        self.takes_mouse = self._screen.takes_mouse

    def _find_phase(self) -> tuple[Callable[[Room], RoomScreen], object]:
        race, hand = self._session.race, self._session.hand
        if not race:
            return Countdown if self._room.lobby.phase == "countdown" else LobbyScreen, None
        if race.results or self._room.lobby.phase == "results":
            return ResultsScreen, race.info.hash
        if hand and race.standings[hand.board].outcome == "playing":
            return PracticeScreen if self._room.practising else RaceScreen, hand
        return WatchScreen, race.info.hash

    # What shows.

    @property
    def typing(self) -> bool:
        return self._chatting

    @property
    def _front(self) -> RoomScreen:
        finish = self._finish
        return finish if finish and time.monotonic() < finish.ends else self._screen

    @property
    def _ignoring_keys_for(self) -> float:
        """A key that was meant to skip the flourish must not reach the results either."""
        now, until = time.monotonic(), self._ignore_keys_until
        if self._finish and now >= self._finish.ends:
            until = max(until, self._finish.ends + _IGNORE_KEYS_SECONDS)
        return max(0.0, until - now)

    def heading(self) -> tuple[str, Row]:
        title, status = self._front.heading()
        if not self._session.connected:
            return title, [(BAD, "reconnecting…  "), *status]
        return title, [*(approval_notice(self._room) or waiting_notice(self._room)), *status]

    def body(self, width: int, height: int) -> list[Row]:
        return self._front.body(width, height)

    def footer(self, width: int) -> list[Row]:
        rows = self._front.footer(width)
        above: list[Row] = [[]] * (len(rows) - 1)
        if self._room.question:
            answers = button("y", [("bold", " y yes ")]) + button("n", [("bold", " n no ")])
            return [*above, fit([("", f" {self._room.question[0]} "), *answers], width, CHOSEN)]
        if self._chatting:
            start: Row = [(KEY, " To your team: " if self._to_team else " Say: ")]
            end: Row = [(DIM, " Tab all/team " if self._in_team else "")]
            return [*above, start + self._draft.row(width - measure(start + end)) + end]
        return [*above, []] if self._ignoring_keys_for else rows

    def changes_in(self) -> float | None:
        return min(filter(None, (self._ignoring_keys_for, self._front.changes_in())), default=None)

    # Keys.

    @property
    def _in_team(self) -> bool:
        return bool(self._room.me and self._room.me.team)

    async def key(self, key: str) -> None:
        room, phase = self._room, self._phase
        if room.question:
            (_, action), room.question, self._asked_to_quit = room.question, None, False
            if key.lower() == "y":
                action()
        elif key == LET_IN and room.invites:
            self._session.send(p.LetIn())
        elif key == PEOPLE and people_hint(room):
            await self._show_people()
        elif self._chatting:
            self._chat_key(key)
        elif key in (RESTART, NEW_DEAL) and room.practising:
            await self._restart(fresh=key == NEW_DEAL)
        elif self._ignoring_keys_for:
            pass
        elif isinstance(self._front, FinishScreen):
            self._front.ends = time.monotonic()
        elif key == "k" and people_hint(room) and not self._is_racing:
            await self._show_people()
        else:
            with self._app.only_while(lambda: self._phase == phase):
                await self._screen_key(key)

    @property
    def _is_racing(self) -> bool:
        return bool(self._room.me) and isinstance(self._screen, RaceScreen | Countdown)

    async def _show_people(self) -> None:
        """It stays open from phase to phase, unless our own race is starting."""
        phase = self._phase
        with self._app.only_while(lambda: self._phase == phase or not self._is_racing):
            await self._app.show(PeopleScreen(self._room))

    async def _screen_key(self, key: str) -> None:
        race = self._session.race
        if key == TURN_OUT and self._room.invites:
            await turn_out(self._room, racing=isinstance(self._screen, RaceScreen | Countdown))
        elif self._screen.claims(key) or key not in ("/", "?", "q", "escape"):
            await self._screen.key(key)
        elif key == "/" and self._room.lobby.muted:
            self._app.tell("The host has muted you")
        elif key == "/":
            self._chatting = True
        elif key == "?":
            await self._app.show(
                Help(self._app, race.rules if race else rules_for(self._room.lobby.game))
            )
        elif self._room.organising or (
            self._room.me and not (self._room.lobby.attempt and race and race.results)
        ):
            self._ask_to_go(quitting=False)
        else:
            self._go(quitting=False)

    def mouse(self, mouse: Mouse) -> None:
        if not self._room.question:
            self._front.mouse(mouse)

    def _chat_key(self, key: str) -> None:
        self._draft.key(key)
        if key == "tab":
            self._to_team = self._in_team and not self._to_team
        elif key in ("enter", "escape"):
            if key == "enter" and self._draft.text.strip():
                self._session.send(p.Say(self._draft.text, self._to_team and self._in_team))
            self._draft, self._chatting = Editor(), False

    def _ask_to_go(self, quitting: bool) -> None:
        cost = ""
        if self._room.serving:
            cost = " The server runs here, so the room closes for everyone."
        elif isinstance(self._screen, RaceScreen) and self._room.shares_board:
            cost = " Your teammates can play on."
        elif isinstance(self._screen, RaceScreen):
            cost = " It counts as a loss." if self._room.lobby.rated else " Your game ends here."
        elif self._room.until_fixture is not None:
            cost = " The fixture stays open, and its link goes on working."
        self._room.question = (
            f"{'Quit' if quitting else 'Leave'}?{cost}",
            partial(self._go, quitting),
        )
        self._asked_to_quit, self._chatting = quitting, False

    def _go(self, quitting: bool) -> None:
        self.done, self._quitting = True, quitting
