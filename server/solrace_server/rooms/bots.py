"""Plays a race's built-in bots. A worker plans timed moves, and each is made at its time."""

import asyncio
import logging
import random
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import cycle, islice

from solrace.bots import play_game
from solrace.errors import IllegalMove
from solrace.games import rules_for
from solrace.moves import Position
from solrace.scoring import Outcome
from solrace_server.rooms.feed import Feed
from solrace_server.rooms.services import Services
from solrace_server.workers.pool import WorkerError

log = logging.getLogger(__name__)

Plan = list[tuple[int, str | None]]
"""Moves with their times. None is giving up."""

_MOST_MOVES = 2000
_MOVES_BESIDE_PEOPLE = 8
"""On a board that it shares with people, a bot plans only this far, since they will move too."""
_FIRST_MOVE_BESIDE_PEOPLE = 2500
_MOVES_A_TURN = 50


def plan(game: str, position: Position, level: str, seed: str, most: int, by_moves: bool) -> Plan:
    """A worker's job. The bot is shown only the cards that a person would see."""
    moves = play_game(rules_for(game), position, level, random.Random(seed), by_moves)
    return [(ms, move.text if move else None) for ms, move in islice(moves, most)]


class BotPlayer:
    def __init__(
        self,
        feed: Feed,
        services: Services,
        address: str,
        act: Callable[[Callable[[], None]], None],
    ) -> None:
        """`act` makes a change that can end a game, and settles the room."""
        self._feed, self._race = feed, feed.race
        self._services, self._address, self._act = services, address, act
        self._changed = asyncio.Event()
        self._tasks = [
            services.tasks.spawn(self._play(board, bots))
            for board, seats in enumerate(feed.race.seats_at)
            if (bots := [n for n in seats if feed.race.seats[n].level])
        ]

    def notice(self) -> None:
        """The race has changed in some way other than by a move."""
        self._changed.set()
        self._changed = asyncio.Event()

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _play(self, board: int, bots: list[int]) -> None:
        race, run = self._race, self._race.runs[board]
        try:
            if len(bots) == len(run.players):
                await self._play_alone(board, bots)
            else:
                await self._play_beside_people(board, bots)
        except (WorkerError, IllegalMove) as error:
            # After an upgrade, a plan may no longer fit the moves made so far.
            log.warning("a bot gives up, because it cannot play on (%s)", type(error).__name__)
            for n in bots:
                self._act(partial(race.withdraw, n, "gave up", self._services.clock.now()))

    async def _play_alone(self, board: int, bots: list[int]) -> None:
        race, run = self._race, self._race.runs[board]
        # The seed makes the plan the same after a restart.
        moves = await self._plan(bots[0], race.opening, _MOST_MOVES, f"{race.hash} {board}")
        if (pace := race.seats[bots[0]].pace) and moves:
            scale = pace * len(moves) / max(1, moves[-1][0])
            moves = [(round(ms * scale), move) for ms, move in moves]
        for n, (ms, move) in zip(cycle(bots), moves[run.moves :]):
            await self._wait_until(ms)
            if race.ends and ms >= race.ends:
                return self._stop(board, "out of time", race.ends)
            if move is None or run.outcome != "playing":
                return self._stop(board, "gave up", ms)
            self._move(n, move, ms)
            if not run.moves % _MOVES_A_TURN:
                await asyncio.sleep(0)  # A bot that is ahead of the clock must not hold up others.
        return self._stop(board, "gave up", 0)

    async def _play_beside_people(self, board: int, bots: list[int]) -> None:
        race, run, seats = self._race, self._race.runs[board], cycle(bots)
        while run.outcome == "playing" and run.moves < _MOST_MOVES:
            start, expected = self._elapsed() + _FIRST_MOVE_BESIDE_PEOPLE, run.moves
            await self._wait_until(start - 500)
            if run.moves != expected:
                continue
            moves = await self._plan(bots[0], run.now, _MOVES_BESIDE_PEOPLE, f"{race.hash} {start}")
            for ms, move in moves:
                await self._wait_until(start + ms - moves[0][0])
                n = next(seats)
                if (
                    run.moves != expected
                    or run.outcome != "playing"
                    or self._elapsed() == race.ends
                ):
                    break
                if move is None:
                    while run.moves == expected and run.outcome == "playing":
                        await asyncio.sleep(1)
                elif race.seats[n].stance == "in":
                    self._move(n, move, self._elapsed())
                    expected += 1

    async def _plan(self, n: int, position: Position, most: int, seed: str) -> Plan:
        race = self._race
        by_moves = race.terms.score == "moves"
        job = partial(plan, race.rules.spec, position, race.seats[n].level, seed, most, by_moves)
        return await self._services.workers.bots.run(job, self._address)

    async def _wait_until(self, ms: int) -> None:
        race = self._race
        while not race.awaits_bots and (wait := ms - self._elapsed()) > 0:
            running = race.clock.paused_since is None
            with suppress(TimeoutError):
                async with asyncio.timeout(wait / 1000 if running else None):
                    await self._changed.wait()

    def _elapsed(self) -> int:
        return self._race.elapsed(self._services.clock.now())

    def _move(self, n: int, move: str, ms: int) -> None:
        if self._feed.bot_move(n, move, ms, self._services.clock.now()):
            self._act(lambda: None)

    def _stop(self, board: int, outcome: Outcome, ms: int) -> None:
        self._act(partial(self._race.stop, board, outcome, ms))
