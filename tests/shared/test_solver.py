import pytest

from solrace import BadInput, Game
from solrace.games import FAMILIES, rules_for
from solrace.solver import losing_move, prove, search, solve
from solrace.solver.guides import guide_for
from solrace.solver.guides.base import Sweep, one_band
from solrace.solver.search import Budget
from solrace.solver.shorten import shortened
from tests.vectors import vectors

AMPLE = 100
"""Seconds. No test relies on a search running out of time, unless it is given none."""


def solved(text, seconds=AMPLE):
    game = Game.from_position(text)
    return solve(game.rules, game.now, seconds)


def wins(game, line):
    for move in line:
        game.play(str(move))
    return game.status == "won"


@pytest.mark.parametrize("spec", [family.name for family in FAMILIES])
def test_every_game_gets_a_proven_deal(spec):
    attempts = ((seed, prove(rules_for(spec), seed)) for seed in map(str, range(200)))
    seed, line = next(attempt for attempt in attempts if attempt[1])
    assert wins(Game.deal(spec, seed), line)


def test_par_is_repeatable_and_shorter_than_the_first_line_found():
    rules = rules_for("freecell")
    first = solve(rules, rules.deal("ms-1"), AMPLE, shorten=False).moves
    par = prove(rules, "ms-1")
    assert len(par) < len(first)
    assert prove(rules, "ms-1") == par


def test_microsoft_deal_11982_is_impossible_and_progress_is_told():
    rules, counts = rules_for("freecell"), []
    sweep, budget = Sweep(one_band, 10**9), Budget(on_progress=counts.append)
    found = search.search(guide_for(rules), rules.deal("ms-11982"), sweep, budget)
    assert found == ("impossible", [])
    assert len(counts) > 1 and counts == sorted(set(counts))


def test_no_verdict_differs_from_the_vectors():
    """A brief look at each; the benchmark takes a long one."""
    decided = set()
    for vector in vectors("solutions"):
        game = Game.from_position(vector["position"])
        sweep, budget = Sweep(one_band, 1000), Budget(positions=1000)
        result = search.search(guide_for(game.rules), game.now, sweep, budget).result
        assert result in ("won" if "moves" in vector else "impossible", "unknown"), vector["id"]
        decided.add(result)
    assert decided == {"won", "impossible", "unknown"}


@pytest.mark.parametrize("limit", ["MOST_WAITING", "MOST_EXPANDED"])
def test_a_search_that_ran_short_of_memory_proves_nothing(monkeypatch, limit):
    monkeypatch.setattr(search, limit, 10)
    rules = rules_for("freecell")
    sweep = Sweep(one_band, 10**9)
    found = search.search(guide_for(rules), rules.deal("ms-11982"), sweep, Budget())
    assert found.result == "unknown"


def test_no_time_is_unknown():
    rules = rules_for("spider")
    assert solve(rules, rules.deal("1"), 0) == ("unknown", [])


def test_unknown_cards_are_refused():
    with pytest.raises(BadInput, match="every card"):
        solved("game: klondike\nt1: <??> AS")


@pytest.mark.parametrize(
    ("position", "moves"),
    [
        ("game: klondike\nf1: AS", ""),
        ("game: klondike\nf1: QH\nt1: KH", "t1-f"),
        ("game: klondike\nw: <AS>", "d d w-f"),
        ("game: klondike-draw3\ns: <2S> <AS> <3S>", None),
        ("game: klondike-draw3\ns: <AS> <2S> <3S>", "d w-f w-f w-f"),
        ("game: klondike-3pass\npass: 2\nw: AS 2S", "d d w-f d w-f"),
        ("game: klondike-3pass\npass: 3\nw: AS 2S", None),
        ("game: klondike\ns: <2S> <3S>", None),
        ("game: forty-thieves\ns: <2S> <3S>", None),
        ("game: spider\nt1: KS QS JS TS 9S 8S 7S 6S 5S 4S 3S\nt2: 2S AS", "t2-t1/2"),
        ("game: spider\nt1: KS QS\nt2: 2S AS", None),
        ("game: pyramid\np1: 6S\np2: KS\np4: 7S", None),
        ("game: pyramid\np1: 6S\np4: 7S", "p1+p4"),
        ("game: wish\nt1: <7S> 7H\nt2: <8S> 8H", None),
        ("game: black-hole\nf: AS\nt1: QS KS", "t1-f t1-f"),
        ("game: black-hole\nf: AS\nt1: KS QS", None),
        ("game: memory\np1: <7S>\np2: 7H", "p1"),
        ("game: memory-colour\np1: <7S>\np2: <7H>", None),
        ("game: cribbage-squares\ns: <AS> 7H", None),
    ],
)
def test_small_positions(position, moves):
    found = solved(position)
    assert found.result == ("impossible" if moves is None else "won")
    assert " ".join(map(str, found.moves)) == (moves or "")


def test_a_card_comes_back_from_home_when_the_win_needs_it():
    home = "f1: AS 2S 3S 4S\nf2: AH\nf3: AC 2C 3C\nf4: AD 2D 3D 4D"
    found = solved(f"game: klondike\n{home}\nt1: <2H> 3H\nt2: 5D")
    assert found.result == "won" and str(found.moves[0]) == "f1-t2"


def test_shortening_drops_a_detour():
    game = Game.from_position("game: freecell\nt1: AS 2S\nt2: 3S")
    line = map(game.rules.notation.parse, ["t1-t3", "t3-t4", "t2-c", "t1-f", "t4-f", "c1-f"])
    guide = guide_for(game.rules)
    guide.polish = ()
    line = shortened(guide, game.now, list(line), Budget())
    assert len(line) == 4 and wins(game, line)


@pytest.mark.parametrize(
    ("moves", "index"),
    [
        ("t2-w t3-w d", 0),
        ("t1-w t3-w d", 1),
        ("t1-w t1-w t2-w d", 3),
        ("t1-w t1-w", None),
        ("", None),
    ],
)
def test_the_losing_move(moves, index):
    game = Game.from_position("game: golf\ns: <KS>\nw: 5S\nt1: 7S 6S\nt2: 6H\nt3: 4H 5H")
    for move in moves.split():
        game.play(move)
    assert losing_move(game.rules, game.opening, game.line, AMPLE) == index


def test_no_move_is_blamed_for_an_impossible_deal_or_without_proof():
    game = Game.from_position("game: golf\ns: <KS>\nw: 5S\nt1: 9S 6S")
    game.play("t1-w")
    assert losing_move(game.rules, game.opening, game.line, AMPLE) is None
    game = Game.from_position("game: golf\ns: <KS>\nw: 5S\nt1: 6S")
    game.play("d")
    assert losing_move(game.rules, game.opening, game.line, AMPLE) == 0
    assert losing_move(game.rules, game.opening, game.line, 0) is None
