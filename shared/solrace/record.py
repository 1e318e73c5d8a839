"""The record of a finished race, and its text format. docs/records.md describes the format."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar, cast, get_args

from solrace.errors import BadInput, quoted
from solrace.moves import Position
from solrace.positions import read_position, write_position
from solrace.rules import Rules, Score
from solrace.scoring import Outcome, Player, Standing
from solrace.text import clean_name, clean_text

FORMAT = 1
MAX_CHARACTERS = 64_000_000
MAX_BOARDS = 64

_T = TypeVar("_T")


class TimedMove(NamedTuple):
    ms: int
    move: str
    mover: int = 0
    """On a shared board, the index of the player who made it."""


class BoardRecord(NamedTuple):
    standing: Standing
    moves: list[TimedMove]


@dataclass
class Record:
    id: str
    started: str
    rules: Rules
    deal: Position
    score: Score
    limit: int
    """Seconds, or 0 for none."""
    undo: bool
    rated: bool
    chosen: bool
    seed: str
    salt: str
    hash: str
    solution: list[str]
    boards: list[BoardRecord]


def write_record(record: Record) -> str:
    return "\n".join(_lines(record)) + "\n"


def _lines(record: Record) -> Iterator[str]:
    yield f"solrace record {FORMAT}"
    for key in ("id", "started", "score", "limit", "seed", "salt", "hash"):
        yield f"{key}: {getattr(record, key)}"
    for key in ("undo", "rated", "chosen"):
        yield f"{key}: {'yes' if getattr(record, key) else 'no'}"
    yield f"solution: {' '.join(record.solution)}".rstrip()
    yield "\n[deal]\n" + write_position(record.rules, record.deal).rstrip()
    for standing, moves in record.boards:
        yield "\n[board]"
        yield from (
            f"{'bot' if player.bot else 'racer'}: {player.name}" for player in standing.players
        )
        for key in ("team", "place", "outcome", "moves", "progress", "points"):
            yield f"{key}: {getattr(standing, key)}"
        yield f"time: {seconds(standing.ms)}"
        shared = len(standing.players) > 1
        for ms, move, mover in moves:
            yield f"{seconds(ms)} {move} {mover + 1}" if shared else f"{seconds(ms)} {move}"


def seconds(ms: int) -> str:
    return f"{ms // 1000}.{ms % 1000:03}"


@dataclass
class _Section:
    title: str
    start: int
    lines: list[tuple[int, str]] = field(default_factory=list)
    fields: dict[str, tuple[int, str]] = field(default_factory=dict)

    def add_field(self, number: int, line: str) -> None:
        key, colon, value = line.partition(":")
        key = key.strip().lower()
        if not colon or key in self.fields:
            fault = "is given twice" if colon else "is not a 'name: value' line"
            raise BadInput(f"Line {number}: {quoted(key)} {fault}")
        self.fields[key] = number, value.strip()

    def get(self, key: str, convert: Callable[[str], _T]) -> _T:
        if key not in self.fields:
            raise BadInput(f"The {self.title} at line {self.start} has no '{key}:' line")
        return _read(*self.fields[key], convert)


def read_record(text: str) -> Record:
    """Reads the format only; `solrace.verify` checks what the record says."""
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"A record is at most {MAX_CHARACTERS:,} characters long")
    head, *sections = _sections(text)
    if [section.title for section in sections] != ["deal"] + ["board"] * max(1, len(sections) - 1):
        raise BadInput("A record needs a [deal] section and then a [board] section for each board")
    if len(sections) > 1 + MAX_BOARDS:  # Ranking compares each with each.
        raise BadInput(f"A record has at most {MAX_BOARDS} boards")
    for number, line in head.lines:
        head.add_field(number, line)
    deal = dict(sections[0].lines)
    try:
        # Blank lines keep the line numbers in errors true.
        rules, position = read_position("\n".join(deal.get(n, "") for n in range(1, max(deal) + 1)))
    except ValueError as error:
        raise BadInput(f"In the [deal] section: {error if deal else 'it is empty'}") from None
    return Record(
        id=head.get("id", _text).upper(),
        started=head.get("started", _text),
        rules=rules,
        deal=position,
        score=cast(Score, head.get("score", _one_of(*get_args(Score)))),
        limit=head.get("limit", _whole),
        undo=head.get("undo", _yes),
        rated=head.get("rated", _yes),
        chosen=head.get("chosen", _yes),
        seed=head.get("seed", _text),
        salt=head.get("salt", _text).lower(),
        hash=head.get("hash", _text).lower(),
        solution=head.get("solution", str.split),
        boards=[_board(section) for section in sections[1:]],
    )


def _sections(text: str) -> list[_Section]:
    numbered = enumerate(map(str.strip, text.removeprefix("\ufeff").splitlines()), 1)
    lines = ((number, line) for number, line in numbered if line and line[0] != "#")
    start, first = next(lines, (1, ""))
    version = re.fullmatch(r"solrace\s+record\s+([0-9]{1,9})", first.lower())
    if not version:
        raise BadInput("This is not a race record: those begin with 'solrace record'")
    if int(version[1]) != FORMAT:
        raise BadInput(f"This record is in format {version[1]}; upgrade Solrace to read it")
    sections = [_Section("heading", start)]
    for number, line in lines:
        if line[0] == "[":
            sections.append(_Section(line.strip("[] ").lower(), number))
        else:
            sections[-1].lines.append((number, line))
    return sections


def _board(section: _Section) -> BoardRecord:
    players, moves = [], []
    for number, line in section.lines:
        key, _, name = line.partition(":")
        if line[0].isdigit():
            moves.append(_read(number, line, _timed_move))
        elif (kind := key.strip().lower()) in ("racer", "bot"):
            players.append(Player(_read(number, name, clean_name), kind == "bot"))
        else:
            section.add_field(number, line)
    if not players:
        raise BadInput(f"The board at line {section.start} has no 'racer:' line")
    standing = Standing(
        players,
        outcome=cast(Outcome, section.get("outcome", _one_of(*get_args(Outcome)[1:]))),
        ms=section.get("time", _milliseconds),
        team=section.get("team", _whole),
        moves=section.get("moves", _whole),
        progress=section.get("progress", _whole),
        points=section.get("points", _whole),
        place=section.get("place", _whole),
    )
    return BoardRecord(standing, moves)


def _read(number: int, value: str, convert: Callable[[str], _T]) -> _T:
    try:
        return convert(value)
    except BadInput as error:
        raise BadInput(f"Line {number}: {error}") from None


def _text(value: str) -> str:
    return clean_text(value, "This value", 200)


def _whole(value: str) -> int:
    if not (value.isdecimal() and len(value) < 10):
        raise BadInput(f"{quoted(value)} is not a whole number")
    return int(value)


def _one_of(*words: str) -> Callable[[str], str]:
    def choose(value: str) -> str:
        if (word := " ".join(value.lower().split())) not in words:
            raise BadInput(f"{quoted(value)} is not one of: {', '.join(words)}")
        return word

    return choose


def _yes(value: str) -> bool:
    return _one_of("yes", "no")(value) == "yes"


_SECONDS = re.compile(r"([0-9]{1,9})(?:\.([0-9]{1,3}))?")


def _milliseconds(value: str) -> int:
    if not (match := _SECONDS.fullmatch(value)):
        raise BadInput(f"{quoted(value)} is not a time in seconds, such as 12.345")
    return int(match[1] + (match[2] or "").ljust(3, "0"))


def _timed_move(line: str) -> TimedMove:
    time, *rest = line.split()
    if len(rest) not in (1, 2):
        raise BadInput(f"{quoted(line)} is not a time and a move, such as '12.345 t1-f'")
    return TimedMove(_milliseconds(time), rest[0], _whole(rest[1]) - 1 if rest[1:] else 0)
