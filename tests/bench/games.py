"""The server's own cost of a move in every game, early in a game and at its 2,000th move.

Frames are handed straight to a connection of a real server, and a live watcher is told after every
second move. The kernel's share, which is alike for all games, is left out.
"""

import asyncio
import sys
import tempfile
from statistics import median
from time import thread_time

import msgpack

from solrace import Game
from solrace.games import PRESETS
from solrace.protocol import JSON
from solrace_server.net.connection import PACKERS
from solrace_server.rooms.choices import ThinSeat
from tests.bench.wire import frame
from tests.playouts import playout
from tests.serving import serving

LIMITS = dict.fromkeys(
    ["messages_per_second", "connections_per_address", "races_per_address"], 10**6
)
STRETCH = 200


def long_game(preset, seed, length):
    """Random moves, undoing dead ends where the game allows it."""
    game = Game.deal(preset, seed)
    line = list(playout(game, 0, length))
    while len(line) < length and game.undoable and game.status == "lost":
        game.play("u")
        line += ["u", *playout(game, len(line), length - len(line) - 1)]
    return line


async def costs(venue, preset, seed, length, sizes=None):
    """Microseconds for each move of one game. With `sizes`, for a thin racer who reads JSON."""
    (racer,) = await venue.race(f"racer {seed}", games=(preset,), seed=seed)
    watcher = await venue.watcher(racer)
    server, spent = venue.server, []
    audience = server.rooms.with_code(racer.lobby.code).audience
    (connection,), feed = audience.members.values(), audience.feed
    thin, own_pack = ThinSeat(connection, feed.race, 0), connection.pack
    if sizes is not None:
        connection.pack = PACKERS[JSON]
    for number, move in enumerate(long_game(preset, seed, length)[:-1], 1):
        data = frame(msgpack.packb([number, move]))
        began = thread_time()
        connection.data_received(data)
        if sizes is not None:
            sizes.append(len(thin.news()))
        if not number % 2:
            feed.tick()
        if not number % 16:
            server.commits.commit()
        spent.append(1e6 * (thread_time() - began))
    assert feed.race.runs[0].moves == len(spent)
    connection.pack = own_pack
    for each in audience.everybody():
        each.outbox = b""  # These clients did not make the moves.
    for session in racer, watcher:
        await session.leave()
        await session.__aexit__()
    return spent


def mean(values):
    return sum(values) / len(values)


async def thin_costs(venue, preset):
    """A thin racer who gets choices after every move: mean and worst µs, and mean bytes."""
    spent, sizes = [], []
    for seed in range(3):
        spent += await costs(venue, preset, str(seed), STRETCH, sizes)
    return f"{mean(spent):10.0f}{max(spent):8.0f}{mean(sizes):8.0f}"


async def main(presets):
    thin_heads = f"{'thin µs':>10}{'worst':>8}{'bytes':>8}"
    print(f"{'game':24}{'µs a move':>10}{'× freecell':>12}{'at 2,000':>10}{thin_heads}")
    with tempfile.TemporaryDirectory() as folder:
        async with serving(folder, LIMITS | {"connects_per_minute": 10**6}) as venue:
            base = None
            for preset in ["freecell", *(each for each in presets if each != "freecell")]:
                games = [await costs(venue, preset, str(seed), 2001) for seed in range(7)]
                early = median(mean(game[:STRETCH]) for game in games[2:] if game)
                late = [mean(game[-STRETCH:]) for game in games[2:] if len(game) == 2000]
                base = base or early
                ending = f"{median(late):.1f}" if late else "-"
                thin = await thin_costs(venue, preset)
                print(f"{preset:24}{early:10.1f}{early / base:12.2f}{ending:>10}{thin}")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:] or PRESETS))
