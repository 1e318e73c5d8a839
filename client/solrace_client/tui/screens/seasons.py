"""A season's table, and its nights."""

from solrace import protocol as p
from solrace_client.session import Session
from solrace_client.session.seasons import fetch_season, fetch_seasons
from solrace_client.text.rows import (
    BOLD,
    DIM,
    Row,
    centre,
    clip,
    grid,
    indent,
    measure,
    middle,
    wrap,
)
from solrace_client.tui.app import App, Screen
from solrace_client.tui.screens.dialogs import Chooser, choose
from solrace_client.tui.screens.past import show_match
from solrace_client.tui.screens.replay import show_replay
from solrace_client.tui.widgets.lists import Scroll
from solrace_client.tui.widgets.seasons import legend, season_grid, season_terms


class _TablePage(Screen):
    def __init__(self, app: App, session: Session, season: p.SeasonTable) -> None:
        self._app, self._session, self._season = app, session, season
        self._scroll = Scroll()
        self._tables: dict[int, list[Row]] = {}
        """By the window's width."""

    def heading(self) -> tuple[str, Row]:
        return f"Season · {self._season.name}", [("", season_terms(self._season))]

    def body(self, width: int, height: int) -> list[Row]:
        if not self._season.nights:
            return middle([[(DIM, "No night has been played yet.")]], width, height)
        if width not in self._tables:
            self._tables[width] = season_grid(self._season, width, self._session.name)
        notes = [centre([(DIM, text)], width) for text in legend(self._season)]
        shown = _scrolled(self._tables[width], self._scroll, width, height - len(notes) - 2)
        return [[], *shown, [], *notes]

    def keys(self) -> list[tuple[str, str]]:
        own = [("↑↓", "scroll"), ("n", "nights")] if self._season.nights else []
        return own + super().keys()

    async def key(self, key: str) -> None:
        if key in ("n", "enter") and self._season.nights:
            await self._show_nights()
        elif not self._scroll.key(key):
            await super().key(key)

    async def _show_nights(self) -> None:
        nights = self._season.nights[::-1]
        rows = ([str(each.number), each.started[:10], clip(each.headline, 54)] for each in nights)
        table = grid([">night", "date (UTC)", "result"], rows)
        chooser = Chooser(f"Nights · {self._season.name}", table, "open")
        while True:
            chooser.chosen, chooser.done = None, False
            await self._app.show(chooser)
            if (n := chooser.chosen) is None:
                return
            await self._app.show(_NightPage(self._app, self._session, nights[n]))


class _NightPage(Screen):
    def __init__(self, app: App, session: Session, night: p.Night) -> None:
        self._app, self._session, self._night = app, session, night
        self._scroll = Scroll()

    def heading(self) -> tuple[str, Row]:
        started = self._night.started[:16].replace("T", " ")
        return f"Night {self._night.number}", [("", f"{started} UTC")]

    def body(self, width: int, height: int) -> list[Row]:
        rows = (
            [str(each.place), each.name, f"{each.points:g}", "" if each.counted else "not counted"]
            for each in self._night.results
        )
        top = [[], *(centre(row, width) for row in wrap(self._night.headline, width - 2, BOLD)), []]
        table = grid([">", "player", ">points", ""], rows)
        return top + _scrolled(table, self._scroll, width, height - len(top))

    def keys(self) -> list[tuple[str, str]]:
        replays = [("enter", "rounds and replays")] if self._night.id else []
        return [("↑↓", "scroll"), *replays, *super().keys()]

    async def key(self, key: str) -> None:
        app, session = self._app, self._session
        if key == "enter" and self._night.id:
            asked = session.ask(p.GetMatch(self._night.id), p.MatchResult)
            match = await app.wait("Fetching", asked)
            while id := await show_match(app, match):
                await show_replay(app, session, id)
        elif not self._scroll.key(key):
            await super().key(key)


def _scrolled(table: list[Row], scroll: Scroll, width: int, height: int) -> list[Row]:
    """In the middle, with its heads kept in view."""
    head, *rows = table
    margin = max(0, width - max(map(measure, table))) // 2
    return indent([head, *scroll.view(rows, height - 1)], margin)


async def show_season(app: App, session: Session, name: str) -> None:
    season = await app.wait("Fetching", fetch_season(session, name))
    await app.show(_TablePage(app, session, season))


async def show_seasons(app: App, session: Session) -> None:
    """Goes straight to the table if there is only one."""
    seasons = await app.wait("Fetching", fetch_seasons(session))
    if len(seasons) == 1:
        await show_season(app, session, seasons[0].name)
        return
    table = grid(["season", ""], ([each.name, "closed" if each.closed else ""] for each in seasons))
    empty = "This server has no seasons. Its operator can add one."
    while (n := await choose(app, "Seasons", table, "open", empty)) is not None:
        await show_season(app, session, seasons[n].name)
