"""Choosing a game, with a look at its table."""

from solrace.games import FAMILIES, rules_for
from solrace_client.text.rows import Row, beside, block, centre
from solrace_client.tui.app import App, Screen
from solrace_client.tui.screens.dialogs import Help
from solrace_client.tui.widgets.boards import static_board
from solrace_client.tui.widgets.lists import choices, is_click, moved

_LIST_WIDTH = 20


class _Games(Screen):
    def __init__(self, app: App, spec: str) -> None:
        self._app, self._at = app, FAMILIES.index(type(rules_for(spec)))
        self.chosen: str | None = None

    def heading(self) -> tuple[str, Row]:
        return "Choose a game", []

    def body(self, width: int, height: int) -> list[Row]:
        rules, rows = rules_for(FAMILIES[self._at].name), height - 1
        names = choices(
            [[("", f" {each.title}")] for each in FAMILIES], self._at, _LIST_WIDTH, rows
        )
        table = static_board(
            self._app.looks, rules, rules.deal("preview"), (width - _LIST_WIDTH, rows)
        )
        summary = centre([("", rules.summary)], width)
        return [*beside(block([[], *names], _LIST_WIDTH, rows), table), summary]

    def keys(self) -> list[tuple[str, str]]:
        return [("↑↓", "choose"), ("enter", "take it"), ("?", "rules"), *super().keys()]

    async def key(self, key: str) -> None:
        before, self._at = self._at, moved(self._at, key, len(FAMILIES))
        if key == "enter" or (is_click(key) and self._at == before):
            self.chosen, self.done = FAMILIES[self._at].name, True
        elif key == "?":
            await self._app.show(Help(self._app, rules_for(FAMILIES[self._at].name)))
        else:
            onward = [*range(self._at + 1, len(FAMILIES)), *range(self._at + 1)]
            self._at = next((n for n in onward if FAMILIES[n].name[0] == key), self._at)
            await super().key(key)


async def pick_game(app: App, spec: str) -> str | None:
    """A game's spec, or None if the player goes back. The same game keeps its options."""
    games = _Games(app, spec)
    await app.show(games)
    return spec if games.chosen == rules_for(spec).name else games.chosen
