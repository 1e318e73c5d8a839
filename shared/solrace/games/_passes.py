"""For games that go through their stock more than once."""

from solrace.moves import Position
from solrace.rules import Rules


class Redealing(Rules):
    """Reads the option `passes`. A family says where its "pass 2/3" goes in `caption_spots`."""

    def configure(self) -> None:
        passes = self.chosen["passes"]
        self.passes = None if passes == "unlimited" else int(passes)
        if self.passes in (None, 1):
            self.caption_spots = ()

    def passes_in_words(self) -> str:
        if self.passes is None:
            return "as often as you like"
        return "once" if self.passes == 1 else f"{self.passes} times"

    def captions(self, position: Position) -> tuple[str, ...]:
        return (f"pass {position.stage}/{self.passes}",) if self.caption_spots else ()
