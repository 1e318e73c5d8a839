"""What a client with no rules sends in place of a move. docs/thin-clients.md has the notation."""

import re

from solrace import gestures
from solrace.assist import safe_move
from solrace.errors import IllegalMove
from solrace.keys import picks_up, pile_keys
from solrace.moves import DRAW, UNDO, Move, Position
from solrace.rules import Rules
from solrace.text import printable
from solrace.view import Board

_SENT_AHEAD = re.compile(r"([0-9]+)(>>?)(.*)")
_POINTING = re.compile(r"(.+)\?([^/]*)(?:/([0-9]+))?")


def read_move(board: Board, text: str) -> Move:
    """A move, or a gesture sent ahead. A question raises IllegalMove with its answer."""
    ahead = _SENT_AHEAD.fullmatch(text)
    if not ahead and "?" not in text:
        return board.rules.notation.parse(text)
    rules, now = board.rules, board.known(board.now)
    if not ahead:
        raise IllegalMove(f"That is a legal move: send {_meant(rules, now, text)}")
    count, arrows, gesture = ahead.groups()
    if int(count) != board.moves or (arrows == ">>" and safe_move(rules, now)):
        raise IllegalMove("That was meant for another position")
    return _meant(rules, now, gesture)


def _meant(rules: Rules, now: Position, gesture: str) -> Move:
    """The legal move that the terminal would make. Its refusals are the terminal's too."""
    try:
        if pointing := _POINTING.fullmatch(gesture):
            move = _pointed(rules, now, *pointing.groups(""))
        elif (move := rules.notation.parse(gesture)) is DRAW and gestures.asked_for(rules, now):
            raise gestures.WrongKey
    except gestures.WrongKey:
        raise IllegalMove("Wrong key") from None
    return move if move is UNDO else rules.check(now, move)


def _pointed(rules: Rules, now: Position, first: str, second: str, size: str) -> Move:
    source = _pile(rules, now, first)
    if not picks_up(rules):
        return gestures.one_touch(rules, now, source)
    held = gestures.select(rules, now, source, int(size or 0))
    if second == "f" and rules.foundations:
        return gestures.homeward(rules, held)
    if second:
        return gestures.toward(rules, now, held, _pile(rules, now, second))
    best = gestures.toward(rules, now, held, source)
    onto_cards = [n for n in gestures.offers(rules, now, held) if now.piles[n]]
    if len(onto_cards) > 1 and not best.text.endswith("-f"):
        raise IllegalMove("It fits on several cards; say where it should go")
    return best


def _pile(rules: Rules, now: Position, name: str) -> int:
    """By its name, or by `@` and its key."""
    if name.startswith("@") and name[1:] in pile_keys(rules):
        return gestures.free_pile(rules, now.piles, name[1:])
    if name not in rules.notation.index:
        raise IllegalMove(f"This game has no pile {printable(name)}")
    return rules.notation.index[name]
