"""Whether a position from elsewhere is a whole game, and fit to race on."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from solrace.cards import DOWN, UNKNOWN, count_down, face_up, label, rank
from solrace.errors import BadInput
from solrace.moves import Position
from solrace.positions import checked_position
from solrace.rules import Rules


def missing_cards(rules: Rules, position: Position) -> bytes:
    """The cards of the pack that a position lacks, if it holds fewer than a deal does."""
    cards = face_up(b"".join(position.piles))
    if len(cards) >= len(b"".join(rules.deal("").piles)):
        return b""
    return bytes((Counter(rules.pack) - Counter(cards)).elements())


def missing_in_words(rules: Rules, position: Position) -> str:
    """Such as "K♠ is missing"; empty for a whole game."""
    dealt = len(b"".join(rules.deal("").piles))
    missing, short = missing_cards(rules, position), dealt - len(b"".join(position.piles))
    if not missing:
        return ""
    if len(missing) != short:  # The game deals only part of its pack, or some cards are unknown.
        return f"{short} of the {dealt} cards {'is' if short == 1 else 'are'} missing"
    *others, last = _spans(sorted(missing))
    names = f"{', '.join(others)} and {last}" if others else last
    return f"{names} {'is' if short == 1 else 'are'} missing"


def _spans(cards: list[int]) -> Iterator[str]:
    """Each card's name, with three or more in a row as "3♠ to K♠"."""
    for _, group in groupby(enumerate(cards), lambda each: each[1] - each[0]):
        run = [label(card) for _, card in group]
        yield from run if len(run) < 3 else [f"{run[0]} to {run[-1]}"]


def check_fit_to_race(rules: Rules, position: Position) -> None:
    """Raises BadInput, with the cause, unless the position can stand in for a deal."""
    checked_position(rules, position.piles, position.stage)
    if UNKNOWN in face_up(b"".join(position.piles)):
        raise BadInput("A race needs to know every card, and this board has ??")
    if missing := missing_in_words(rules, position):
        raise BadInput(f"A race needs all the cards, and {missing}")
    dealt = rules.deal("")
    if len(b"".join(position.piles)) > (count := len(b"".join(dealt.piles))):
        raise BadInput(f"{rules.title} is played with {count} cards, and this board has more")
    for n in range(len(rules.piles)):
        _check_sides(rules, position.piles, dealt.piles, n)
        _check_foundation(rules, position.piles[n], n)
    if rules.won(position):
        raise BadInput("This board is already won")
    if rules.status(position) == "lost":
        raise BadInput("This board has no legal move")


def _check_sides(rules: Rules, piles: tuple[bytes, ...], dealt: tuple[bytes, ...], n: int) -> None:
    """Cards lie face down only where a deal can leave them so, and a stock hides all it should."""
    pile, cards = rules.piles[n], piles[n]
    alike = [m for m in rules.with_role(pile.role) if dealt[m]]
    down = count_down(cards)
    if down and not any(count_down(dealt[m]) for m in alike):
        raise BadInput(f"{pile.name} has a face-down card, which {rules.spec} never has there")
    hides_top = any(dealt[m][-1] & DOWN and not rules.is_covered(dealt, m) for m in alike)
    if cards and down == len(cards) and not (hides_top or rules.is_covered(piles, n)):
        raise BadInput(f"The top card of {pile.name} must be face up")
    if pile.role == "stock" and len(cards) - down > (0 if hides_top else 1):
        raise BadInput("The stock's cards must be face down, as in <4C>")


def _check_foundation(rules: Rules, cards: bytes, n: int) -> None:
    pile = rules.piles[n]
    if pile.up_from_ace and cards:
        ace = cards[0] - rank(cards[0]) + 1
        if cards != bytes(range(ace, ace + len(cards))):
            raise BadInput(f"{pile.name} must go up in suit from the ace")
