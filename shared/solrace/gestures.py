"""Which move a player means by pointing at piles. A move meant need not be legal."""

from typing import NamedTuple

from solrace.best_move import best_move
from solrace.cards import KING, PACK, concealed, describe, label, ranks_of
from solrace.errors import IllegalMove
from solrace.keys import in_lane, pile_for, pile_keys
from solrace.moves import DRAW, Move, Position
from solrace.rules import Rules


class WrongKey(IllegalMove):
    """A key that would have moved at once if it had been right. It costs the player a moment."""


class Selection(NamedTuple):
    """The first half of a move."""

    pile: int
    cards: bytes
    """The pile as it looked, to notice if somebody else changes it."""
    size: int = 0
    """How many cards the player clicked on; 0 leaves that to the target."""
    shortened: int = 0


def select(rules: Rules, position: Position, pile: int, size: int = 0) -> Selection:
    """Pick up cards, or raise IllegalMove if the pile has none to give."""
    rules.lift(position.piles, pile)
    size = size if size <= reach(rules, position, pile) else 0
    return Selection(pile, concealed(position.piles[pile]), size)


def from_rank(rules: Rules, position: Position, held: Selection, rank: int) -> Selection:
    """The selection, cut to the shortest run that starts with a card of this rank."""
    size = ranks_of(held.cards)[::-1].find(rank, 0, reach(rules, position, held.pile)) + 1
    if not size:
        wanted = describe(PACK[rank - 1 :: KING])
        raise IllegalMove(f"No run in that column starts with {wanted}")
    return Selection(held.pile, held.cards, size)


def free_pile(rules: Rules, piles: tuple[bytes, ...], key: str) -> int:
    """The pile that a key points at, or IllegalMove if its lane has no card to point at."""
    pile = pile_for(rules, piles, key)
    if in_lane(rules, pile) and (not piles[pile] or rules.is_covered(piles, pile)):
        raise IllegalMove(f"Lane {key} has no free card")
    return pile


def is_stale(rules: Rules, position: Position, held: Selection) -> bool:
    changed = concealed(position.piles[held.pile]) != held.cards
    return changed or rules.is_covered(position.piles, held.pile)


def one_touch(rules: Rules, position: Position, pile: int) -> Move:
    """The move meant by one pile alone, in a game where no card is picked up first."""
    # Piles that lie side by side and share a key, as an hour's two do, are one place to point at.
    key = rules.piles[pile].key
    place = pile_keys(rules)[key] if key and not in_lane(rules, pile) else (pile,)
    for move in rules.moves(position):
        if any(n in place for n in rules.gesture(position, move)):
            return move
    if asked_for(rules, position):
        raise WrongKey
    givers, takers = _givers_and_takers(rules)
    if pile in givers and len(takers) == 1:
        return rules.notation.transfer(pile, takers[0], 1)
    if pile in takers and len(givers) == 1:
        return rules.notation.transfer(givers[0], pile, 1)
    if givers:
        raise IllegalMove("Pick a free card" if len(takers) == 1 else "Pick an empty place")
    picks = any(move.kind == "pick" for move in rules.moves(position))
    return rules.notation.pick(pile) if picks else DRAW


def asked_for(rules: Rules, position: Position) -> tuple[int, ...]:
    """The piles to point at for the next draw, in a game where Space will not do."""
    return () if rules.why_no_draw(position) else rules.gesture(position, DRAW)


def in_hand(rules: Rules, position: Position) -> int | None:
    """Where a move takes one key: the pile whose top card the next move must answer."""
    if rules.presses != 1:
        return None
    if asked := asked_for(rules, position):
        return pile_keys(rules)[rules.piles[asked[0]].key][-1]
    lone = (side[0] for side in _givers_and_takers(rules) if len(side) == 1)
    return next((n for n in lone if position.piles[n]), None)


def offers(rules: Rules, position: Position, held: Selection) -> dict[int, Move]:
    """For each pile that the selection can legally go to, the move that would take it there."""
    chosen = {}
    for target, moves in _legal(rules, position, held).items():
        exact = [move for move in moves if move.size == held.size]
        chosen[target] = exact[0] if exact else moves[min(held.shortened, len(moves) - 1)]
    return chosen


def best(rules: Rules, position: Position, held: Selection) -> tuple[int, Move] | None:
    """The best of `offers`, keeping to the very card that was clicked if that has a move."""
    moves = offers(rules, position, held)
    exact = {target: move for target, move in moves.items() if move.size == held.size}
    targets = {move: target for target, move in reversed((exact or moves).items())}
    move = best_move(rules, position, (exact or moves).values())
    return (targets[move], move) if move else None


def lifted(rules: Rules, position: Position, held: Selection) -> int:
    """How many cards to show as selected."""
    if held.shortened:
        longest = max(_legal(rules, position, held).values(), key=len, default=[])
        if longest:
            return longest[min(held.shortened, len(longest) - 1)].size
    return held.size or reach(rules, position, held.pile)


def toward(rules: Rules, position: Position, held: Selection, target: int) -> Move:
    """The move meant by a second pile."""
    if target == held.pile:
        if found := best(rules, position, held):
            return found[1]
        card = label(held.cards[-(held.size or 1)])
        if offers(rules, position, held):
            raise IllegalMove(f"No move of {card} makes progress; say where it should go")
        raise IllegalMove(f"{card} has nowhere to go")
    legal, source, pile = offers(rules, position, held), rules.piles[held.pile], rules.piles[target]
    if target in legal:
        return legal[target]
    if pile.role == "foundation":
        return homeward(rules, held)
    if pile.gives and not pile.takes and not source.takes:
        return rules.notation.pair(held.pile, target)
    return rules.notation.transfer(
        held.pile, target, _likely_size(rules, position, held, target), True
    )


def homeward(rules: Rules, held: Selection) -> Move:
    return rules.notation.transfer(held.pile, rules.foundations[0], 1)


def _givers_and_takers(rules: Rules) -> tuple[list[int], list[int]]:
    return [n for n, _ in rules.givers], [n for n, _ in rules.takers]


def reach(rules: Rules, position: Position, pile: int) -> int:
    grip = rules.piles[pile].gives
    return grip.reach(position.piles[pile]) if grip else 0


def _legal(rules: Rules, position: Position, held: Selection) -> dict[int, list[Move]]:
    """The selection's legal moves by the other pile that they involve, longest run first."""
    found: dict[int, list[Move]] = {}
    for move in rules.moves(position):
        if move.kind == "pair" and held.pile in (move.source, move.target):
            found[move.source + move.target - held.pile] = [move]
        elif move.kind == "transfer" and move.source == held.pile:
            found.setdefault(move.target, []).append(move)
            # The rules list only the first empty cell or foundation, but any of them will do.
            for other in move.choices:
                if other != move.target and position.piles[other] == position.piles[move.target]:
                    found[other] = [rules.notation.transfer(held.pile, other, 1, True)]
    return {n: sorted(found[n], key=lambda move: -move.size) for n in sorted(found)}


def _likely_size(rules: Rules, position: Position, held: Selection, target: int) -> int:
    """The run that an illegal move was probably about, so that its refusal is to the point."""
    build, under = rules.piles[target].takes, position.piles[target]
    if not (build and build.runs):
        return 1
    wanted = build.on[under[-1]] if under else build.on_empty
    most = reach(rules, position, held.pile)
    fitting = (size for size in range(1, most + 1) if held.cards[-size] in wanted)
    return next(fitting, held.size or 1)
