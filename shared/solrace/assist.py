"""Moves that go without saying, found from face-up cards alone."""

from collections.abc import Iterable

from solrace.cards import DOWN, PACK, rank, suit
from solrace.moves import Move, Position
from solrace.rules import Rules


def homeward(rules: Rules, position: Position) -> list[Move]:
    """The legal moves to a foundation that builds up in suit, lowest card first."""
    moves = (
        move
        for move in rules.moves(position)
        if move.kind == "transfer" and rules.piles[move.target].up_from_ace
    )
    return sorted(moves, key=lambda move: rank(position.piles[move.source][-1]))


def is_safe(rules: Rules, position: Position, card: int) -> bool:
    """Whether no card still in play could ever need this one to lie on."""
    column = rules.piles[rules.columns[0]]
    build, grip = column.takes, column.gives
    # An ace goes home rather than on a two, unless it can move with cards lying on it.
    aces_carry = grip is not None and grip.reach(PACK[:2]) > 1
    if build is None or (rank(card) <= 2 and not aces_carry):
        return True
    home = b"".join(position.piles[n] for n in rules.foundations)
    copies = len(rules.pack) // len(PACK)
    needed = (other for other in build.on[card] if other != card - 1 or copies > 1)
    return all(home.count(other) == copies for other in needed)


def safe_move(rules: Rules, position: Position) -> Move | None:
    """A move home that gives up no place to build on."""
    for move in homeward(rules, position):
        if is_safe(rules, position, position.piles[move.source][-1]):
            return move
    return None


def finishing_line(rules: Rules, position: Position) -> list[Move]:
    """The moves that win, if every one of them goes to a foundation; otherwise none."""
    if any(pile and pile[0] & DOWN for pile in position.piles):
        return []
    line = []
    while not rules.won(position):
        moves = homeward(rules, position)
        if not moves:
            return []
        line.append(moves[0])
        position = rules.apply(position, moves[0])
    return line


def best_move(rules: Rules, position: Position, moves: Iterable[Move]) -> Move | None:
    """Of one card's legal moves, the one that a player most likely wants; the first on a tie.

    That is a foundation, then a build in suit, another build, a space, a free cell. A pair takes
    its partner from the table before the waste, and from the waste before the stock.
    """
    return min(moves, key=lambda move: _preference(rules, position, move), default=None)


def _preference(rules: Rules, position: Position, move: Move) -> tuple[int, int]:
    if move.kind == "pair":
        piles = move.source, move.target
        return 1, (rules.waste in piles) + 2 * (rules.stock in piles)
    source, target = position.piles[move.source], position.piles[move.target]
    role = rules.piles[move.target].role
    if role == "foundation":
        order = 0
    elif target:
        order = 1 if suit(target[-1]) == suit(source[-move.size]) else 2
    elif role == "cell":
        order = 4
    else:
        changes_nothing = move.source in rules.columns and move.size == len(source)
        order = 5 if changes_nothing else 3
    return order, -move.size
