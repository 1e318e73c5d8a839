"""Other people's boards, side by side as far as they fit: for watching, and for replays."""

from collections.abc import Sequence

from solrace.protocol import Chat, Lobby
from solrace.rules import Rules
from solrace.words import counted, result
from solrace_client.session import RaceView
from solrace_client.table import smallest_size
from solrace_client.text.rows import (
    CHOSEN,
    Row,
    beside,
    block,
    button,
    centre,
    fit,
    hue,
    indent,
    measure,
    spread,
    wrap,
)
from solrace_client.tui.looks import Looks
from solrace_client.tui.widgets.boards import picture, rows_of
from solrace_client.tui.widgets.chart import chart
from solrace_client.tui.widgets.lists import is_click
from solrace_client.tui.widgets.standings import (
    chat_rows,
    label,
    sidebar,
    sidebar_width,
    standings_row,
)

_MOST_BOARDS = 12


class BoardGrid:
    def __init__(self, looks: Looks, picked: int | None = None) -> None:
        self._looks = looks
        self._picked = picked
        """None follows the leader."""
        self._single = self._charting = False

    def focus(self, race: RaceView) -> int:
        if self._picked is not None:
            return self._picked
        order = race.order()  # A finished board is nothing to watch while others play.
        return next((n for n in order if race.standings[n].outcome == "playing"), order[0])

    def keys(self, race: RaceView) -> list[tuple[str, str]]:
        keys = []
        if len(race.standings) > 1:
            keys.append(("↑↓", "racer"))
            if self._picked is not None:
                keys.append(("f", "follow leader"))
            if race.boards:
                keys.append(("enter", "all" if self._single else "zoom"))
        if race.boards:
            keys.append(("c", "boards" if self._charting else "chart"))
        return keys

    def key(self, race: RaceView, key: str) -> None:
        order = race.order()
        if step := {"up": -1, "down": 1, "s-tab": -1, "tab": 1}.get(key):
            self._picked = order[(order.index(self.focus(race)) + step) % len(order)]
        elif is_click(key) and int(key[1:]) in order:
            self._picked = int(key[1:])
        elif key == "f":
            self._picked = None
        self._single ^= key == "enter"
        self._charting ^= key == "c"

    def draw(
        self,
        race: RaceView,
        size: tuple[int, int],
        lobby: Lobby | None = None,
        chat: Sequence[Chat] = (),
        note: str = "",
    ) -> list[Row]:
        """`note` says why there are no boards, if there are none."""
        (width, height), focus = size, self.focus(race)
        side = sidebar_width(width)
        if race.boards and not self._charting:
            wanted = 1 if self._single else min(len(race.boards), _MOST_BOARDS)
            if wanted > 1 and _arrangement(race.rules, 2, width - side, height) == (1, 1):
                # Two boards are worth more than the sidebar, so the standings go underneath.
                below = [
                    standings_row(race, focus, width),
                    *indent(chat_rows(chat, width - 1, 2), 1),
                ]
                if _arrangement(race.rules, 2, width, height - len(below)) != (1, 1):
                    return self._boards(race, wanted, width, height - len(below)) + below
            main = self._boards(race, wanted, width - side, height)
        else:
            about = wrap("Progress over time" if race.boards else note, width - side - 2)
            caption = [centre(row, width - side) for row in about]
            main = [*caption, *chart(race, focus, width - side, height - len(caption))]
        return beside(main, sidebar(race, lobby, focus, (side, height), chat))

    def _boards(self, race: RaceView, wanted: int, width: int, height: int) -> list[Row]:
        focus = self.focus(race)
        across, down = _arrangement(race.rules, wanted, width, height)
        others = [n for n in race.order() if n != focus]
        # In the order of the boards, so that they keep their places as the lead changes.
        shown = sorted([focus, *others][: min(wanted, across * down)])
        size = (width + 1) // across - 1, height // down
        panes = [self._board(race, n, n == focus, size) for n in shown]
        if spare := -len(panes) % across:
            panes.append(chart(race, focus, spare * size[0], size[1]))
        rows: list[Row] = []
        for first in range(0, len(panes), across):
            gap = block([], 1, size[1])
            parts = [part for pane in panes[first : first + across] for part in (pane, gap)]
            rows += beside(*parts[:-1])
        return block(rows, width, height)

    def _board(self, race: RaceView, n: int, focused: bool, size: tuple[int, int]) -> list[Row]:
        (width, height), standing, board = size, race.standings[n], race.boards[n]
        state = f"{standing.progress}/{race.info.goal} · {counted(standing.moves, 'move')}"
        if standing.outcome != "playing":
            state = result(standing, race.info.score)
        elif width < 36:
            state = counted(standing.moves, "move")
        end: Row = [("", f" {state} ")]
        name = label(standing.players, width - 3 - measure(end))
        title = spread([(hue(n), " ● "), *name], end, width)
        if focused:
            title = fit([("", text) for _, text in title], width, CHOSEN)
        table = picture(self._looks, race.rules, board.piles, board.captions, (width, height - 1))
        return [button(f"#{n}", title), *rows_of(table)]


def _arrangement(rules: Rules, count: int, width: int, height: int) -> tuple[int, int]:
    """The boards across and down that show the most of them, and those the largest."""
    wide, high = smallest_size(rules)

    def merit(shape: tuple[int, int]) -> tuple[int, float, int]:
        across, down = shape
        scale = min(((width + 1) // across - 1) / wide, (height // down - 1) / high)
        return min(count, across * down) if scale >= 1 else 0, scale, -across * down

    return max(((a, d) for a in range(1, count + 1) for d in range(1, count + 1)), key=merit)
