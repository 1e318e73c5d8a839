"""The races that have been run, and a way into their replays."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from solrace import protocol as p
from solrace.words import clock, game_title
from solrace_client.session import Session
from solrace_client.session.requests import board_of, fetch_record
from solrace_client.text.rows import BOLD, Row, clip, grid, indent, wrap
from solrace_client.tui.app import App
from solrace_client.tui.plan import StartPractice, practice_from
from solrace_client.tui.screens.dialogs import Chooser
from solrace_client.tui.screens.past import show_match
from solrace_client.tui.screens.replay import show_replay
from solrace_client.tui.screens.review import Review
from solrace_client.tui.widgets.results import own_result, past_headline

SendChallenge = Callable[[str], Awaitable[None]]
"""Makes a challenge from a race's id, and shows its link."""


class _Entry(NamedTuple):
    race: p.Past
    headline: str
    whole_match: bool = False


class _History(Chooser):
    def __init__(
        self, app: App, session: Session, races: list[p.Past], challenge: SendChallenge
    ) -> None:
        self._challenge = challenge
        self._app, self._session, self._entries = app, session, list[_Entry]()
        for race in races:
            if race.match_verdict:
                self._entries.append(_Entry(race, race.match_verdict.headline, whole_match=True))
            self._entries.append(_Entry(race, past_headline(race)))
        rows = (
            [
                race.started[5:16].replace("T", " "),
                "Match" if whole_match else clip(game_title(race.game), 18),
                "" if whole_match else str(race.round or ""),
                "" if whole_match else own_result(race),
                clock(race.own.ms, tenths=True) if race.own and not whole_match else "",
                race.attempt or headline,
            ]
            for race, headline, whole_match in self._entries
        )
        table = grid(["when (UTC)", "game", ">round", "you", ">time", "result"], rows)
        super().__init__("History", table, "open", "You have finished no race here yet.")

    def keys(self) -> list[tuple[str, str]]:
        *keys, back = super().keys()
        if self._entries:
            keys += [("v", "review"), ("p", "practise"), ("c", "challenge")]
            if self._entries[self.at].race.round:
                keys.append(("m", "match"))
        return [*keys, back]

    def footer(self, width: int) -> list[Row]:
        """The table may have had to cut the headline."""
        headline = self._entries[self.at].headline if self._entries else ""
        return [*indent(wrap(headline, width - 2, BOLD), 1), *super().footer(width)]

    async def key(self, key: str) -> None:
        if key in ("v", "p", "c") and self._entries:
            await self._use(key, self._entries[self.at].race.id)
            return
        wants_match = key == "m" and key in dict(self.keys())
        await super().key(key)
        if self.chosen is None and not wants_match:
            return
        self.chosen, self.done = None, False
        app, session, entry = self._app, self._session, self._entries[self.at]
        if not (wants_match or entry.whole_match):
            await show_replay(app, session, entry.race.id)
            return
        match = await app.wait("Fetching", session.ask(p.GetMatch(entry.race.id), p.MatchResult))
        while id := await show_match(app, match):
            await show_replay(app, session, id)

    async def _use(self, key: str, id: str) -> None:
        if key == "c":
            return await self._challenge(id)
        record = await self._app.wait("Fetching", fetch_record(self._session, id))
        if key == "p":
            raise StartPractice(practice_from(record))
        own = board_of(self._session.name, [board.standing for board in record.boards])
        return await self._app.show(Review(self._app, record, own))


async def show_history(app: App, session: Session, challenge: SendChallenge) -> None:
    history = await app.wait("Fetching", session.ask(p.GetHistory(100), p.History))
    await app.show(_History(app, session, history.races, challenge))
