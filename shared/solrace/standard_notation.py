"""FreeCell moves as its players and other solvers write them: `3a`, `a5`, `72`, `4h`."""

from collections.abc import Iterable

from solrace.errors import BadInput
from solrace.moves import Move, Position
from solrace.rules import Rules

_CELLS = "abcdefgk"  # h is home, so fc-solve calls the eighth cell k.


def check_has_standard_notation(rules: Rules) -> None:
    if not rules.cells:
        raise BadInput(f"The standard notation is for FreeCell, not {rules.title}")


def standard_notation(rules: Rules, position: Position, line: Iterable[Move]) -> list[str]:
    """Each move of a line from `position`.

    Two characters cannot say how many cards go to a space. As in fc-solve, more than one adds `v`
    and their number in hexadecimal: `72v3`.
    """
    check_has_standard_notation(rules)
    names = dict.fromkeys(rules.foundations, "h") | dict(zip(rules.cells, _CELLS, strict=False))
    names |= {n: str(number) for number, n in enumerate(rules.columns, 1)}
    written = []
    for move in line:
        move = rules.check(position, move)
        text = names[move.source] + names[move.target]
        if move.size > 1 and not position.piles[move.target]:
            text += f"v{move.size:x}"
        written.append(text)
        position = rules.apply(position, move)
    return written
