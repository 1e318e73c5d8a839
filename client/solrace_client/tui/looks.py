"""How the client looks and which keys it takes."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Literal

import msgspec
from prompt_toolkit.styles import Style

from solrace_client.table import Theme

_Character = Annotated[str, msgspec.Meta(min_length=1, max_length=1)]

KEYBOARDS = {"qwerty": {}, "azerty": dict(zip("&é\"'(-è_çà)", "1234567890-", strict=True))}

_ASCII_THEME = Theme(ascii=True)
_ASCII = str.maketrans("━✓●○←→↑↓▶█▀▄★▁▂▃▅▆▇", "=+*o<>^v>###*_.-=*#")

# For each class of `rows`: its style in the dark theme, in the light one, and without colour.
_STYLES = {
    "page": ("fg:#dadada bg:#1c1c1c", "fg:#262626 bg:#eeeeee", ""),
    "bar": ("fg:#eeeeee bg:#303030", "fg:#121212 bg:#d0d0d0", "reverse"),
    "own": ("bg:#3a3a3a bold", "bg:#dadada bold", "bold"),
    "dim": ("fg:#9e9e9e", "fg:#626262", ""),
    "key": ("fg:#ffd75f bold", "fg:#875f00 bold", "bold"),
    "title": ("fg:#87d7af bold", "fg:#005f00 bold", "bold"),
    "good": ("fg:#5fd787", "fg:#008700", ""),
    "bad": ("fg:#ff8787 bold", "fg:#af0000 bold", "bold"),
    "chosen": ("fg:#000000 bg:#ffd75f", "fg:#000000 bg:#ffd75f", "reverse"),
    "track": ("fg:#4e4e4e", "fg:#bcbcbc", ""),
    **{
        f"hue{n}": (f"fg:#{dark}", f"fg:#{light}", "")
        for n, (dark, light) in enumerate(
            zip(
                ("ffd75f", "5fd7ff", "ff87af", "87d75f", "af87ff", "ffaf5f", "5fd7af", "d7d7d7"),
                ("af8700", "005fd7", "d7005f", "008700", "8700d7", "d75f00", "008787", "585858"),
                strict=True,
            )
        )
    },
}


class Looks(msgspec.Struct, frozen=True, dict=True, forbid_unknown_fields=True, rename="kebab"):
    theme: Literal["dark", "light"] = "dark"
    four_colour: bool = False
    colour: bool = True
    ascii: bool = False
    keyboard: Literal["qwerty", "azerty"] = "qwerty"
    auto_home: bool = False
    one_key: bool = False
    keys: dict[_Character, str] = {}
    """From the key pressed to the game's key that it stands for."""

    @cached_property
    def table(self) -> Theme:
        return Theme(self.theme == "light", self.four_colour, self.colour, self.ascii)

    @cached_property
    def style(self) -> Style:
        column = int(self.theme == "light") if self.colour else 2
        return Style.from_dict({name: styles[column] for name, styles in _STYLES.items()})

    @cached_property
    def keymap(self) -> Mapping[str, str]:
        own = {pressed.lower(): meant.lower() for pressed, meant in self.keys.items()}
        return KEYBOARDS[self.keyboard] | own

    @cached_property
    def keycaps(self) -> Mapping[str, str]:
        """What to print beside the piles. An AZERTY keyboard has the digits on those keys."""
        return {meant.lower(): pressed.lower() for pressed, meant in self.keys.items()}


def in_ascii(text: str) -> str:
    """The client's own symbols in ASCII, at the same length. Other text stays as it is."""
    return _ASCII_THEME.text(text).translate(_ASCII)
