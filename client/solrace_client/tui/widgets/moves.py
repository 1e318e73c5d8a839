"""One move, in words and as marks on the table."""

from solrace.cards import DOWN, label
from solrace.moves import Move, Position
from solrace.rules import Rules
from solrace_client.table import Marks, Spot


def describe(rules: Rules, position: Position, move: Move) -> str:
    def card(pile: int, depth: int = 1) -> str:
        cards = position.piles[pile]
        return label(cards[-depth] & ~DOWN) if cards else "space"

    if move.kind == "draw":
        return "draw"
    if move.kind == "pick":
        return f"turn {card(move.source)}"
    if move.kind == "pair":
        return f"{card(move.source)} + {card(move.target)}"
    role = rules.piles[move.target].role
    where = card(move.target) if role == "column" else "home" if role == "foundation" else role
    return f"{card(move.source, move.size)} → {where}"


def marked(marks: Marks, move: Move) -> Marks:
    """Shows the move that comes next."""
    if move.kind == "draw":
        return marks
    best = move.target if move.target >= 0 else None
    return marks._replace(selection=Spot(move.source, move.size), best=best)
