"""Keys and mouse in, moves out."""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Literal, Protocol

from solrace.assist import finishing_line, safe_move
from solrace.errors import IllegalMove
from solrace.moves import DRAW, UNDO, Move, Position
from solrace.rules import Rules
from solrace_client.table import gestures
from solrace_client.table.cursor import ARROWS, step
from solrace_client.table.gestures import Selection, WrongKey
from solrace_client.table.keys import (
    HOME,
    SHORTEN,
    UNDO_KEY,
    answers_cards,
    in_lane,
    picks_up,
    pile_for,
    pile_keys,
)
from solrace_client.table.marks import DRAW_BUTTON, Marks, Spot

LOCK_SECONDS = 1.0

MouseAction = Literal["down", "up", "right"]

KEY_NAMES = {" ": "space", "c-h": "backspace", "c-i": "tab", "c-m": "enter", "c-j": "enter"}


class Board(Protocol):
    """What the controls play on."""

    @property
    def rules(self) -> Rules: ...

    @property
    def position(self) -> Position:
        """As the player sees it."""

    @property
    def waiting(self) -> bool:
        """Whether a card is on its way from the server."""

    def play(self, move: Move) -> object:
        """Make a move, or raise IllegalMove with the reason."""


class Controls:
    """One player's hands on one board. Show `marks` and `message` after each call."""

    def __init__(self, board: Board, clock: Callable[[], float] = time.monotonic) -> None:
        self._board, self._clock = board, clock
        self._queue: deque[Callable[[], None]] = deque()
        self._held: Selection | None = None
        self._prefix = ""
        """The first press of a key that takes two."""
        self._cursor: int | None = None
        self._on_release: Callable[[Spot], None] | None = None
        self._locked_until = float("-inf")
        self._message = ""

    # What a screen calls.

    def key(self, key: str) -> bool:
        """Take a key, and say whether it is one of the table's.

        A key is a character, or "space", "backspace", "tab", "enter", "escape", "left", "right",
        "up" or "down". prompt_toolkit's `event.key_sequence[0].key` will do as it is. Escape is
        the table's only while there is something to cancel.
        """
        key = KEY_NAMES.get(key.lower(), key.lower())
        if key == "escape":
            busy = bool(self._held or self._prefix or self._queue) or self._cursor is not None
            self.drop()
            self._cursor, self._message = None, ""
            return busy
        action = self._action_for(key)
        if action:
            self._submit(action)
        return action is not None

    def mouse(self, action: MouseAction, spot: Spot | None) -> None:
        """Take the left button going "down" or "up", or a "right" click, at `Picture.spot_at`.

        Clicks, double clicks and drags all follow from these.
        """
        if action == "up":
            self._submit(partial(self._release, spot), fresh=False)
        else:
            self._submit(partial(self._press if action == "down" else self._right_click, spot))

    def resume(self) -> None:
        """Go on with what was typed ahead. Call it whenever the server has changed the board."""
        self._check_selection()
        while self._queue and not self._board.waiting:
            try:
                self._queue.popleft()()
            except WrongKey:
                self.drop()
                self._locked_until = self._clock() + LOCK_SECONDS
            except IllegalMove as refusal:
                self.drop(str(refusal))

    def drop(self, reason: str = "") -> None:
        """Forget the selection and what was typed ahead: a move was refused or the game is over."""
        self._queue.clear()
        self._held, self._prefix, self._on_release, self._message = None, "", None, reason

    @property
    def message(self) -> str:
        """One line on why the last input did nothing; empty if all is well."""
        self._check_selection()
        return "Wrong key: locked for a second" if self.locked_for else self._message

    @property
    def locked_for(self) -> float:
        """Seconds until a wrong key in a reaction race is forgiven. Redraw then."""
        return max(0.0, self._locked_until - self._clock())

    @property
    def marks(self) -> Marks:
        self._check_selection()
        rules, position, held = self._board.rules, self._board.position, self._held
        marks = Marks(keys=True, cursor=self._cursor, redeal=not rules.why_no_draw(position))
        if self._prefix:
            row = (n for n, pile in enumerate(rules.piles) if pile.key.startswith(self._prefix))
            return marks._replace(targets=frozenset(row))
        if not held:
            shown = gestures.in_hand(rules, position)
            return marks if shown is None else marks._replace(selection=Spot(shown, 1))
        best = gestures.best(rules, position, held)
        return marks._replace(
            selection=Spot(held.pile, gestures.lifted(rules, position, held)),
            targets=frozenset(gestures.offers(rules, position, held)),
            best=best[0] if best else None,
        )

    # Taking turns.

    def _submit(self, action: Callable[[], None], fresh: bool = True) -> None:
        # Where there is nothing to plan, a key pressed before its card shows is only a guess.
        if self.locked_for or (self._board.waiting and not self._board.rules.has_choices):
            return
        if fresh:
            self._message = ""
        self._queue.append(action)
        self.resume()

    def _check_selection(self) -> None:
        if self._held and gestures.is_stale(self._board.rules, self._board.position, self._held):
            self.drop("That pile has just changed")

    def _play(self, move: Move) -> None:
        self._held, self._prefix = None, ""
        self._board.play(move)
        if move is not UNDO:
            self._queue.appendleft(self._finish)

    def _finish(self) -> None:
        for move in finishing_line(self._board.rules, self._board.position):
            self._board.play(move)
        if self._board.rules.won(self._board.position):
            self.drop()

    # Keys.

    def _action_for(self, key: str) -> Callable[[], None] | None:
        rules = self._board.rules
        if len(key) == 1 and any(key in name for name in pile_keys(rules)):
            return partial(self._pile_key, key)
        if key in ARROWS:
            return partial(self._move_cursor, key)
        actions: dict[str, Callable[[], None]] = {
            "space": self._draw,
            "backspace": partial(self._play, UNDO),
            UNDO_KEY: partial(self._play, UNDO),
            "tab": self._send_safe_cards,
            "enter": self._enter,
            SHORTEN: self._shorten,
        }
        if rules.foundations and picks_up(rules):
            actions[HOME] = self._send_home
        return actions.get(key)

    def _pile_key(self, press: str) -> None:
        rules, piles = self._board.rules, self._board.position.piles
        keys, key = pile_keys(rules), self._prefix + press
        self._prefix, self._cursor = "", None
        if answers_cards(rules) and not rules.progress(self._board.position):
            raise IllegalMove("Press Space to turn the first card")
        if key in keys:
            pile = pile_for(rules, piles, key)
            if in_lane(rules, pile) and (not piles[pile] or rules.is_covered(piles, pile)):
                raise IllegalMove(f"Lane {key} has no free card")
            self._point(Spot(pile))
        elif any(name.startswith(press) for name in keys):
            self._prefix = press
        else:
            raise IllegalMove("Press the row first, then the column")

    def _move_cursor(self, arrow: str) -> None:
        start = self._held.pile if self._held and self._cursor is None else self._cursor
        self._cursor = step(self._board.rules, self._board.position.piles, start, arrow)

    def _enter(self) -> None:
        if self._cursor is None:
            self._move_cursor("right")
        else:
            self._point(Spot(self._cursor))

    def _shorten(self) -> None:
        if self._held:
            self._held = self._held._replace(size=0, shortened=self._held.shortened + 1)

    def _draw(self) -> None:
        if gestures.asked_for(self._board.rules, self._board.position):
            raise WrongKey
        self._play(DRAW)

    def _send_home(self) -> None:
        if not self._held:
            raise IllegalMove("Pick a card first, then send it home")
        self._play(gestures.homeward(self._board.rules, self._held))

    def _send_safe_cards(self, first: bool = True) -> None:
        move = safe_move(self._board.rules, self._board.position)
        if move:
            # The rest wait their turn, since this move may uncover a card that has yet to arrive.
            self._queue.appendleft(partial(self._send_safe_cards, first=False))
            self._play(move)
        elif first:
            self._held, self._message = None, "No card is safe to send home"

    # The mouse.

    def _press(self, spot: Spot | None) -> None:
        rules, position, held = self._board.rules, self._board.position, self._held
        self._cursor = self._on_release = None
        if spot is None:
            self._held, self._prefix = None, ""
        elif spot == DRAW_BUTTON or (spot.pile == rules.stock and not position.piles[spot.pile]):
            self._draw()
        elif rules.presses == 1 and spot.pile == rules.stock and rules.piles[spot.pile].gives:
            self._on_release = partial(self._drop_on, spot.pile, False)
        elif held and held.pile == spot.pile:
            # A second click on one card, or the start of a drag: only the release can tell.
            self._held = gestures.select(rules, position, spot)
            self._on_release = partial(self._drop_on, spot.pile, self._held.size == held.size)
        else:
            self._point(spot)
            if self._held:
                self._on_release = partial(self._drop_on, spot.pile, False)

    def _release(self, spot: Spot | None) -> None:
        action, self._on_release = self._on_release, None
        if action and spot and spot != DRAW_BUTTON:
            action(spot)

    def _drop_on(self, source: int, again: bool, spot: Spot) -> None:
        if spot.pile != source or again:
            self._point(spot)

    def _right_click(self, spot: Spot | None) -> None:
        self._held = None
        self._press(spot)
        self._on_release = None
        if spot and self._held:
            self._point(spot)

    # Pointing at a pile, by whatever means.

    def _point(self, spot: Spot) -> None:
        rules, position = self._board.rules, self._board.position
        if spot.pile == rules.stock and not rules.piles[spot.pile].gives:
            self._draw()
        elif self._held:
            self._play(gestures.toward(rules, position, self._held, spot.pile))
        elif move := gestures.one_touch(rules, position, spot.pile):
            self._play(move)
        else:
            self._held = gestures.select(rules, position, spot)
