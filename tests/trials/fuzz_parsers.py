"""Damaged specs, positions and records: each is refused in a sentence, or can be used."""

import random
import signal
import time
from contextlib import contextmanager, suppress

from msgspec import msgpack

from solrace import Game
from solrace.broadcast import replay
from solrace.errors import BadInput
from solrace.games import FAMILIES, PRESETS, rules_for
from solrace.record import read_record, write_record
from solrace.text import printable
from solrace.verify import verify
from tests.trials import tools
from tests.trials.mutation import mutate_text

_HANG_SECONDS = 5


def specs(rng):
    for family in FAMILIES:
        for name in (family.name, *family.presets, *family.aliases):
            yield name
            options = family.options.items()
            yield " ".join([name, *(f"{key}={rng.choice(each.values)}" for key, each in options)])


def use_spec(text, rng):
    rules = rules_for(text)
    with _all_accepted():
        assert rules_for(rules.spec) is rules
        rules.status(rules.deal("trial"))


def positions(rng):
    for spec in PRESETS:
        for moves in 0, 10, 60:
            game = Game.deal(spec, "trial")
            _wander(game, moves, rng)
            yield game.position()


def use_position(text, rng):
    game = Game.from_position(text)
    with _all_accepted():
        assert Game.from_position(game.position()).now == game.now
        _wander(game, 3, rng)
        game.rules.captions(game.now), game.status, game.progress, game.points


def _wander(game, moves, rng):
    for _ in range(moves):
        if legal := game.legal_moves():
            game.play(rng.choice(legal))


def records(rng):
    for spec in PRESETS:
        race = tools.played_room(rng, racers=2, moves=6, game=spec).race
        race.finish(now=1000, gone=set())
        yield write_record(race.record())


def use_record(text, rng):
    record = read_record(text)
    with suppress(BadInput):  # A replay does not need a record that verifies.
        msgpack.encode(replay(read_record(text)))
    standings = verify(record)
    with _all_accepted():
        assert verify(read_record(write_record(record))) == standings


@contextmanager
def _all_accepted():
    try:
        yield
    except BadInput as error:
        raise AssertionError("what was accepted cannot be used") from error


def _hang(*_):
    raise AssertionError(f"an input took {_HANG_SECONDS} seconds of CPU")


def fuzz(samples, use, inputs, rng):
    samples = list(samples(rng))
    words = sorted({word for sample in samples for word in sample.split()} | {"??", "<??>"})
    accepted = slowest = 0
    for _ in range(inputs):
        text = mutate_text(rng, rng.choice(samples), words)
        signal.setitimer(signal.ITIMER_VIRTUAL, _HANG_SECONDS)
        began = time.process_time()
        try:
            use(text, rng)
            accepted += 1
        except BadInput as refusal:
            assert printable(str(refusal)) == str(refusal) and len(str(refusal)) < 1000, text
        except Exception as error:
            error.add_note(f"The input was:\n{text}")
            raise
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        slowest = max(slowest, time.process_time() - began)
    assert 0 < accepted < inputs
    return f"{inputs:,} inputs, {accepted:,} accepted, the slowest in {1000 * slowest:.0f} ms"


def trial(folder, inputs, seed=1):
    signal.signal(signal.SIGVTALRM, _hang)
    parsers = (specs, use_spec), (positions, use_position), (records, use_record)
    return {
        samples.__name__: fuzz(samples, use, inputs, random.Random(seed))
        for samples, use in parsers
    }


if __name__ == "__main__":
    tools.run(trial, inputs=100_000, seed=1)
