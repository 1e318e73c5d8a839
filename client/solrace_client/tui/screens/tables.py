"""A server's tables, and the player's own figures."""

from solrace import protocol as p
from solrace.difficulty import Difficulty, difficulties
from solrace.games import rules_for
from solrace.scoring import COMPLETE
from solrace.words import FORM_LEGEND, clock, game_title, outcome_in_words, recent_form
from solrace_client.session import Session
from solrace_client.session.requests import fetch_trends
from solrace_client.text.rows import (
    CHOSEN,
    DIM,
    Row,
    button,
    centre,
    clip,
    grid,
    indent,
    measure,
    middle,
)
from solrace_client.text.times import finish_clock
from solrace_client.tui.app import App, Screen
from solrace_client.tui.screens.games import pick_game
from solrace_client.tui.screens.seasons import show_seasons
from solrace_client.tui.widgets.lists import Scroll
from solrace_client.tui.widgets.trends import TREND_LEGEND, trend_table

_TABS = {
    "rating": "Ratings",
    "time": "Best times",
    "moves": "Fewest moves",
    "points": "Most points",
    "daily": "Daily deal",
    "own": "Your games",
    "trends": "Trends",
}
_HEADS = [">rating", ">races", ">solved", ">first", ">best", ">moves", ">points", "recent"]
_LEGEND = FORM_LEGEND, "A rating with ? is provisional, and has no rank yet"


class _Tables(Screen):
    def __init__(self, app: App, session: Session, game: str, tab: str) -> None:
        self._app, self._session, self._game = app, session, game
        self._tab, self._scroll = tab, Scroll()
        self._table: list[Row] = []
        self._difficulty: Difficulty = "normal"

    @property
    def _levels(self) -> tuple[Difficulty, ...]:
        """Those that the table on show keeps apart."""
        if self._tab in ("daily", "own", "trends"):
            return ("normal",)
        return difficulties(rules_for(self._game))

    @property
    def _tabs(self) -> list[str]:
        return ["rating", *rules_for(self._game).scores, "daily", "own", "trends"]

    async def load(self) -> None:
        self._table, self._scroll = await self._app.wait("Fetching", self._fetch()), Scroll()

    async def _fetch(self) -> list[Row]:
        ask, tab = self._session.ask, self._tab
        if tab == "daily":
            return _daily(await ask(p.GetDaily(self._game), p.DailyTable))
        if tab == "trends":
            trends = await fetch_trends(self._session, self._app.name)
            return trend_table(trends, self._app.terminal.size[0] - 60)
        if tab == "own":
            stats = (await ask(p.GetStats(self._app.name), p.Forms)).forms
            return grid(["game", *_HEADS], (row for each in stats for row in _own_rows(each)))
        by = next((score for score in rules_for(self._game).scores if score == tab), None)
        top = (await ask(p.GetTop(self._game, by or "rating", self._difficulty), p.Forms)).forms
        rows = ([f"{each.rank or '':>2} {each.name}", *_figures(each)] for each in top)
        return grid(["player", *_HEADS], rows)

    def heading(self) -> tuple[str, Row]:
        own = self._tab in ("own", "trends")
        title = f"Tables · {self._app.name if own else game_title(self._game)}"
        return f"{title} · {self._difficulty} deals" if self._levels[1:] else title, []

    def body(self, width: int, height: int) -> list[Row]:
        tabs = [
            fragment
            for tab in self._tabs
            for fragment in button(tab, [(CHOSEN if tab == self._tab else DIM, f" {_TABS[tab]} ")])
        ]
        top: list[Row] = [[], centre(tabs, width), []]
        if len(self._table) < 2:
            return top + middle([[(DIM, "Nothing here yet.")]], width, height - 6)
        margin = max(0, width - max(map(measure, self._table))) // 2
        texts = {"daily": (), "trends": TREND_LEGEND}.get(self._tab, _LEGEND)
        legend = [[], *(centre([(DIM, text)], width) for text in texts)] if texts else []
        rows = self._scroll.view(self._table[1:], height - 4 - len(legend))
        return top + indent([self._table[0], *rows], margin) + legend

    def keys(self) -> list[tuple[str, str]]:
        level = [("d", "difficulty")] if self._levels[1:] else []
        own = [("←→", "table"), ("↑↓", "scroll"), ("g", "game"), *level, ("s", "seasons")]
        return own + super().keys()

    async def key(self, key: str) -> None:
        tabs = self._tabs
        if step := {"left": -1, "s-tab": -1, "right": 1, "tab": 1}.get(key):
            key = tabs[(tabs.index(self._tab) + step) % len(tabs)]
        elif key == "g":
            self._game = await pick_game(self._app, self._game) or self._game
            key = self._tab if self._tab in self._tabs else "rating"
            self._difficulty = "normal"
        elif key == "d" and (levels := self._levels)[1:]:
            self._difficulty = levels[(levels.index(self._difficulty) + 1) % len(levels)]
            key = self._tab
        if key == "s":
            await show_seasons(self._app, self._session)
        elif key in _TABS:
            self._tab, self._table = key, []
            await self.load()
        elif not self._scroll.key(key):
            await super().key(key)


def _figures(form: p.Form) -> list[str]:
    mark = "?" if form.provisional else ""
    return [
        "" if form.rating is None else f"{form.rating}{mark}",
        str(form.races),
        f"{form.wins / max(1, form.races):.0%}",
        str(form.firsts),
        *_bests(form),
        recent_form(form.recent),
    ]


def _bests(best: p.Form | p.Best) -> list[str]:
    time = "" if best.best_ms is None else clock(best.best_ms, tenths=True)
    return [time, str(best.fewest_moves or ""), str(best.best_points or "")]


def _own_rows(form: p.Form) -> list[list[str]]:
    """A game, and under it the records on its easy and hard deals."""
    others = (best for best in form.bests if best.difficulty != "normal")
    return [
        [clip(game_title(form.game), 22), *_figures(form)],
        *([f"  {best.difficulty} deals", "", "", "", "", *_bests(best), ""] for best in others),
    ]


def _daily(table: p.DailyTable) -> list[Row]:
    time = finish_clock(table.standings)
    rows = (
        [
            str(each.place),
            each.label,
            outcome_in_words(each.outcome),
            time(each.ms),
            str(each.moves),
            str(each.points or ""),
            "" if each.outcome in COMPLETE else str(each.progress),
        ]
        for each in table.standings
    )
    return grid([">", table.day, "", ">time", ">moves", ">points", ">cards"], rows)


async def show_tables(app: App, session: Session, game: str, tab: str) -> None:
    tables = _Tables(app, session, game, tab)
    await tables.load()
    await app.show(tables)
