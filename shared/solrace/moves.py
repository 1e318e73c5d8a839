"""Positions, moves and the notation of moves."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from solrace.errors import UnreadableMove, quoted
from solrace.piles import Pile


class Position(NamedTuple):
    piles: tuple[bytes, ...]
    """In the order of `Rules.piles`, each from its bottom card to its top card."""
    stage: int = 1
    """The one thing that the cards do not tell; in most games, the pass through the stock."""


@dataclass(frozen=True, slots=True)
class Move:
    """A move is its notation; the other fields spell that out as indexes of piles."""

    text: str
    kind: Literal["transfer", "pair", "pick", "draw", "undo"] = field(compare=False)
    source: int = field(default=-1, compare=False)
    target: int = field(default=-1, compare=False)
    """Where the cards land, or a pair's second pile. Exact in any move that the rules return."""
    size: int = field(default=1, compare=False)
    choices: tuple[int, ...] = field(default=(), compare=False)
    """For `t1-f` and `t1-c`: the piles of which the first that takes the card is meant."""

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Move({self.text!r})"


DRAW = Move("d", "draw")
UNDO = Move("u", "undo")

_PILE = "[a-z][0-9]{0,2}"
_SHAPE = re.compile(rf"({_PILE})(?:-({_PILE})(?:/([1-9][0-9]{{0,2}}))?|\+({_PILE}))?")


class Notation:
    """Makes and reads one game's moves. Each is made once, so a history is a list of pointers."""

    def __init__(self, piles: Sequence[Pile]) -> None:
        self._names = [pile.name for pile in piles]
        self.index = {name: n for n, name in enumerate(self._names)}
        self._groups = {
            letter: tuple(n for n, name in enumerate(self._names) if name[0] == letter)
            for letter in "fc"
            if f"{letter}1" in self.index
        }
        self.transfer = cache(self._transfer)
        self.pair = cache(self._pair)
        self.pick = cache(self._pick)
        self.parse = lru_cache(maxsize=4096)(self._parse)

    def _transfer(self, source: int, target: int, size: int, exact: bool = False) -> Move:
        name = self._names[target]
        choices = () if exact else self._groups.get(name[0], ())
        text = f"{self._names[source]}-{name[0] if choices else name}"
        if size > 1:
            text += f"/{size}"
        return Move(text, "transfer", source, target, size, choices)

    def _pair(self, one: int, other: int) -> Move:
        one, other = sorted((one, other), key=lambda n: ("ptswcf".index(self._names[n][0]), n))
        return Move(f"{self._names[one]}+{self._names[other]}", "pair", one, other)

    def _pick(self, pile: int) -> Move:
        return Move(self._names[pile], "pick", pile)

    def _parse(self, text: str) -> Move:
        clean = "".join(text.lower().split())
        if clean in ("d", "u"):
            return DRAW if clean == "d" else UNDO
        shape = _SHAPE.fullmatch(clean)
        if not shape:
            raise UnreadableMove(f"{quoted(text)} is not a move; moves look like t1-t2, w-f or d")
        source, target, size, partner = shape.groups()
        if partner:
            return self.pair(self._find(source), self._find(partner))
        if not target:
            return self.pick(self._find(source))
        group = self._groups.get(target)
        landing = group[0] if group else self._find(target)
        return self._transfer(self._find(source), landing, int(size or 1), exact=not group)

    def _find(self, name: str) -> int:
        if name not in self.index:
            raise UnreadableMove(f"This game has no pile {name}")
        return self.index[name]
