"""The seconds before a race."""

from solrace.games import rules_for
from solrace_client.table import key_hint
from solrace_client.text.rows import DIM, Row, clip, middle
from solrace_client.tui.room.state import RoomScreen
from solrace_client.tui.widgets.standings import IMPOSSIBLE

# Three pixels by five for each digit, row by row.
_DIGITS = {
    "1": " # ##  #  # ###",
    "2": "###  #####  ###",
    "3": "###  # ##  ####",
    "4": "# ## ####  #  #",
    "5": "####  ###  ####",
}


class Countdown(RoomScreen):
    def body(self, width: int, height: int) -> list[Row]:
        lobby, number = self.room.lobby, str(int(self.room.due or 0) + 1)
        digit: list[Row] = [[("bold", number)]]
        if pixels := _DIGITS.get(number):
            slices = (pixels[at : at + 3] for at in range(0, 15, 3))
            digit = [[("bold", each.replace("#", "███").replace(" ", "   "))] for each in slices]
        names = " · ".join(racer.label for racer in lobby.racers)
        rows: list[Row] = [[("bold", self.room.sitting_out or "Get ready")], [], *digit, [], []]
        rows += [[("", clip(names, width - 4))], [], [("", rules_for(lobby.game).summary)]]
        if lobby.impossible:
            rows += [[], [("bold", IMPOSSIBLE)]]
        return middle(rows, width, height, self.app.looks.table.felt)

    def footer(self, width: int) -> list[Row]:
        looks = self.app.looks
        hint = key_hint(rules_for(self.room.lobby.game), width - 2, looks.keycaps, looks.one_key)
        return [[(DIM, f" {hint}" if self.room.me else "")]]

    def claims(self, key: str) -> bool:
        """A racer may already be typing moves."""
        return bool(self.room.me) and key != "?"

    async def key(self, key: str) -> None:
        pass
