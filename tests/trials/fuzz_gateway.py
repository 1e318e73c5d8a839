"""Damaged handshakes and frames, a connection each, beside a race that must not notice."""

import asyncio
import random
import re
from collections import Counter
from contextlib import suppress

from websockets.frames import Opcode

from solrace import protocol as p
from tests.serving import play, serving
from tests.trials import tools, wire
from tests.trials.mutation import mutate_bytes
from tests.trials.state import server_state

_AT_ONCE = 16
_PAGES = b"/", b"/healthz", b"/ABCD2345", b"/../../journal.db", b"/%2e%2e/%00?a=%ff", b"*"


def conversation(rng):
    """What a client writes, in the pieces in which it writes it, with one or two damaged."""
    if rng.random() < 0.1:
        pieces = [b"GET %s HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n" % rng.choice(_PAGES)]
    else:
        encoding = rng.choice(list(p.SERVER_CODECS))
        codec = p.SERVER_CODECS[encoding]
        encode, kind = codec.encode, Opcode.TEXT if codec.text else Opcode.BINARY
        query = encode(p.Watch("ABCD2345"))
        afterwards = [
            wire.frame(query, kind),
            wire.frame(query[:5], kind, fin=False) + wire.frame(query[5:], Opcode.CONT),
            wire.frame(query[:5], kind, fin=False),
            wire.frame(encode(p.Say("long " * 40)), kind),
            wire.frame(encode(p.Step(1, "d")), kind),
            wire.frame(b"ping", Opcode.PING),
            wire.frame(b"", Opcode.PONG),
            wire.frame(b"\x03\xe8bye", Opcode.CLOSE),
        ]
        pieces = [wire.handshake(encoding), wire.frame(encode(wire.hello()), kind)]
        pieces += rng.choices(afterwards, k=rng.randrange(4))
    for n in rng.choices(range(len(pieces)), k=rng.choice((1, 1, 2))):
        pieces[n] = mutate_bytes(rng, pieces[n])
    return pieces


async def trial(folder, inputs, seed=1):
    rng, answers = random.Random(seed), Counter()
    # A connection from a proxy is counted later than any other, so half come from one.
    settings = {"trusted_proxies": ("127.0.1.0/25",)}
    with tools.no_errors_logged() as errors:
        async with serving(folder, tools.NO_RATE_LIMITS, **settings) as venue:
            server, (ann, _) = venue.server, await venue.race("ann", "bob", seed="ms-1")
            before, honest = server_state(server), set(server.connections)
            script = ((n, conversation(rng)) for n in range(inputs))

            async def client():
                for n, pieces in script:
                    async with asyncio.timeout(30):
                        answer = await _send(venue.port, f"127.0.1.{1 + n % 250}", pieces)
                    status = re.search(rb"HTTP/1.1 (\d+)", answer)
                    answers[status[1].decode() if status else "none"] += 1
                    assert not errors, pieces

            await asyncio.gather(*(client() for _ in range(_AT_ONCE)))
            await tools.eventually(lambda: server.connections == honest)
            assert server_state(server) == before
            await play(ann, ["t1-c"])
            assert ann.hand.confirmed.moves == 1
    assert answers["101"] > inputs // 4
    return {"connections": inputs, "HTTP statuses": dict(answers.most_common())}


async def _send(port, address, pieces):
    async with wire.line(port, address) as (reader, writer):
        with suppress(OSError):
            for piece in pieces:
                if not writer.is_closing():
                    writer.write(piece)
                    await asyncio.sleep(0)
            if not writer.is_closing():
                writer.write_eof()
            return await reader.read()
    return b""


if __name__ == "__main__":
    tools.run(trial, inputs=100_000, seed=1)
