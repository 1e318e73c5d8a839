"""Skeletons (Unicode's UTS #39): text that looks alike has the same one.

A name's owner can show each letter in either case, so a name has several skeletons. To keep them
few, ASCII letters count as lower case, and `i` counts as `l` because `I` looks like it.
"""

import string
import unicodedata
from collections.abc import Callable
from functools import cache
from importlib.resources import files

from msgspec import Struct, field, json

from solrace.text import name_key

_ONE_CASE = str.maketrans(string.ascii_uppercase, string.ascii_lowercase) | str.maketrans(
    "Ii", "ll"
)
ASCII_PROTOTYPES = str.maketrans(
    {"`": "'", '"': "''", "|": "l", "1": "l", "I": "l", "0": "O", "%": "\xba/\u2080", "m": "rn"}
)
"""The table's rows for ASCII. With these, most names need not load it: 12 ms and 3.6 MB."""


class _Lookalike(Struct, gc=False):
    text: str = field(name="c")


@cache
def prototypes() -> dict[int, str]:
    """Unicode's table. The library lists each pair both ways, so the prototype must be found."""
    # Its own loader would keep every character's name as well, which takes 7 MB.
    data = (files("confusable_homoglyphs") / "confusables.json").read_bytes()
    alike = json.decode(data, type=dict[str, tuple[_Lookalike, ...]])

    def rank(text: str) -> tuple[int, int, str]:
        return -len(alike[text]), -len(text), text

    table = {}
    for text, others in alike.items():
        prototype = min(text, others[0].text, key=rank)
        # It puts left-to-right marks around the letters of scripts that run the other way.
        if prototype != text and len(letter := text.strip("\u200e")) == 1:
            table[ord(letter)] = prototype.strip("\u200e")
    return table


def skeleton(text: str) -> str:
    table = ASCII_PROTOTYPES if text.isascii() else prototypes()
    plain = unicodedata.normalize("NFD", text).translate(table)
    return unicodedata.normalize("NFD", plain).translate(_ONE_CASE).translate(table)


def usual_skeletons(name: str) -> set[str]:
    """Of the name as it is written, and in lower case, capitals and title case."""
    key = name_key(name)
    return {skeleton(each) for each in {_visible(name), key, key.upper(), key.title()}}


def all_skeletons(name: str, worth_going_on: Callable[[str], bool]) -> set[str]:
    """With every mix of cases, except those with a start that is not `worth_going_on` from.

    There could be a million, so a caller must rule most of them out.
    """
    found = {""}
    for letter in name_key(name):
        looks = {skeleton(letter), skeleton(letter.upper())}
        found = {start + look for start in found for look in looks}
        if len(found) > 1:
            found = set(filter(worth_going_on, found))
    return found | usual_skeletons(name)


def _visible(name: str) -> str:
    return " ".join("".join(each for each in name if each == " " or name_key(each)).split())
