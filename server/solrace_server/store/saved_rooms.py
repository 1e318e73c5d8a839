"""A room and its moves in the form that the journal keeps, and the way back."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from solrace_server.logic.race import Race, RaceState, Terms, timed_moves
from solrace_server.logic.room import Room

log = logging.getLogger(__name__)


class _SavedMove(NamedTuple):
    race: str
    seat: int
    number: int
    move: str
    ms: int
    waited: int = 0


Entry = tuple[Any, ...]
"""A `_SavedMove` as a plain tuple, which is quicker to make. Its first item is the race's id."""


def _race_from(kind: type, saved: Any) -> Race:
    return Race(*msgspec.convert(saved, tuple[Terms, RaceState]))


encode = msgspec.msgpack.Encoder(enc_hook=lambda race: (race.terms, race.state)).encode
decode_room = msgspec.msgpack.Decoder(Room, dec_hook=_race_from).decode
decode_batch = msgspec.msgpack.Decoder(list[_SavedMove]).decode


def entries(race: Race) -> Iterator[Entry]:
    """Without their numbers: the room, which is written with them, has each seat's last."""
    for seats, run in zip(race.seats_at, race.runs, strict=True):
        for ms, move, mover, waited in timed_moves(run):
            yield race.id, seats[mover], 0, move, ms, waited


def recover(
    saved: Iterable[tuple[str, bytes, int]], batches: Iterable[tuple[int, bytes]]
) -> dict[str, Room]:
    """Rooms by their codes, their races replayed move by move. A damaged one is left out."""
    rooms, moves, firsts = {}, dict[str, list[Entry]](), dict[str, int]()
    for code, state, first in saved:
        try:
            rooms[code] = room = decode_room(state)
        except Exception:
            log.exception("a saved room is unreadable, and is dropped")
            continue
        if room.race:
            moves[room.race.id], firsts[room.race.id] = [], first
    for id, batch in batches:
        for entry in decode_batch(batch):
            if entry[0] in firsts and id >= firsts[entry[0]]:
                moves[entry[0]].append(entry)
    for code, room in list(rooms.items()):
        try:
            if room.race:
                replay(room.race, moves.pop(room.race.id))
        except Exception:
            log.exception("a saved race does not replay, and is dropped")
            del rooms[code]
    return rooms


def replay(race: Race, moves: Iterable[Entry]) -> None:
    parse = race.rules.notation.parse
    for _, seat, number, move, ms, waited in moves:
        race.make(seat, parse(move), ms, waited)
        race.seats[seat].last = max(number, race.seats[seat].last)
    race.restore_stops()
