"""Keys and mouse in, moves out."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Literal

from solrace import gestures
from solrace.assist import safe_move
from solrace.errors import IllegalMove
from solrace.gestures import Selection, WrongKey
from solrace.keys import (
    FROM_RANK,
    HOME,
    LOCK_SECONDS,
    RANKS_BY_KEY,
    SHORTEN,
    UNDO_KEY,
    answers_cards,
    moves_runs,
    picks_up,
    pile_keys,
)
from solrace.moves import DRAW, Move, Position
from solrace_client.table.autoplay import Autoplay, Board
from solrace_client.table.cursor import ARROWS, step
from solrace_client.table.marks import DRAW_BUTTON, Marks, Spot

MouseAction = Literal["down", "up", "right"]

KEY_NAMES = {" ": "space", "c-h": "backspace", "c-i": "tab", "c-m": "enter", "c-j": "enter"}


class Controls:
    """One player's hands on one board. Show `marks` and `message` after each call.

    With `auto_home`, safe cards go home after every move. With `one_key`, a pile's key makes its
    best move at once. `by_moves` says that moves are scored, so none is spent unasked that the
    player could have saved. `known` gives the position with the face-down cards that the player
    has seen, which lets more games finish by themselves.
    """

    def __init__(
        self,
        board: Board,
        clock: Callable[[], float] = time.monotonic,
        *,
        auto_home: bool = False,
        one_key: bool = False,
        by_moves: bool = False,
        known: Callable[[], Position] | None = None,
    ) -> None:
        self._board, self._clock, self._one_key = board, clock, one_key
        self._autoplay = Autoplay(board, by_moves, known)
        # An undo would have to take those moves back too, and each of them would count.
        self._auto_home = auto_home and not by_moves
        self._queue: deque[Callable[[], None]] = deque()
        self._held: Selection | None = None
        self._prefix = ""
        """The first press of a key that takes two."""
        self._by_hand = False
        """With `one_key`: the next pile's key only picks its cards up."""
        self._rank_is_next = False
        self._cursor: int | None = None
        self._on_release: Callable[[Spot], None] | None = None
        self._locked_until = float("-inf")
        self._message = ""

    # What a screen calls.

    def key(self, key: str) -> bool:
        """Take a key, and say whether it is one of the table's.

        A key is a character, or "space", "backspace", "tab", "enter", "escape", "left", "right",
        "up", "down" or "c-z". prompt_toolkit's `event.key_sequence[0].key` will do as it is.
        Escape is the table's only while there is something to cancel.
        """
        key = KEY_NAMES.get(key.lower(), key.lower())
        if key == "escape":
            begun = self._held or self._prefix or self._by_hand or self._queue
            busy = bool(begun) or self._cursor is not None
            self.drop()
            self._cursor, self._message = None, ""
            return busy
        action = self._action_for(key)
        if action:
            self._rank_is_next = key == FROM_RANK and not self.locked_for
            self._submit(action)
        return action is not None

    def mouse(self, action: MouseAction, spot: Spot | None) -> None:
        """Take the left button going "down" or "up", or a "right" click, at `Picture.spot_at`.

        Clicks, double clicks and drags all follow from these.
        """
        self._rank_is_next = False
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
            except IllegalMove as refusal:
                self._refuse(refusal)

    def drop(self, reason: str = "") -> None:
        """Forget the selection and what was typed ahead: a move was refused or the game is over."""
        self._queue.clear()
        self._let_go()
        self._rank_is_next, self._on_release, self._message = False, None, reason

    def redo(self, undone: Sequence[Move]) -> None:
        """Bring back all that one undo took, from the moves taken back so far, the next last."""
        self._autoplay.redo(undone)

    @property
    def message(self) -> str:
        """One row on why the last input did nothing, or what it needs next; often empty."""
        self._check_selection()
        if self.locked_for:
            return f"{self._message or 'Wrong key'} · locked for a second"
        return self._message

    @property
    def locked_for(self) -> float:
        """Seconds until a wrong key is forgiven. Redraw then."""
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

    def _refuse(self, refusal: IllegalMove) -> None:
        """Cancel what was typed after a refused move, since it was meant for another position."""
        rules = self._board.rules
        lost = rules.status(self._board.position) == "lost"
        if isinstance(refusal, WrongKey) and not lost:
            self._locked_until = self._clock() + LOCK_SECONDS
        # A player who must undo needs the screen's "No move is left" more than any other reason.
        self.drop("" if lost and rules.undoable else str(refusal))

    def _play(self, move: Move, send_safe_cards: bool = False) -> None:
        self._let_go()
        self._autoplay.play(move)
        self._queue.appendleft(partial(self._follow_up, send_safe_cards or self._auto_home))

    def _follow_up(self, send_safe_cards: bool) -> None:
        if self._board.rules.won(self._board.position):
            self.drop()
        elif self._autoplay.follow_up(send_safe_cards):
            # The rest wait their turn, since a card may have turned up that has yet to arrive.
            self._queue.appendleft(partial(self._follow_up, send_safe_cards))

    def _let_go(self) -> None:
        self._held, self._prefix, self._by_hand = None, "", False

    # Keys.

    def _action_for(self, key: str) -> Callable[[], None] | None:
        rules = self._board.rules
        if self._rank_is_next and key in RANKS_BY_KEY:
            return partial(self._lift_from, RANKS_BY_KEY[key])
        if len(key) == 1 and any(key in name for name in pile_keys(rules)):
            return partial(self._pile_key, key)
        if key in ARROWS:
            return partial(self._move_cursor, key)
        actions: dict[str, Callable[[], None]] = {
            "space": self._draw,
            "backspace": self._undo,
            UNDO_KEY: self._undo,
            "c-z": self._undo,
            "tab": self._send_safe_cards,
            "enter": self._enter,
            SHORTEN: self._shorten,
        }
        if rules.foundations and picks_up(rules):
            actions[HOME] = self._send_home
        if moves_runs(rules):
            actions[FROM_RANK] = self._ask_for_rank
        return actions.get(key)

    def _pile_key(self, press: str) -> None:
        rules, piles = self._board.rules, self._board.position.piles
        keys, key = pile_keys(rules), self._prefix + press
        self._prefix, self._cursor = "", None
        if answers_cards(rules) and not rules.progress(self._board.position):
            raise IllegalMove("Press Space to turn the first card")
        if key in keys:
            at_once = self._one_key and picks_up(rules) and not (self._held or self._by_hand)
            with _wrong_key_if(at_once or rules.presses == 1):
                spot = Spot(gestures.free_pile(rules, piles, key))
                self._point(spot)
                if at_once:
                    self._make_best_move(spot)
        elif any(name.startswith(press) for name in keys):
            self._prefix = press
        else:
            raise IllegalMove("Press the row first, then the column")

    def _make_best_move(self, spot: Spot) -> None:
        """With `one_key`, a destination's key would not be taken as one, so do not ask for it."""
        rules, position, held = self._board.rules, self._board.position, self._held
        if held and not gestures.best(rules, position, held) and self.marks.targets:
            raise IllegalMove(f"That makes no progress; to choose a move, press {SHORTEN} first")
        self._point(spot)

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
        elif self._one_key and picks_up(self._board.rules):
            self._by_hand, self._message = True, "Pick a card, then where it goes"

    def _ask_for_rank(self) -> None:
        if not self._held:
            raise IllegalMove("Pick a column first, then the rank of the card to move")
        self._message = "From which card? Press its rank: 1-0, j, q or k"

    def _lift_from(self, rank: int) -> None:
        self._message = ""
        if self._held:
            rules, position = self._board.rules, self._board.position
            self._held = gestures.from_rank(rules, position, self._held, rank)

    def _draw(self) -> None:
        if gestures.asked_for(self._board.rules, self._board.position):
            raise WrongKey
        self._play(DRAW)

    def _send_home(self) -> None:
        if not self._held:
            raise IllegalMove("Pick a card first, then send it home")
        self._play(gestures.homeward(self._board.rules, self._held))

    def _send_safe_cards(self) -> None:
        if move := safe_move(self._board.rules, self._board.position):
            self._play(move, send_safe_cards=True)
        else:
            self._let_go()
            self._message = "No card is safe to send home"

    def _undo(self) -> None:
        self._let_go()
        try:
            self._autoplay.undo()
        except IllegalMove as refusal:
            self.drop(str(refusal))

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
            self._held = gestures.select(rules, position, *spot)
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
        elif picks_up(rules):
            self._held = gestures.select(rules, position, *spot)
        else:
            with _wrong_key_if(rules.presses == 1):
                self._play(gestures.one_touch(rules, position, spot.pile))


@contextmanager
def _wrong_key_if(moves_at_once: bool) -> Iterator[None]:
    """Where one key makes a move, a refusal costs a moment, or trying every key would pay."""
    try:
        yield
    except IllegalMove as refusal:
        if moves_at_once:
            raise WrongKey(*refusal.args) from None
        raise
