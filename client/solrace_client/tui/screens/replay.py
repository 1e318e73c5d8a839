"""A finished race, played back on the watch screen."""

import time
from bisect import bisect_right
from collections.abc import Awaitable, Callable
from functools import partial

from solrace.analysis import MovePause, longest_pauses
from solrace.protocol import Clock, Done, GetReplay, Replay
from solrace.record import Record
from solrace.words import AIMS, clock, deal_title
from solrace_client.session import RaceView, Session
from solrace_client.session.requests import board_of, fetch_record
from solrace_client.text.rows import BOLD, DIM, KEY, Row, centre, hints, wrap
from solrace_client.tui.app import App, Screen
from solrace_client.tui.keyboard import Mouse
from solrace_client.tui.plan import StartPractice, practice_from
from solrace_client.tui.screens.past import ResultsPage, show_match
from solrace_client.tui.screens.review import Review, game_after
from solrace_client.tui.widgets.board_grid import BoardGrid
from solrace_client.tui.widgets.results import headline
from solrace_client.tui.widgets.standings import bar

_SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16, 32)
_SKIP = 10_000
_SHORTEST_FRAME = 1 / 30


class Playback:
    """A replay, at any point in its time."""

    def __init__(self, replay: Replay) -> None:
        self._replay, self._frames = replay, replay.frames
        self._times = [ms for ms, _ in replay.frames]
        self.length = max(self._times[-1:] + [each.ms for each in replay.results.standings])
        self._rewind()

    def seek(self, ms: int) -> None:
        ms = max(0, min(ms, self.length))
        self._go_to(bisect_right(self._times, ms), ms)

    def step(self, board: int, forward: bool) -> None:
        """To just after a board's next move, or just before its last."""
        ahead, behind = range(self._played, len(self._frames)), reversed(range(self._played))
        for n in ahead if forward else behind:
            ms, row = self._frames[n]
            if row.board == board:
                if forward:
                    self._go_to(n + 1, ms)
                else:
                    self._go_to(n, self._times[n - 1] if n else 0)
                return
        self.seek(self.length if forward else 0)

    @property
    def next_move(self) -> int:
        return self._times[self._played] if self._played < len(self._times) else self.length

    def _rewind(self) -> None:
        self.race, self._played, self.ms = RaceView(self._replay.race), 0, 0
        self.race.show(self._replay.boards)

    def _go_to(self, played: int, ms: int) -> None:
        if (played, ms) == (self._played, self.ms) and self.race.results:
            return
        if played < self._played or ms < self.ms:
            self._rewind()
        race, results = self.race, self._replay.results
        for at, row in self._frames[self._played : played]:
            race.set_clock(Clock(at, None, stopped=True))
            race.update([row])
        race.set_clock(Clock(ms, None, stopped=True))
        self._played, self.ms = played, ms
        for board, final in enumerate(results.standings):
            if final.ms <= ms and race.standings[board].moves == final.moves:
                race.done(Done(board, final.outcome, final.ms))
        if ms == self.length and played == len(self._frames):
            race.conclude(results)


class ReplayScreen(Screen):
    def __init__(
        self,
        app: App,
        replay: Replay,
        record: Callable[[], Awaitable[Record]],
        viewer: str,
        speed: int = 1,
    ) -> None:
        """Opens on the board that `viewer` played, if there is one."""
        self._app, self._replay, self._playback = app, replay, Playback(replay)
        self.next_id = ""
        """Another round of the match, if the player left for that."""
        self._record, self._own = record, board_of(viewer, replay.race.standings)
        self._boards = BoardGrid(app.looks, self._own)
        self._pause: MovePause | None = None
        """The long pause at which the replay stands."""
        self._speed = _SPEEDS.index(speed)
        self._playing, self._read = True, time.monotonic()
        self._timeline = (0, 1)
        """Its row and its length."""

    def _advance(self) -> None:
        playback, now = self._playback, time.monotonic()
        if self._playing:
            playback.seek(playback.ms + round(1000 * (now - self._read) * _SPEEDS[self._speed]))
            self._playing = playback.ms < playback.length
        self._read = now

    def _hold(self) -> int:
        """Stop, and stay with the board on show even if the lead changes."""
        board, self._playing = self._boards.focus(self._playback.race), False
        self._boards.key(self._playback.race, f"#{board}")
        return board

    def go_to_pause(self, after: MovePause | None = None) -> None:
        """To the start of the board's longest pause, or of the next longest."""
        board = self._hold()
        times = [ms for ms, row in self._replay.frames if row.board == board]
        if pauses := longest_pauses(times):
            self._pause = pauses[(pauses.index(after) + 1) % len(pauses) if after in pauses else 0]
            self._playback.seek(self._pause.began)
        else:
            self._app.tell("This game has no pause of a second or more.")

    async def _study(self, key: str) -> None:
        board = self._hold()
        record = await self._app.wait("Fetching the race", self._record())
        if key == "v":
            return await self._app.show(Review(self._app, record, board, board == self._own))
        made = record.boards[board].moves[: self._playback.race.standings[board].moves]
        raise StartPractice(practice_from(record, game_after(record, (each.move for each in made))))

    def heading(self) -> tuple[str, Row]:
        playback, race = self._playback, self._playback.race
        state = "playing" if self._playing else "the end" if race.results else "paused"
        status = [(DIM, f"{state} ×{_SPEEDS[self._speed]} · "), (BOLD, clock(playback.ms))]
        title = f"Replay · {deal_title(race.rules, race.info.difficulty)} · {AIMS[race.info.score]}"
        return title, [*status, (DIM, f"/{clock(playback.length)}")]

    def body(self, width: int, height: int) -> list[Row]:
        self._advance()
        playback, self._timeline = self._playback, (height - 1, width - 2)
        timeline = [("", " "), *bar(playback.ms, playback.length, width - 2, KEY)]
        verdict = [centre(row, width) for row in wrap(self._headline(), width, BOLD)]
        boards = self._boards.draw(playback.race, (width, height - 1 - len(verdict)))
        return [*boards, *verdict, timeline]

    def _headline(self) -> str:
        """The race's once it has been played back, and until then its match's."""
        replay = self._replay
        if pause := self._pause:
            return f"A pause of {pause.ms / 1000:.1f} s before move {pause.move}"
        if self._playback.race.results:
            return headline(replay.results.verdict)
        return replay.match.verdict.headline if replay.match and replay.match.verdict else ""

    def footer(self, width: int) -> list[Row]:
        own = [("space", "play/pause"), ("←→", "step"), (", .", "10 s"), ("0-9", "seek")]
        own += [("- +", "speed"), ("q", "back"), ("r", "results")]
        own += [("l", "long pause"), ("v", "review"), ("p", "play on")]
        if self._replay.match:
            own.append(("m", "match"))
        return hints([*own, *self._boards.keys(self._playback.race)], width)

    def changes_in(self) -> float | None:
        playback = self._playback
        ms = min(playback.next_move - playback.ms, 1000 - playback.ms % 1000)
        return max(_SHORTEST_FRAME, ms / 1000 / _SPEEDS[self._speed]) if self._playing else None

    async def key(self, key: str) -> None:
        self._advance()
        playback, pause, self._pause = self._playback, self._pause, None
        places = {
            ",": playback.ms - _SKIP,
            ".": playback.ms + _SKIP,
            "home": 0,
            "end": playback.length,
        }
        places |= {str(tenth): playback.length * tenth // 10 for tenth in range(10)}
        if key in places:
            playback.seek(places[key])
        elif key in ("left", "right"):
            playback.step(self._hold(), forward=key == "right")
        elif key == "l":
            self.go_to_pause(after=pause)
        elif key in ("v", "p"):
            await self._study(key)
        elif key == "r":
            self._playing = False
            await self._app.show(ResultsPage(self._replay))
        elif key == "m" and self._replay.match:
            self._playing = False
            self.next_id = await show_match(self._app, self._replay.match)
            self.done = bool(self.next_id)
        elif key == "space":
            if playback.race.results:
                playback.seek(0)
            self._playing = not self._playing
        elif step := {"+": 1, "=": 1, "-": -1}.get(key):
            self._speed = max(0, min(self._speed + step, len(_SPEEDS) - 1))
        else:
            self._boards.key(playback.race, key)
            await super().key(key)

    def mouse(self, mouse: Mouse) -> None:
        row, length = self._timeline
        if mouse.y == row:
            self._advance()
            self._playback.seek(self._playback.length * mouse.x // length)


async def show_replay(
    app: App, session: Session, id: str, speed: int = 1, at_pause: bool = False
) -> None:
    while id:
        replay = await app.wait("Fetching the race", session.ask(GetReplay(id), Replay))
        screen = ReplayScreen(app, replay, partial(fetch_record, session, id), session.name, speed)
        if at_pause:
            screen.go_to_pause()
        await app.show(screen)
        id, at_pause = screen.next_id, False
