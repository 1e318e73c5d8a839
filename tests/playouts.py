"""Seeded random play, for property tests."""

import random
from contextlib import suppress

from solrace import Game, IllegalMove
from solrace.cards import DOWN
from solrace.moves import Position


def playout(game, seed, length):
    """Makes random moves on `game`, some of them undos, and yields each once it is made."""
    rng = random.Random(seed)
    for _ in range(length):
        moves = [str(move) for move in game.legal_moves()]
        if game.undoable and game.line and game.status != "won" and rng.random() < 0.12:
            moves = ["u"]
        if not moves:
            return
        move = rng.choice(moves)
        game.play(move)
        yield move


def twin_deal(rules, deal, line):
    """The deal with every card that `line` never shows changed, as far as swapping them can."""
    places = [
        (n, at)
        for n, pile in enumerate(deal.piles)
        for at, card in enumerate(pile)
        if card & DOWN and not _shows(rules, _with(deal, {(n, at): DOWN}), line)
    ]
    cards = [deal.piles[n][at] for n, at in places]
    return _with(deal, dict(zip(places, cards[1:] + cards[:1], strict=True)))


def _shows(rules, deal, line):
    """Whether the one blank card in a deal is ever turned up."""
    game = Game(rules, deal)
    with suppress(IllegalMove):
        for move in line:
            game.play(move)
            if 0 in b"".join(game.now.piles):
                return True
        return False
    return True


def _with(position, cards):
    piles = [bytearray(pile) for pile in position.piles]
    for (n, at), card in cards.items():
        piles[n][at] = card
    return Position(tuple(map(bytes, piles)))
