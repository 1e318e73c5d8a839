"""Messages that are well typed but senseless, or damaged, from a race's members and a stranger.

Each waits for its answer, so that the server's state can be compared before and after.
"""

import asyncio
import random
from collections import Counter
from contextlib import AsyncExitStack, closing, suppress
from pathlib import Path

import msgspec
from msgspec import inspect as types
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from solrace import protocol as p
from solrace.games import PRESETS
from solrace.verify import verify
from solrace.view import claim
from solrace_server.api.names import token_of
from solrace_server.deals.proofs import fresh_seed
from solrace_server.logic import lifecycle
from solrace_server.logic.deal import Deal
from solrace_server.store.database import JOURNAL_FILE
from solrace_server.store.figures import unpack
from solrace_server.store.journal import Journal
from tests.serving import Venue, secret_of, serving, start
from tests.trials import tools, wire
from tests.trials.mutation import AWKWARD_TEXT, mutate_bytes, mutate_text
from tests.trials.state import room_state, server_state

_SCENE = 125
_MESSAGES = types.type_info(p.ClientMessage).types
_NUMBERS = 0, 1, 1, 2, 2, 3, 8, 60, 600, -1, 2**31, 2**63, -(2**63)
_DECODERS = {
    p.MSGPACK: msgspec.msgpack.Decoder(p.ServerMessage).decode,
    p.JSON: msgspec.json.Decoder(p.ServerMessage).decode,
}
_LAST_WORD = "that is all"
"""Asked for as a day, it is refused after all that came before it has been answered."""


def invent(rng, kind, words, field=""):
    """A value of a msgspec type. Its strings are mostly the `words` that suit their fields."""
    match kind:
        case types.StructType():
            fields = (each for each in kind.fields if each.required or rng.random() < 0.3)
            return kind.cls(**{f.name: invent(rng, f.type, words, f.name) for f in fields})
        case types.NamedTupleType():
            return kind.cls(*(invent(rng, f.type, words, f.name) for f in kind.fields))
        case types.UnionType():
            return invent(rng, rng.choice(kind.types), words, field)
        case types.ListType() | types.VarTupleType():
            return [invent(rng, kind.item_type, words, field) for _ in range(rng.randrange(4))]
        case types.LiteralType():
            return rng.choice(kind.values)
        case types.StrType():
            word = rng.choice(words.get(field, AWKWARD_TEXT))
            return word if rng.random() < 0.8 else mutate_text(rng, word, AWKWARD_TEXT)
        case types.IntType():
            return rng.choice(_NUMBERS)
        case types.BoolType():
            return rng.random() < 0.5
    return None


class Pest:
    def __init__(self, venue, rng, name, codes):
        self.venue, self.rng, self.name, self.codes = venue, rng, name, codes
        self.socket = None

    async def connect(self, greet=True):
        await self.hang_up()
        self.encoding = self.rng.choice(list(p.SERVER_CODECS))
        self.codec = p.SERVER_CODECS[self.encoding]
        options = {"subprotocols": [self.encoding], "proxy": None, "max_size": None}
        self.socket = await connect(self.venue.url, **options)
        if greet:
            await self.tell(wire.hello(self.name), *map(p.Join, self.codes[:1]))

    async def hang_up(self):
        if self.socket:
            await self.socket.close()

    async def tell(self, *messages):
        return await self.send(*map(self.codec.encode, messages))

    async def send(self, *payloads):
        """All that the server answers. If it hangs up, `socket` is None."""
        replies, last = [], self.codec.encode(p.GetDaily(day=_LAST_WORD))
        with suppress(ConnectionClosed):
            for payload in *payloads, last:
                await self.socket.send(payload, text=self.codec.text)
        with suppress(ConnectionClosed):
            while True:
                reply = _DECODERS[self.encoding](await self.socket.recv(decode=False))
                if isinstance(reply, p.Problem) and _LAST_WORD in reply.text:
                    return replies
                replies.append(reply)
        self.socket = None
        return replies

    def damaged(self, message):
        payload = self.codec.encode(message)
        return mutate_bytes(self.rng, payload) if self.rng.random() < 0.3 else payload

    def next_message(self):
        rng, server = self.rng, self.venue.server
        rooms = [each.room for each in server.rooms if self.name in each.audience.members]
        if not rooms and self.codes and rng.random() < 0.2:
            return p.Join(self.codes[0])
        race = rooms[0].race if rooms else None
        if race and self.name in race.seat_of and rng.random() < 0.3:
            seat = race.seats[race.seat_of[self.name]]
            run = race.runs[seat.board]
            move = tools.any_move(run.legal_moves(), True, rng)
            return p.Step(seat.last + 1, move.text, claim(race.rules, run.now, move))
        codes = [*self.codes, *(room.code for room in rooms), "ABCD2345"]
        words = {
            **dict.fromkeys(("game", "games"), PRESETS),
            **dict.fromkeys(("code", "id"), (*codes, *(f"{code}-1" for code in codes))),
            "name": ("host", "member", "victim", "stranger", "Victim", "a (bot)"),
            "move": ("d", "u", "t1-t2", "t1-f", "w-f", "p1+p2", "p3", "t1-t1/999", "s-w"),
            "day": ("", "2027-01-01", "0001-01-01", "9999-12-31", "2027-W01-1"),
            "level": ("grandmaster",),  # A real bot would move in the middle of a comparison.
            "board": ("",),
            "seed": ("", "ms-1", "#seed", "seed: two"),
        }
        return invent(rng, rng.choice(_MESSAGES), words)


async def _scene(venue, rng, inputs, tally, errors):
    """A victim, who does nothing, in a room with two pests; a third does not know its code."""
    server = venue.server
    async with AsyncExitStack() as stack:
        settings = rng.choice([{}, {}, {"coop": True}, {"teams": 2}, {"rated": True}])
        if rng.random() < 0.3:
            settings = {"rounds": 3, "knockout": rng.random() < 0.5}
        game = "golf" if settings.get("rated") else rng.choice(PRESETS)
        (victim,) = await Venue(stack, venue.port).lobby("victim", games=(game,), **settings)
        room = venue.room(victim)
        pests = [Pest(venue, rng, name, [room.code]) for name in ("host", "member")]
        pests.append(Pest(venue, rng, "stranger", []))
        for pest in pests:
            stack.push_async_callback(pest.hang_up)
            await pest.connect()
        if rng.random() < 0.7:
            await start(victim)
        if rng.random() < 0.5:
            room.hosts.names[token_of(secret_of("host"))] = "host"
            room.hosts.owner = token_of(secret_of("host"))

        for _ in range(inputs):
            pest = rng.choice(pests)
            if not pest.socket:
                await pest.connect()
            if rng.random() < 0.02:
                await pest.connect(greet=False)
                message = rng.choice([wire.hello(pest.name), pest.next_message()])
            else:
                message = pest.next_message()
            payload = pest.damaged(message)
            await _pass_time(server, rng.choice((2,) * 99 + (20_000,)))
            before, own = server_state(server), _own(room)
            replies = await pest.send(payload)
            refused = any(isinstance(reply, p.Problem | p.Refused) for reply in replies)
            tally["refused" if refused else "accepted"] += 1
            after = server_state(server)
            assert not errors, payload
            listed = any(isinstance(reply, p.Problem) and reply.retry for reply in replies)
            assert not refused or listed or after == before, (payload, replies)
            assert (
                pest.codes or room.settings.public or after.get(room.code) == before.get(room.code)
            )
            assert own is None or _own(room) in (own, None), payload
        assert not victim.ended

    await _check_journal(server)
    for runner in server.rooms:
        runner.end("Next scene")
    await tools.eventually(lambda: not server.rooms)


def _own(room):
    """The victim's board, if it is theirs alone."""
    race = room.race
    if race and "victim" in race.seat_of and not room.settings.coop:
        return race.runs[race.seats[race.seat_of["victim"]].board].moves
    return None


async def _pass_time(server, ms):
    """The clock moves only here, so that nothing falls due in the middle of a comparison."""
    now, utc = server.clock.now(), server.clock.utc()
    deadlines = {each: lifecycle.deadline(each.room, now, utc) for each in server.rooms}
    server.clock.stopped += ms
    for runner, deadline in deadlines.items():
        if deadline is not None and deadline <= server.clock.now():
            runner.act()
    await tools.eventually(lambda: not any(each.saving for each in server.rooms))


async def _check_journal(server):
    """A restart would bring back just what is in memory."""
    await tools.eventually(lambda: not server.connections)
    await _pass_time(server, 2)
    server.commits.commit()
    await server.journal.sync()
    with closing(Journal(Path(server.config.data, JOURNAL_FILE))) as journal:
        saved = {room.code: room_state(room) for room in journal.recover()}
    assert saved == {each.room.code: room_state(each.room) for each in server.rooms}


async def find_at_once(kind, address):
    return Deal(kind.game, fresh_seed())


async def trial(folder, inputs, seed=1):
    rng, tally = random.Random(seed), Counter()
    with tools.no_errors_logged() as errors:
        async with serving(folder, tools.NO_RATE_LIMITS) as venue:
            server = venue.server
            server.clock.stop()
            # A proof could arrive at any moment too, so there is always a deal in stock instead.
            server.dealer.take = lambda kind: Deal(kind.game, fresh_seed())
            server.workers.proofs.size = 0
            server.dealer.find = find_at_once
            for done in range(0, inputs, _SCENE):
                async with asyncio.timeout(60):
                    await _scene(venue, rng, min(_SCENE, inputs - done), tally, errors)
            races = await server.archive.history(None, inputs)
            for race in races:
                verify(unpack((await server.archive.record(race.id, None)).packed))
    assert tally["accepted"] and tally["refused"]
    return {"messages": inputs, **tally, "races, all verified": len(races)}


if __name__ == "__main__":
    tools.run(trial, inputs=100_000, seed=1)
