"""The move that a player most likely wants for a card. It makes progress, or there is none."""

from collections.abc import Iterable

from solrace.cards import suit
from solrace.moves import Move, Position
from solrace.rules import Rules


def best_move(rules: Rules, position: Position, moves: Iterable[Move]) -> Move | None:
    """The best of one pile's legal moves; the first on a tie.

    That is a foundation, then a build in suit, another build, a space, a free cell. A pair takes
    its partner from the table before the waste, and from the waste before the stock.
    """
    return next((m for m in ranked(rules, position, moves) if is_useful(rules, position, m)), None)


def ranked(rules: Rules, position: Position, moves: Iterable[Move]) -> list[Move]:
    """Transfers and pairs, the most wanted first, whether or not they make progress."""
    return sorted(moves, key=lambda move: _preference(rules, position, move))


def _preference(rules: Rules, position: Position, move: Move) -> tuple[int, int]:
    if move.kind == "pair":
        piles = move.source, move.target
        return 1, 2 if rules.stock in piles else 1 if rules.waste in piles else 0
    source, target = position.piles[move.source], position.piles[move.target]
    role = rules.piles[move.target].role
    if role == "foundation":
        order = 0
    elif target:
        order = 1 if suit(target[-1]) == suit(source[-move.size]) else 2
    else:
        order = 4 if role == "cell" else 3
    return order, -move.size


def is_useful(rules: Rules, position: Position, move: Move) -> bool:
    if move.source in rules.foundations:
        return False
    if move.kind == "pair" or move.source not in rules.columns or move.target not in rules.columns:
        return True
    if move.size == len(position.piles[move.source]):
        return bool(position.piles[move.target])  # From space to space changes nothing.
    if not _splits_run(rules, position, move):
        return True
    after = rules.apply(position, move)
    return rules.progress(after) > rules.progress(position) or _frees(rules, position, move, after)


def _splits_run(rules: Rules, position: Position, move: Move) -> bool:
    """Whether the cards that move are on a card that they fit already."""
    cards, build = position.piles[move.source], rules.piles[move.source].takes
    if build is None or move.size == len(cards):
        return False
    return cards[-move.size] in build.on[cards[-move.size - 1]]


def _frees(rules: Rules, before: Position, split: Move, after: Position) -> bool:
    """Whether splitting a run gives the rest of it a useful move that the whole did not have."""
    had = {(m.target, m.size - split.size) for m in rules.moves(before) if m.source == split.source}
    return any(
        move.source == split.source
        and (move.target, move.size) not in had
        and (
            move.target in rules.foundations
            or (
                move.target in rules.columns
                and not _splits_run(rules, after, move)
                and is_useful(rules, after, move)
            )
        )
        for move in rules.moves(after)
    )
