"""A deal that is waiting to be raced, and what a room asks for when it has none."""

import hashlib
from typing import NamedTuple

from msgspec import Struct

from solrace.games import rules_for
from solrace.moves import Position
from solrace.positions import read_position, write_position
from solrace.protocol import Proof
from solrace.rules import Rules, Score


class Cards(NamedTuple):
    game: str
    seed: str
    board: str = ""
    """Position text, in place of a seed."""

    def opening(self) -> Position:
        return read_position(self.board)[1] if self.board else rules_for(self.game).deal(self.seed)


class Deal(Struct, frozen=True):
    game: str
    seed: str
    proof: Proof = "unproven"
    solution: list[str] = []
    salt: str = ""
    """Random, and new for each race on this deal."""
    board: str = ""
    difficulty: str = ""
    """Empty unless it is fresh, and was picked for its difficulty."""
    polished: bool = False
    """Whether `solution` has been shortened, to serve as par."""
    impossible: bool = False
    undecided: bool = False
    """A short search found neither a win nor a proof of none, and a long one has yet to try."""

    @property
    def cards(self) -> Cards:
        return Cards(self.game, self.seed, self.board)

    @property
    def rules(self) -> Rules:
        return rules_for(self.game)

    @property
    def needs_par(self) -> bool:
        return (bool(self.solution) or self.undecided) and not self.polished

    @staticmethod
    def proof_before_search(rules: Rules, wanted: bool) -> Proof:
        if not rules.needs_proof:
            return "needless"
        return "searching" if wanted else "unproven"


def cards_key(rules: Rules, opening: Position, score: Score) -> str:
    """The same for every race on these cards under this score, however they were named."""
    return hashlib.sha256(f"{score}\n{write_position(rules, opening)}".encode()).hexdigest()[:24]


class DealKind(NamedTuple):
    game: str
    difficulty: str


class DealRequest(NamedTuple):
    kind: DealKind
    chosen: Cards | None
    proven: bool
