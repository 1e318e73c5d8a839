"""Nothing that a connection receives may depend on a card that it has no right to know.

Each test runs one script on two deals, and compares everything that the server sent.
"""

import pytest

from solrace import Game, choices
from solrace.cards import DOWN
from solrace.games import PRESETS, rules_for
from solrace.view import Board, claim
from solrace_server.logic.deal import Deal
from solrace_server.rooms import chat, feed
from tests.playouts import playout, twin_deal
from tests.raw import Raw, kind, only
from tests.serving import serving

MODES = {
    "live": {"watch": "live"},
    "by moves": {"watch": "live", "score": "moves"},
    "sealed": {"watch": "sealed"},
    "teams": {"teams": 2, "watch": "live"},
    "co-op": {"teams": 2, "coop": True, "watch": "live"},
}


class Script:
    """One racer's line, a twin deal that looks the same along it, and a rival who digs further."""

    def __init__(self, preset, length=14):
        self.rules = rules = rules_for(preset)
        deal = rules.deal("leak")
        self.line = list(playout(Game(rules, deal), 7, length))
        self.deals = {"one seed": deal, "the other": twin_deal(rules, deal, self.line)}
        self.rival = self._alike_on_both()

    def _alike_on_both(self):
        """Standings are public, so the rival's must agree; what the rival sees need not."""
        games, line = [Game(self.rules, deal) for deal in self.deals.values()], []
        for _ in range(12):
            for move in ["d", *map(str, reversed(games[0].legal_moves()))]:
                trials = [game.copy() for game in games]
                if all(move in map(str, trial.legal_moves()) for trial in trials):
                    for trial in trials:
                        trial.play(move)
                    if len({(t.progress, t.points, t.status) for t in trials}) == 1:
                        games, line = trials, [*line, move]
                        break
        return line


def scrubbed(message):
    """Without what must differ: the hash, the codes, the ids and the ping."""
    if isinstance(message, dict):
        return {
            k: scrubbed(v)
            for k, v in message.items()
            if k not in ("hash", "id", "ping", "seats", "watch_key", "device")
            and (k != "code" or "text" in message)
        }
    return [*map(scrubbed, message)] if isinstance(message, list) else message


async def tick(venue, *raws):
    """The server's clock moves only here, so that even the times are the same on both deals."""
    venue.server.clock.stopped += 100
    venue.server.commits.deliver()
    for raw in raws:
        await raw.sync()


async def make(venue, raw, number, move, game):
    meant = claim(game.rules, game.now, game.rules.notation.parse(move))
    assert not only(await raw.step(number, move, meant), "refused")
    game.play(move)
    await tick(venue, raw)


async def streams(folder, script, seed, mode):
    """What the racer (before and after resuming) and a watcher are sent."""
    async with serving(folder / seed, {"queries_per_minute": 10**6}) as venue:
        server = venue.server
        server.clock.stopped = 0
        ann, bob, cat, eve = [
            await Raw.connect(venue, name, thin=True) for name in ("ann", "bob", "cat", "eve")
        ]
        settings = {"games": [script.rules.spec], "any_deal": True, **MODES[mode]}
        code = only(await ann.say("open", settings=settings), "lobby")[0]["code"]
        for raw, entry in (bob, "join"), (cat, "join"), (eve, "watch"):
            await raw.say(entry, code=code)
        server.rooms.with_code(code).room.deal = Deal(
            script.rules.spec, seed, "proven", [seed], polished=True
        )
        await ann.say("start")

        own, rival = Game(script.rules, script.deals[seed]), Game(script.rules, script.deals[seed])
        for number, move in enumerate(script.rival, 1):
            await make(venue, bob, number, move, rival)
        await eve.say("say", text=str(rival.now)[:200] if mode != "sealed" else "hello")
        numbers = {ann: 0, cat: 0}
        for n, move in enumerate(script.line):
            # In co-op, Cat shares Ann's board. Undos need the move before to be one's own.
            mover = cat if mode == "co-op" and n % 2 and "u" not in script.line[n : n + 3] else ann
            numbers[mover] += 1
            await make(venue, mover, numbers[mover], move, own)
        # Would the face-down card at the bottom of each pile fit on the last pile?
        names = [pile.name for pile in script.rules.piles]
        piles = zip(names, own.now.piles, strict=True)
        probes = [
            f"{n}-{names[-1]}/{len(cards)}" for n, cards in piles if cards and cards[0] & DOWN
        ]
        for number, probe in enumerate(probes[:12], numbers[ann] + 1):
            assert only(await ann.step(number, probe), "refused")
        for query in "get_record", "get_replay":
            await ann.send({"type": query, "id": code})
            await ann.expect("problem")
        again = await Raw.connect(venue, "ann", thin=True)
        await again.say("join", code=code)
        if mode in ("sealed", "teams"):  # Giving up opens nothing, there or while a teammate plays.
            await again.say("give_up")
        await tick(venue, again, eve)
        return scrubbed([ann.stream, again.stream]), scrubbed(eve.stream)


async def compare(tmp_path, monkeypatch, preset, mode):
    script = Script(preset)
    monkeypatch.setattr(script.rules, "deal", script.deals.get, raising=False)
    return [await streams(tmp_path, script, seed, mode) for seed in script.deals]


@pytest.mark.parametrize(
    ("preset", "mode"),
    [
        *((preset, "live") for preset in PRESETS),
        *((preset, mode) for preset in ("klondike-draw3", "spider") for mode in list(MODES)[1:]),
    ],
)
async def test_a_racer_learns_nothing_of_cards_that_have_not_shown(
    tmp_path, monkeypatch, preset, mode
):
    (racer, watcher), (twin_racer, twin_watcher) = await compare(
        tmp_path, monkeypatch, preset, mode
    )
    assert only(racer[1], "seat")
    assert all(only(stream, "choices") for stream in racer)
    assert racer == twin_racer
    if mode == "sealed":
        assert watcher == twin_watcher
        assert {*map(kind, watcher)} <= {
            "welcome",
            "lobby",
            "race",
            "clock",
            "update",
            "done",
            "chat",
        }
        assert all(len(row) == 3 for update in only(watcher, "update") for row in update[1])
    else:
        assert only(watcher, "boards")


def reveal_one_more(board, before, reveal=Board.reveal):
    return [
        *reveal(board, before),
        *((n, 0, cards[0]) for n, cards in board.unseen.items() if cards),
    ]


@pytest.mark.parametrize(
    ("where", "name", "leak"),
    [
        (Board, "known", lambda board, position: position),
        (Board, "reveal", reveal_one_more),
        (feed.news, "score_row", lambda n, run: feed.news.board_row(n, run, run.opening)),
        (chat, "knowledge", lambda *anyone: 0),
        (feed.news, "score_row", lambda n, run: (n, run.moves, sum(run.now.piles[0]))),
    ],
    ids=["snapshot", "reveal", "boards", "chat", "standings"],
)
async def test_the_comparison_catches_a_planted_leak(tmp_path, monkeypatch, where, name, leak):
    monkeypatch.setattr(where, name, leak)
    (racer, _), (twin_racer, _) = await compare(tmp_path, monkeypatch, "klondike-draw3", "by moves")
    assert racer != twin_racer


@pytest.mark.parametrize("preset", ["klondike-draw3", "spider", "clock", "memory"])
async def test_the_comparison_catches_choices_made_from_the_true_board(
    tmp_path, monkeypatch, preset
):
    monkeypatch.setattr(choices, "_known", lambda board: board.now)
    (racer, _), (twin_racer, _) = await compare(tmp_path, monkeypatch, preset, "live")
    assert only(racer[0], "choices") != only(twin_racer[0], "choices")


async def second_window(folder, script, seed):
    """What is sent to those without the boards, while a rival digs into the deal."""
    async with serving(folder / seed, {"queries_per_minute": 10**6}) as venue:
        venue.server.clock.stopped = 0
        ann, bob, spare, late, guest, let_in, linked, back = [
            await Raw.connect(venue, name) for name in ("ann", "bob", *"cdefgh")
        ]
        (lobby, *_) = await ann.say(
            "open", settings={"games": [script.rules.spec], "any_deal": True}
        )
        code, key = lobby["code"], lobby["watch_key"]
        for raw, entry in (bob, "join"), (spare, "join"), (guest, "watch"), (let_in, "watch"):
            await raw.say(entry, code=code)
        await linked.say("watch", code=code, key=key)
        venue.server.rooms.with_code(code).room.deal = Deal(script.rules.spec, seed)
        await ann.say("start")
        await late.say("join", code=code)
        await spare.say("give_up")
        assert not only(await let_in.sync(), "boards")
        await ann.say("let_in", name="F")
        assert only(await let_in.sync(), "boards") and only(await linked.sync(), "boards")
        for name in "f", "g":
            await ann.say("turn_out", name=name)
        await back.say("watch", code=code, key=key)
        rival = Game(script.rules, script.deals[seed])
        for number, move in enumerate(script.rival, 1):
            await make(venue, bob, number, move, rival)
        await tick(venue, ann, spare, late, guest, let_in, linked, back)
        new_key = only(ann.stream, "lobby")[-1]["watch_key"]
        streams = [raw.stream for raw in (spare, late, guest, back, let_in, linked)]
        assert new_key != key and new_key not in str([bob.stream, *streams])
        assert key not in str([bob.stream, *streams[:4]])
        return scrubbed([ann.stream, *streams])


async def test_the_rooms_code_an_old_link_and_being_turned_out_show_no_cards(tmp_path, monkeypatch):
    script = Script("klondike-draw3")
    monkeypatch.setattr(script.rules, "deal", script.deals.get, raising=False)
    one, other = [await second_window(tmp_path, script, seed) for seed in script.deals]
    assert one == other


async def test_a_chosen_seed_is_told_only_with_the_results(venue):
    ann, bob, eve = [await Raw.connect(venue, name) for name in ("ann", "bob", "eve")]
    opened = await ann.say("open", settings={"seed": "my own words", "public": True})
    (lobby, *_) = only(opened, "lobby")
    await bob.say("join", code=lobby["code"])
    await eve.say("watch", code=lobby["code"])
    await ann.say("configure", settings=lobby["settings"] | {"undo": False})
    await ann.say("start")
    await ann.say("give_up")
    for raw in bob, eve:
        await raw.sync()
        assert only(raw.stream, "race")[0]["chosen"]
        assert "my own words" not in str(raw.stream)
    await bob.send({"type": "give_up"})
    assert (await bob.expect("results"))["opened"]["seed"] == "my own words"


async def test_memory_never_sends_a_turned_down_card_again(venue):
    ann = await Raw.connect(venue, "ann")
    code = (await ann.say("open", settings={"games": ["memory"], "seed": "x", "watch": "live"}))[0][
        "code"
    ]
    await ann.say("start")
    for number in 1, 2, 3:
        await ann.step(number, f"p{number}")
    for entry, name, told in ("join", "ann", "seat"), ("watch", "eve", "boards"):
        (message,) = only(await (await Raw.connect(venue, name)).say(entry, code=code), told)
        piles = message["piles"] if told == "seat" else message["boards"][0]["piles"]
        assert [n for n, pile in enumerate(piles) if pile not in ([], [DOWN])] == [2]
        assert not message.get("line")


async def test_a_daily_deal_and_its_ghosts_give_nothing_away(tmp_path, monkeypatch):
    script, sent = Script("klondike"), []
    monkeypatch.setattr(script.rules, "deal", script.deals.get, raising=False)
    for seed, deal in script.deals.items():
        async with serving(tmp_path / seed) as venue:
            server = venue.server
            server.clock.stopped = 0
            await server.archive.offer_deal(
                server.clock.today(),
                Deal("klondike", seed, "proven", [seed], polished=True),
            )
            eve = await Raw.connect(venue, "eve")
            for name, line in ("bob", script.rival), ("ann", script.line):
                racer, game = await Raw.connect(venue, name), Game(script.rules, deal)
                await racer.send({"type": "daily"})
                code = (await racer.expect("lobby"))["code"]
                await eve.say("leave")
                await eve.say("watch", code=code)
                for number, move in enumerate(line, 1):
                    await make(venue, racer, number, move, game)
                await racer.send({"type": "give_up"})
                await racer.expect("results")
            for raw in racer, eve:
                for query, answer in (
                    ("get_record", "problem"),
                    ("get_replay", "problem"),
                    ("get_daily", "daily_table"),
                ):
                    await raw.send({"type": query, "id": code})
                    await raw.expect(answer)
            assert only(racer.stream, "race")[0]["ghosts"]
            assert not only(eve.stream, "boards")
            sent.append(scrubbed([racer.stream, eve.stream]))
    assert sent[0] == sent[1]
