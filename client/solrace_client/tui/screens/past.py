"""Pages on what is over: the results of a race, and a match."""

from solrace import protocol as p
from solrace.words import deal_title, game_title
from solrace_client.session import RaceView
from solrace_client.text.rows import BOLD, Row, clip, grid, indent, measure, wrap
from solrace_client.tui.app import App, Screen
from solrace_client.tui.screens.dialogs import Chooser
from solrace_client.tui.widgets.lists import Scroll, choices
from solrace_client.tui.widgets.results import (
    headline,
    match_table,
    notes,
    past_headline,
    places,
    rounds_of,
    team_scores,
)

_WIDTH = 78


class ResultsPage(Screen):
    def __init__(self, replay: p.Replay) -> None:
        self._replay, self._race, self._scroll = replay, RaceView(replay.race), Scroll()
        self._race.conclude(replay.results)

    def heading(self) -> tuple[str, Row]:
        started = self._replay.started[:16].replace("T", " ")
        title = deal_title(self._race.rules, self._race.info.difficulty)
        return f"Results · {title}", [("", started and f"{started} UTC")]

    def body(self, width: int, height: int) -> list[Row]:
        results = self._replay.results
        rows = [[], *indent(wrap(headline(results.verdict), _WIDTH - 2, BOLD), 1), []]
        rows += [*places(self._race), *team_scores(results.teams, "by mean points")]
        rows += [[], *notes(self._race, _WIDTH)]
        return indent(self._scroll.view(rows, height), (width - _WIDTH) // 2)

    async def key(self, key: str) -> None:
        if not self._scroll.key(key):
            await super().key(key)


class _MatchPage(Chooser):
    """The verdict, the table, and the rounds to choose from."""

    def __init__(self, match: p.MatchResult) -> None:
        rounds = (
            [str(race.round), clip(game_title(race.game), 20), past_headline(race)]
            for race in rounds_of(match)
        )
        super().__init__("The match", grid([">round", "game", "result"], rounds), "replay")
        self._match, self._scroll = match, Scroll()

    def body(self, width: int, height: int) -> list[Row]:
        match, (head, *rounds) = self._match, self.table
        verdict = match.verdict.headline if match.verdict else "The match is still going on"
        top = [
            [],
            *indent(wrap(verdict, _WIDTH - 2, BOLD), 1),
            *team_scores(match.teams, "by rounds"),
        ]
        table = match_table(match.table)
        space = height - len(top) - 3
        shown = self._scroll.view(table, min(len(table), space - min(len(rounds), 5)))
        wide = min(width, max(_WIDTH, measure(head)))
        rows = [*top, [], *shown, [], head, *choices(rounds, self.at, wide, space - len(shown))]
        return indent(rows, (width - wide) // 2)

    def keys(self) -> list[tuple[str, str]]:
        long = [("PgUp PgDn", "table")] if len(self._match.table) > 10 else []
        return [*long, *super().keys()]

    async def key(self, key: str) -> None:
        if key in ("pageup", "pagedown"):
            self._scroll.key(key)
        else:
            await super().key(key)


async def show_match(app: App, match: p.MatchResult) -> str:
    """Gives the id of the round that the player wants to replay, if any."""
    page = _MatchPage(match)
    await app.show(page)
    return "" if page.chosen is None else match.rounds[page.chosen].id
