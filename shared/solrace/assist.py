"""The moves that a client makes for its player. None of them ever loses a win.

Everything here works from what the player knows: a card that they have not seen is a blank.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import permutations
from math import ceil

from solrace import endings
from solrace.cards import ACE, DOWN, KING, PACK, UNKNOWN, face_up, rank, ranks_of, suit
from solrace.moves import DRAW, Move, Position
from solrace.piles import UP_FROM_ACE
from solrace.rules import Rules

_LONGEST_FINISH = 300
"""A finish is sent at once, and a server takes a burst of 400 messages by default."""
_LARGEST_UNSEEN_STOCK = 24
"""Going round a larger one again and again could pass that limit."""
_MOST_BLANKS = 3
"""Up to this many unseen cards, every way that they could lie is tried."""


def safe_move(rules: Rules, position: Position) -> Move | None:
    """A move home that costs no win and no extra move."""
    for move in _moves_home(rules, position):
        if _is_safe(rules, position, move.source):
            return move
    return None


def finishing_line(rules: Rules, position: Position, by_moves: bool = False) -> list[Move]:
    """The moves that finish a game, if it is certainly won and no decision is left in it.

    Where foundations go up from the ace, they only draw and send cards home. `endings` has the
    other games.

    The line stops at a move that shows an unseen card: ask again once the card is known.
    With `by_moves`, there is a line only if no win could be shorter.
    """
    if _homes(rules):
        certain, play = _is_certain(rules, position, by_moves), _draw_and_send_home
    else:
        certain, play = bool(endings.is_certain(rules, position, by_moves)), endings.obvious_line
    if not certain:
        return []
    line = []
    for move, after in play(rules, position):
        line.append(move)
        if _blanks(after) < _blanks(position):
            break
    return line


def is_automatic(rules: Rules, position: Position, known: Position, move: Move) -> bool:
    """Whether a legal move may have needed no choice and no aimed key of its own.

    That is a draw from the stock, an undo (one key takes back several moves), or a move that a
    client makes by itself. It takes the true position and what its player knows of it, and in doubt
    it says yes.
    """
    if move.kind == "draw":
        return not rules.gesture(position, move)
    if move.kind == "undo":
        return True
    if not _homes(rules):
        return bool(endings.is_certain(rules, known, False))
    if move.kind != "transfer" or not rules.piles[move.target].up_from_ace:
        return False
    return _is_safe(rules, position, move.source) or _nothing_is_buried(rules, position)


# Safe cards.


@cache
def _homes(rules: Rules) -> tuple[int, ...]:
    return tuple(n for n, pile in enumerate(rules.piles) if pile.up_from_ace)


def _moves_home(rules: Rules, position: Position) -> list[Move]:
    """The legal moves to a foundation that builds up from the ace, lowest card first."""
    piles = position.piles
    targets = _wanted(rules, tuple([piles[n] for n in _homes(rules)]))
    sources = [
        n
        for n, _ in rules.givers
        if piles[n]
        and piles[n][-1] in targets
        and n not in rules.foundations
        and not rules.is_covered(piles, n)
    ]
    sources.sort(key=lambda n: (rank(piles[n][-1]), n == rules.waste))
    return [rules.notation.transfer(n, targets[piles[n][-1]], 1) for n in sources]


@lru_cache(maxsize=256)
def _wanted(rules: Rules, homes: tuple[bytes, ...]) -> dict[int, int]:
    """For each card that can go home now, the first foundation that takes it."""
    wanted: dict[int, int] = {}
    for n, cards in zip(_homes(rules), homes, strict=True):
        for card in UP_FROM_ACE.on[cards[-1]] if cards else UP_FROM_ACE.on_empty:
            wanted.setdefault(card, n)
    return wanted


def _is_safe(rules: Rules, position: Position, source: int) -> bool:
    piles = position.piles
    if source == rules.waste and rules.draws > 1:
        # Without this card, the rest of the stock turns up in other groups on the next pass.
        redeal_is_left = position.stage != rules.passes
        if redeal_is_left and rules.stock is not None and piles[rules.stock]:
            return False
    return piles[source][-1] in safe_cards(rules, b"".join([piles[n] for n in _homes(rules)]))


@lru_cache(maxsize=4096)
def safe_cards(rules: Rules, home: bytes) -> frozenset[int]:
    """The cards that no win needs on the table, given those on the foundations.

    Such a card is of no use as a base: whatever could lie on it is home for good, or could go
    home just as safely instead.
    """
    column, copies = rules.piles[rules.columns[0]], len(rules.pack) // len(PACK)
    come_back = any(rules.piles[n].gives for n in _homes(rules))
    # A card that moves with others on it, in order or not, may need a base while it is buried.
    carries_heaps = column.gives is not None and column.gives.reach(PACK[:2]) > 1
    safe: set[int] = set()
    settled: set[int] = set()
    for card in sorted(PACK, key=rank):
        # With two packs, the other copy may need the one foundation that is ready for it.
        is_next = rank(card) == ACE or home.count(card - 1) == copies
        if is_next and settled.issuperset(column.takes.on[card] if column.takes else ()):
            safe.add(card)
            if not carries_heaps:
                settled.add(card)
        if home.count(card) == copies and not come_back:
            settled.add(card)
    return frozenset(safe)


# Finishing.


def _blanks(position: Position) -> int:
    return b"".join(position.piles).count(DOWN)


def _draw_and_send_home(rules: Rules, position: Position) -> Iterator[tuple[Move, Position]]:
    """Each move and what it leads to, until the game is won or a whole pass changes nothing."""
    turned_over = False
    while not rules.won(position):
        if moves := _moves_home(rules, position):
            move, turned_over = moves[0], False
        elif rules.stock is None or rules.why_no_draw(position):
            return
        else:
            move = DRAW
            if not position.piles[rules.stock]:
                if turned_over:
                    return
                turned_over = True
        position = rules.apply(position, move)
        yield move, position


def _is_certain(rules: Rules, position: Position, by_moves: bool) -> bool:
    cards = face_up(b"".join(position.piles))
    blanks = cards.count(UNKNOWN)
    if not blanks:
        return _wins(rules, position, by_moves)
    if len(cards) < len(rules.pack):
        return False  # With cards missing, nobody can tell what the blanks are.
    if not by_moves and _wins_in_any_order(rules, position):
        return True
    if blanks > _MOST_BLANKS:
        return False
    unseen = (Counter(rules.pack) - Counter(cards)).elements()
    return all(_wins(rules, _filled(position, order), by_moves) for order in permutations(unseen))


def _filled(position: Position, cards: tuple[int, ...]) -> Position:
    rest = iter(cards)
    piles = (bytes(card if rank(card) else card | next(rest) for card in p) for p in position.piles)
    return Position(tuple(piles), position.stage)


def _wins(rules: Rules, position: Position, by_moves: bool) -> bool:
    if not _nothing_is_buried(rules, position):
        return False
    most = _LONGEST_FINISH
    if by_moves:  # Every card must go home, and every card in the stock must be drawn.
        stock = b"" if rules.stock is None else position.piles[rules.stock]
        most = rules.cards_left(position) + ceil(len(stock) / rules.draws)
    steps = zip(range(most), _draw_and_send_home(rules, position), strict=False)
    return any(rules.won(after) for _, (_, after) in steps)


def _wins_in_any_order(rules: Rules, position: Position) -> bool:
    """Whether the lowest card left always tops a column, or will come round in the stock."""
    piles = position.piles
    if rules.stock is None or rules.waste is None or rules.draws > 1 or rules.passes:
        return False
    columns = [piles[n] for n in rules.columns]
    return (
        len(piles[rules.stock]) + len(piles[rules.waste]) <= _LARGEST_UNSEEN_STOCK
        and UNKNOWN not in face_up(b"".join(columns))
        and all(ranks == bytes(sorted(ranks, reverse=True)) for ranks in map(ranks_of, columns))
        and all(piles[n] in PACK and ranks_of(piles[n][:1]) <= bytes([ACE]) for n in _homes(rules))
    )


def _nothing_is_buried(rules: Rules, position: Position) -> bool:
    """Whether the columns would clear with no move but home, if all other cards were at hand.

    No game finishes by itself without this, and it is quick to tell.
    """
    piles = position.piles
    columns = [bytearray(face_up(piles[n])) for n in rules.columns]
    free = set(face_up(b"".join([p for n, p in enumerate(piles) if n not in rules.columns])))
    next_up = list(PACK[::KING])  # For each suit, the lowest card that is not free yet.
    moved = True
    while moved:
        moved = False
        for column in columns:
            while column:
                card = column[-1]
                while next_up[suit(card)] in free:
                    next_up[suit(card)] += 1
                if card > next_up[suit(card)]:
                    break
                free.add(column.pop())
                moved = True
    return not any(columns)
