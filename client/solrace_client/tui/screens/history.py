"""The races that have been run, and a way into their replays."""

from typing import NamedTuple

from solrace import protocol as p
from solrace.words import game_title
from solrace_client.session import Session
from solrace_client.text.rows import BOLD, Row, clip, grid, indent, wrap
from solrace_client.tui.app import App
from solrace_client.tui.screens.dialogs import Chooser
from solrace_client.tui.screens.past import show_match
from solrace_client.tui.screens.replay import show_replay
from solrace_client.tui.widgets.results import past_headline


class _Entry(NamedTuple):
    race: p.Past
    headline: str
    whole_match: bool = False


class _History(Chooser):
    def __init__(self, app: App, session: Session, races: list[p.Past]) -> None:
        self._app, self._session, self._entries = app, session, list[_Entry]()
        for race in races:
            if race.match_verdict:
                self._entries.append(_Entry(race, race.match_verdict.headline, whole_match=True))
            self._entries.append(_Entry(race, past_headline(race)))
        rows = (
            [
                race.started[:16].replace("T", " "),
                "Match" if whole_match else clip(game_title(race.game), 18),
                "" if whole_match else str(race.round or ""),
                headline,
            ]
            for race, headline, whole_match in self._entries
        )
        table = grid(["started (UTC)", "game", ">round", "result"], rows)
        super().__init__("History", table, "open", "You have finished no race here yet.")

    def keys(self) -> list[tuple[str, str]]:
        in_match = self._entries and self._entries[self.at].race.round
        return [("m", "the match"), *super().keys()] if in_match else super().keys()

    def footer(self, width: int) -> list[Row]:
        """The table may have had to cut the headline."""
        headline = self._entries[self.at].headline if self._entries else ""
        return [*indent(wrap(headline, width - 2, BOLD), 1), *super().footer(width)]

    async def key(self, key: str) -> None:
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


async def show_history(app: App, session: Session) -> None:
    history = await app.wait("Fetching", session.ask(p.GetHistory(100), p.History))
    await app.show(_History(app, session, history.races))
