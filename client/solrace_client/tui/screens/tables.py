"""A server's tables, and the player's own figures."""

from solrace import protocol as p
from solrace.games import rules_for
from solrace.scoring import COMPLETE
from solrace.words import clock, game_title
from solrace_client.session import Session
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
from solrace_client.tui.app import App, Screen
from solrace_client.tui.screens.games import pick_game
from solrace_client.tui.widgets.lists import Scroll

_TABS = {
    "rating": "Ratings",
    "time": "Best times",
    "moves": "Fewest moves",
    "points": "Most points",
    "daily": "Daily deal",
    "own": "Your games",
}


class _Tables(Screen):
    def __init__(self, app: App, session: Session, game: str, tab: str) -> None:
        self._app, self._session, self._game = app, session, game
        self._tab, self._scroll = tab, Scroll()
        self._table: list[Row] = []

    @property
    def _tabs(self) -> list[str]:
        return ["rating", *rules_for(self._game).scores, "daily", "own"]

    async def load(self) -> None:
        self._table, self._scroll = await self._app.wait("Fetching", self._fetch()), Scroll()

    async def _fetch(self) -> list[Row]:
        ask, tab = self._session.ask, self._tab
        if tab == "daily":
            return _daily(await ask(p.GetDaily(self._game), p.DailyTable))
        if tab == "own":
            stats = (await ask(p.GetStats(self._app.name), p.Forms)).forms
            return _stats("game", [game_title(each.game) for each in stats], stats)
        by = next((score for score in rules_for(self._game).scores if score == tab), None)
        stats = (await ask(p.GetTop(self._game, by or "rating"), p.Forms)).forms
        return _stats("player", [f"{n:>2} {each.name}" for n, each in enumerate(stats, 1)], stats)

    def heading(self) -> tuple[str, Row]:
        return f"Tables · {self._app.name if self._tab == 'own' else game_title(self._game)}", []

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
        legend = [] if self._tab == "daily" else [[], centre([(DIM, p.FORM_LEGEND)], width)]
        rows = self._scroll.view(self._table[1:], height - 4 - len(legend))
        return top + indent([self._table[0], *rows], margin) + legend

    def keys(self) -> list[tuple[str, str]]:
        return [("←→", "table"), ("↑↓", "scroll"), ("g", "game"), *super().keys()]

    async def key(self, key: str) -> None:
        tabs = self._tabs
        if step := {"left": -1, "s-tab": -1, "right": 1, "tab": 1}.get(key):
            key = tabs[(tabs.index(self._tab) + step) % len(tabs)]
        elif key == "g":
            self._game = await pick_game(self._app, self._game) or self._game
            key = self._tab if self._tab in self._tabs else "rating"
        if key in _TABS:
            self._tab, self._table = key, []
            await self.load()
        elif not self._scroll.key(key):
            await super().key(key)


def _stats(head: str, names: list[str], stats: list[p.Form]) -> list[Row]:
    rows = (
        [
            clip(name, 24),
            "" if each.rating is None else str(each.rating),
            str(each.races),
            f"{each.wins / max(1, each.races):.0%}",
            "" if each.best_ms is None else clock(each.best_ms, tenths=True),
            str(each.fewest_moves or ""),
            str(each.best_points or ""),
            each.recent,
        ]
        for name, each in zip(names, stats, strict=True)
    )
    return grid([head, ">rating", ">races", ">won", ">best", ">moves", ">points", "recent"], rows)


def _daily(table: p.DailyTable) -> list[Row]:
    rows = (
        [
            str(each.place),
            each.label,
            each.outcome,
            clock(each.ms, tenths=True),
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
