"""The fast path for short frames gives what websockets' own code does."""

import random

import pytest
from websockets.frames import Frame, Opcode
from websockets.protocol import State
from websockets.server import ServerProtocol

from solrace_server.net.short_frames import framer, size_on_wire, unframe
from tests.trials.mutation import mutate_bytes

KINDS = Opcode.TEXT, Opcode.BINARY, Opcode.PONG
SIZES = *range(130), 65_535, 65_536


def parsed(data):
    parser = ServerProtocol(state=State.OPEN)
    parser.receive_data(data)
    return parser.events_received()


def test_whatever_it_reads_the_parser_reads_as_that_one_whole_message():
    rng, taken = random.Random(1), 0
    for _ in range(5000):
        kind, letters = rng.choice(KINDS), range(rng.choice([128, 256]))
        size = rng.randrange(126 if kind is Opcode.PONG else 140)
        frame = Frame(kind, bytes(rng.choices(letters, k=size)))
        data = frame.serialize(mask=True)
        if rng.random() < 0.7:
            data = mutate_bytes(rng, data)
        if (payload := unframe(data)) is not None:
            (whole,) = parsed(data)
            assert (whole.data, whole.fin, size_on_wire(whole)) == (payload, True, len(data))
            assert whole.opcode in KINDS
            assert whole.opcode is not Opcode.TEXT or payload.isascii()
            taken += 1
    assert taken > 1000


@pytest.mark.parametrize("opcode", [Opcode.TEXT, Opcode.BINARY])
def test_it_writes_and_measures_frames_as_the_library_does(opcode):
    pack = framer(bytes, text=opcode is Opcode.TEXT)
    for size in SIZES:
        frame = Frame(opcode, bytes(size))
        assert pack(size) == frame.serialize(mask=False)
        assert size_on_wire(frame) == len(frame.serialize(mask=True))
