"""The engine: every rule that follows from a game's description of its piles.

A family subclasses `Rules`, describes its piles and its deal, and overrides what is unusual.
"""

from collections.abc import Callable, Iterator, Mapping
from operator import itemgetter
from typing import ClassVar, Literal, NamedTuple

from solrace.cards import DOWN, PACK, describe, face_down, face_up, label
from solrace.errors import BadInput, IllegalMove, quoted
from solrace.moves import DRAW, Move, Notation, Position
from solrace.piles import Pile, Role
from solrace.shuffle import shuffled

Status = Literal["playing", "won", "lost"]
Score = Literal["time", "moves", "points"]


class Option(NamedTuple):
    about: str
    values: tuple[str, ...]
    """The default comes first."""


class Rules:
    """One game with its options chosen. Holds no state of play."""

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    options: ClassVar[Mapping[str, Option]] = {}
    presets: ClassVar[Mapping[str, str]] = {}
    aliases: ClassVar[tuple[str, ...]] = ()

    pack = PACK
    goal = 52
    """The progress of a won game."""
    scores: tuple[Score, ...] = ("time", "moves")
    """How it can be scored, the default first."""
    minutes = 10
    """The default time limit."""
    undoable = True
    remembers = True
    """Whether a card that has shown stays known to its player after it is turned down again."""
    needs_proof = True
    """False where any deal makes a fair race."""
    has_choices = True
    """False where the deal decides every move. Such a game is never rated."""
    presses = 2
    draws = 1
    passes: int | None = 1
    caption_spots: tuple[tuple[float, float], ...] = ()
    """Where on the table each of `captions` starts."""

    def __init__(self, spec: str, chosen: Mapping[str, str]) -> None:
        self.spec, self.chosen = spec, chosen
        self.configure()
        self.piles = tuple(self.lay_out())
        self.notation = Notation(self.piles)
        self.index = index = self.notation.index
        self.stock, self.waste = index.get("s"), index.get("w")
        self.columns, self.cells = self.with_role("column"), self.with_role("cell")
        self.foundations, self.places = self.with_role("foundation"), self.with_role("place")
        everything = range(len(self.piles))
        self.covers = [tuple(index[name] for name in pile.covered_by) for pile in self.piles]
        self._under = [tuple(m for m in everything if n in self.covers[m]) for n in everything]
        self.givers = [(n, pile.gives) for n, pile in enumerate(self.piles) if pile.gives]
        self.takers = [(n, pile.takes) for n, pile in enumerate(self.piles) if pile.takes]
        # Free cells and foundations are each one family of piles: no card moves within a family.
        self._kin = [
            pile.role if pile.role in ("cell", "foundation") else pile.name for pile in self.piles
        ]
        self._uncleared, self._home = _getter(self.to_clear()), _getter(self.foundations)

    # What a family describes.

    def configure(self) -> None:
        """Turn `self.chosen`, the options, into attributes."""

    def lay_out(self) -> list[Pile]:
        raise NotImplementedError

    def arrange(self, cards: bytes) -> dict[str, bytes]:
        """Deal a shuffled pack into piles, by name."""
        raise NotImplementedError

    def explain(self) -> list[str]:
        """The rules for a newcomer, a sentence or two an item."""
        raise NotImplementedError

    def to_clear(self) -> tuple[int, ...]:
        """The piles that are empty in a won game."""
        return tuple(n for n in range(len(self.piles)) if n not in self.foundations)

    def with_role(self, role: Role) -> tuple[int, ...]:
        return tuple(n for n, pile in enumerate(self.piles) if pile.role == role)

    def shuffle(self, seed: str) -> bytes:
        return shuffled(self.pack, seed)

    def read_seed(self, typed: str) -> str:
        """The seed to deal and store for what a person typed, or BadInput if there is no such deal.

        Call it only on typed text: a stored seed must keep its cards, whatever it looks like.
        """
        return typed.strip()

    def deal_name(self, seed: str) -> str:
        """What players call a stored seed's deal, such as "Microsoft deal 617"; often nothing."""
        return ""

    def deal(self, seed: str) -> Position:
        dealt = self.arrange(self.shuffle(seed))
        return Position(tuple(dealt.get(pile.name, b"") for pile in self.piles))

    # Which moves are legal.

    def moves(self, position: Position) -> Iterator[Move]:
        """Every legal move but undo, in a game that is not yet won."""
        if not self.why_no_draw(position):
            yield DRAW
        piles, kin, transfer = position.piles, self._kin, self.notation.transfer
        lifts: dict[int, list[tuple[int, int]]] = {}
        for source, grip in self.givers:
            pile = piles[source]
            if pile and not (self.covers[source] and self.is_covered(piles, source)):
                for size in range(1, grip.reach(pile) + 1):
                    lifts.setdefault(pile[-size], []).append((source, size))
        served = set()
        for target, build in self.takers:
            pile = piles[target]
            wanted = build.on[pile[-1]] if pile else build.on_empty
            family = kin[target]
            for card in wanted if len(wanted) < len(lifts) else lifts:
                if card not in lifts or card not in wanted:
                    continue
                for source, size in lifts[card]:
                    if kin[source] == family or (source, size, family) in served:
                        continue
                    if size == 1 or (build.runs and size <= self.longest_run(piles, target)):
                        served.add((source, size, family))
                        yield transfer(source, target, size)

    def check(self, position: Position, move: Move) -> Move:
        """The move with its exact target, if it is legal; otherwise IllegalMove says why not."""
        if move.kind == "transfer":
            return self._check_transfer(position.piles, move)
        if move.kind != "draw":
            raise IllegalMove(f"{self.title} has no move like {move}")
        if why := self.why_no_draw(position):
            raise IllegalMove(why)
        return move

    def _check_transfer(self, piles: tuple[bytes, ...], move: Move) -> Move:
        source, target, size = move.source, move.target, move.size
        card = self.lift(piles, source, size)
        build = self.piles[target].takes
        if build is None:
            raise IllegalMove(self.why_closed(target))
        if self._kin[source] == self._kin[target]:
            same = "is already there" if source == target else f"is in a {self._kin[source]} now"
            raise IllegalMove(f"{label(card)} {same}")
        if size > 1 and not build.runs:
            raise IllegalMove(f"A {self.piles[target].role} takes one card at a time")
        for choice in move.choices or (target,):
            pile = piles[choice]
            if card in (build.on[pile[-1]] if pile else build.on_empty):
                if size > 1 and size > (most := self.longest_run(piles, choice)):
                    raise IllegalMove(f"There is room to move only {most} at once, not {size}")
                return move if choice == target else self.notation.transfer(source, choice, size)
        role = self.piles[target].role
        if not move.choices:
            raise IllegalMove(build.why_not(card, piles[target], role))
        needed = describe(under for under in PACK if card in build.on[under])
        raise IllegalMove(
            f"{label(card)} goes home after {needed}" if needed else f"Every {role} is taken"
        )

    def lift(self, piles: tuple[bytes, ...], source: int, size: int = 1) -> int:
        """The lowest of a pile's top `size` cards, if they are free to leave."""
        pile, grip = piles[source], self.piles[source].gives
        if grip is None:
            raise IllegalMove(f"Cards do not play from the {self.piles[source].role}")
        if not pile:
            raise IllegalMove(f"That {self.piles[source].role} is empty")
        if self.covers[source] and self.is_covered(piles, source):
            raise IllegalMove("That card is still covered")
        if size > len(pile):
            raise IllegalMove(f"That {self.piles[source].role} has no {size} cards")
        if pile[-size] & DOWN:
            raise IllegalMove("A face-down card cannot move")
        if size > 1 and size > grip.reach(pile):
            raise IllegalMove(grip.limit)
        return pile[-size]

    def is_covered(self, piles: tuple[bytes, ...] | list[bytes], pile: int) -> bool:
        return any(map(piles.__getitem__, self.covers[pile]))

    def longest_run(self, piles: tuple[bytes, ...], target: int) -> int:
        """The most cards that may go to `target` in one move."""
        return len(self.pack)

    def why_closed(self, target: int) -> str:
        return f"Cards cannot be put on the {self.piles[target].role}"

    def why_no_draw(self, position: Position) -> str:
        """Empty if `d` is legal."""
        if self.stock is None:
            return f"{self.title} has no stock"
        if position.piles[self.stock]:
            return ""
        if self.waste is None or not position.piles[self.waste] or self.passes == 1:
            return "The stock is empty"
        return "That was the last pass through the stock" if position.stage == self.passes else ""

    # What moves do.

    def apply(self, position: Position, move: Move) -> Position:
        """The position after a move that `moves` or `check` gave for this position."""
        if move.kind == "draw":
            return self.draw(position)
        piles, source, size = list(position.piles), move.source, move.size
        piles[move.target] += piles[source][-size:]
        self.remove(piles, source, size)
        return Position(tuple(piles), position.stage)

    def remove(self, piles: list[bytes], source: int, size: int = 1) -> None:
        """Take a pile's top cards away, and turn up whatever that uncovers."""
        piles[source] = rest = piles[source][:-size]
        if rest and rest[-1] & DOWN:
            piles[source] = rest[:-1] + face_up(rest[-1:])
        for under in self._under[source]:
            if not self.is_covered(piles, under):
                piles[under] = face_up(piles[under])

    def draw(self, position: Position) -> Position:
        stock, waste = self.index["s"], self.index["w"]
        piles, stage = list(position.piles), position.stage
        if piles[stock]:
            piles[waste] += face_up(piles[stock][: -self.draws - 1 : -1])
            piles[stock] = piles[stock][: -self.draws]
        else:
            piles[stock], piles[waste] = face_down(piles[waste][::-1]), b""
            stage += 1
        return Position(tuple(piles), stage)

    # How a game stands.

    def won(self, position: Position) -> bool:
        return not any(self._uncleared(position.piles))

    def status(self, position: Position) -> Status:
        if self.won(position):
            return "won"
        return "playing" if next(self.moves(position), None) else "lost"

    def progress(self, position: Position) -> int:
        return len(b"".join(self._home(position.piles)))

    def cards_left(self, position: Position) -> int:
        return len(b"".join(self._uncleared(position.piles)))

    def points(self, position: Position) -> int:
        return 0

    def captions(self, position: Position) -> tuple[str, ...]:
        """Words for the table, one for each of `caption_spots`, from face-up cards alone."""
        return ()

    def gesture(self, position: Position, move: Move) -> tuple[int, ...]:
        """The piles that a player points at, in order, to make a legal move."""
        if move.kind == "draw":
            return ()
        return (move.source, move.target)[: 1 if move.kind == "pick" else self.presses]

    # The line of position text that holds `Position.stage`.

    def stage_line(self, stage: int) -> str:
        return f"pass: {stage}"

    def read_stage(self, key: str, value: str) -> int | None:
        """The stage that a line states, or None if it is about something else."""
        if key != "pass":
            return None
        last = self.passes or 999_999
        if not (value.isdecimal() and len(value) < 7 and 1 <= int(value) <= last):
            raise BadInput(f"the pass is a number from 1 to {last}, not {quoted(value)}")
        return int(value)


def _getter(indexes: tuple[int, ...]) -> Callable[[tuple[bytes, ...]], tuple[bytes, ...]]:
    """Picks some of a position's piles: by a slice where one will do, which is quickest."""
    first = min(indexes, default=0)
    if indexes == tuple(range(first, first + len(indexes))):
        return itemgetter(slice(first, first + len(indexes)))
    return itemgetter(*indexes)
