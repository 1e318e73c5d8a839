"""The record of a finished race, and its text format. docs/records.md describes the format."""

import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple, TypeVar, cast, get_args

from solrace.difficulty import Difficulty
from solrace.errors import BadInput, quoted
from solrace.moves import Position
from solrace.positions import content_rows, read_position, write_position
from solrace.rules import Rules, Score
from solrace.scoring import Outcome, Player, Standing
from solrace.text import clean_name, clean_text

FORMAT = 2
MAX_CHARACTERS = 64_000_000
MAX_BOARDS = 64

_SECTIONS_NEEDED = "A record needs a [deal] section and then a [board] section for each board"

_T = TypeVar("_T")


class TimedMove(NamedTuple):
    ms: int
    move: str
    mover: int = 0
    """On a shared board, the index of the player who made it."""
    waited: int = 0
    """How long the card before it took to reach the racer."""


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
    """Empty if the host gave the board itself."""
    salt: str
    hash: str
    solution: list[str]
    boards: list[BoardRecord]
    difficulty: str = ""
    """Empty for a deal that was not picked by its difficulty."""

    def with_standings(self, standings: list[Standing]) -> "Record":
        moves = (board.moves for board in self.boards)
        return replace(self, boards=[*map(BoardRecord, standings, moves)])

    def made_progress(self, standing: Standing) -> bool:
        return standing.progress > self.rules.progress(self.deal)


def write_record(record: Record) -> str:
    return "\n".join(_rows(record)) + "\n"


def _rows(record: Record) -> Iterator[str]:
    # A reader of format 1 skips the rows that it does not know, but it would misread these.
    waits = any(move.waited for board in record.boards for move in board.moves)
    yield f"solrace record {2 if waits or not record.seed else 1}"
    heading = {
        "id": record.id,
        "started": record.started,
        "score": record.score,
        "limit": record.limit,
        "seed": record.seed,
        "salt": record.salt,
        "hash": record.hash,
        "undo": _yes_or_no(record.undo),
        "rated": _yes_or_no(record.rated),
        "chosen": _yes_or_no(record.chosen),
        "solution": " ".join(record.solution),
    }
    yield from (f"{key}: {value}".rstrip() for key, value in heading.items())
    if record.difficulty:
        yield f"difficulty: {record.difficulty}"
    yield "\n[deal]\n" + write_position(record.rules, record.deal).rstrip()
    for board in record.boards:
        yield "\n".join(_board_rows(*board))


def _board_rows(standing: Standing, moves: list[TimedMove]) -> Iterator[str]:
    yield "\n[board]"
    for player in standing.players:
        yield f"{'bot' if player.bot else 'racer'}: {player.name}"
    for key in ("team", "place", "outcome", "moves", "progress", "points"):
        yield f"{key}: {getattr(standing, key)}"
    yield f"time: {seconds(standing.ms)}"
    if standing.allowance:
        yield f"allowance: {seconds(standing.allowance)}"
    if standing.watched:
        yield "watched: yes"
    if standing.assisted:
        yield "assisted: yes"
    if standing.absent:
        yield "absent: yes"
    for ms, move, mover, waited in moves:
        if len(standing.players) > 1:
            yield f"{seconds(ms)} {move} {mover + 1}"
        elif waited:
            yield f"{seconds(ms)} {move} ({seconds(waited)})"
        else:
            yield f"{seconds(ms)} {move}"


def _yes_or_no(value: bool) -> str:
    return "yes" if value else "no"


def seconds(ms: int) -> str:
    return f"{ms // 1000}.{ms % 1000:03}"


@dataclass
class _Section:
    title: str
    start: int
    rows: list[tuple[int, str]] = field(default_factory=list)
    fields: dict[str, tuple[int, str]] = field(default_factory=dict)

    def add_field(self, number: int, row: str) -> None:
        key, colon, value = row.partition(":")
        key = key.strip().lower()
        if not colon or key in self.fields:
            fault = "is given twice" if colon else "is not a 'name: value' line"
            raise BadInput(f"Line {number}: {quoted(key)} {fault}")
        self.fields[key] = number, value.strip()

    def get(self, key: str, convert: Callable[[str], _T], default: _T | None = None) -> _T:
        if key in self.fields:
            return _read(*self.fields[key], convert)
        if default is None:
            raise BadInput(f"The {self.title} at line {self.start} has no '{key}:' line")
        return default


def read_record(text: str) -> Record:
    """Reads the format only; `solrace.verify` checks what the record says."""
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"A record is at most {MAX_CHARACTERS:,} characters long")
    sections = _sections(text)
    head, deal_section = next(sections), next(sections, None)
    if deal_section is None or deal_section.title != "deal":
        raise BadInput(_SECTIONS_NEEDED)
    boards = [*map(_board, islice(sections, MAX_BOARDS + 1))]
    if not boards:
        raise BadInput(_SECTIONS_NEEDED)
    if len(boards) > MAX_BOARDS:  # Ranking compares each with each.
        raise BadInput(f"A record has at most {MAX_BOARDS} boards")
    for number, row in head.rows:
        head.add_field(number, row)
    deal = dict(deal_section.rows)
    try:
        # Blank lines keep the line numbers in errors true.
        rules, position = read_position("\n".join(deal.get(n, "") for n in range(1, max(deal) + 1)))
    except ValueError as error:
        raise BadInput(f"In the [deal] section: {error if deal else 'it is empty'}") from None
    return Record(
        id=head.get("id", _word).upper(),
        started=head.get("started", _word),
        rules=rules,
        deal=position,
        score=cast(Score, head.get("score", _one_of(*get_args(Score)))),
        limit=head.get("limit", _whole),
        undo=head.get("undo", _yes),
        rated=head.get("rated", _yes),
        chosen=head.get("chosen", _yes),
        seed=head.get("seed", _text),
        salt=head.get("salt", _word).lower(),
        hash=head.get("hash", _word).lower(),
        solution=head.get("solution", str.split),
        boards=boards,
        difficulty=head.get("difficulty", _one_of(*get_args(Difficulty)), ""),
    )


def _sections(text: str) -> Iterator[_Section]:
    """One at a time: all the rows of a large record would take far more memory than its moves."""
    rows = content_rows(text)
    start, first = next(rows, (1, ""))
    version = re.fullmatch(r"solrace\s+record\s+([0-9]{1,9})", first.lower())
    if not version:
        raise BadInput("This is not a race record: those begin with 'solrace record'")
    if not 1 <= int(version[1]) <= FORMAT:
        raise BadInput(f"This record is in format {version[1]}; upgrade Solrace to read it")
    section = _Section("heading", start)
    for number, row in rows:
        if row[0] == "[":
            yield section
            section = _Section(row.strip("[] ").lower(), number)
        else:
            section.rows.append((number, row))
    yield section


def _board(section: _Section) -> BoardRecord:
    if section.title != "board":
        raise BadInput(_SECTIONS_NEEDED)
    players, moves = [], []
    for number, row in section.rows:
        key, _, name = row.partition(":")
        if row[0].isdigit():
            moves.append(_read(number, row, _timed_move))
        elif (kind := key.strip().lower()) in ("racer", "bot"):
            players.append(Player(_read(number, name, clean_name), kind == "bot"))
        else:
            section.add_field(number, row)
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
        allowance=section.get("allowance", _milliseconds, 0),
        watched=section.get("watched", _yes, False),
        assisted=section.get("assisted", _yes, False),
        absent=section.get("absent", _yes, False),
    )
    return BoardRecord(standing, moves)


def _read(number: int, value: str, convert: Callable[[str], _T]) -> _T:
    try:
        return convert(value)
    except BadInput as error:
        raise BadInput(f"Line {number}: {error}") from None


def _text(value: str) -> str:
    return clean_text(value, "This value", 200)


def _word(value: str) -> str:
    if len(value.split()) > 1:
        raise BadInput(f"{quoted(value)} is more than one word; put a comment on a line of its own")
    return _text(value)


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


def _timed_move(row: str) -> TimedMove:
    time, *rest = row.split()
    if len(rest) not in (1, 2):
        raise BadInput(f"{quoted(row)} is not a time and a move, such as '12.345 t1-f'")
    ms, move = _milliseconds(time), sys.intern(rest[0])
    if len(rest) == 1:
        return TimedMove(ms, move)
    if rest[1][0] == "(":
        return TimedMove(ms, move, waited=_milliseconds(rest[1].strip("()")))
    return TimedMove(ms, move, mover=_whole(rest[1]) - 1)
