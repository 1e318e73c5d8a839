import random
import subprocess
import sys
from itertools import count, islice

import pytest

from solrace import BadInput, Game
from solrace.bots import play_game
from solrace.bots.weights import GENERAL
from solrace.deals import polish, try_deal
from solrace.difficulty import difficulties
from solrace.games import FAMILIES, PRESETS, rules_for
from tests.bench.fit import bot_score, fit, solver_score


def proven(spec, difficulty):
    attempts = ((seed, try_deal(rules_for(spec), seed, difficulty)) for seed in map(str, count()))
    return (attempt for attempt in attempts if attempt[1])


def wins(spec, seed, line):
    game = Game.deal(spec, seed)
    for move in line:
        game.play(str(move))
    return game.status == "won"


@pytest.mark.parametrize("spec", [family.name for family in FAMILIES])
def test_every_game_gets_a_normal_deal_and_the_same_line_each_time(spec):
    seed, line = next(proven(spec, "normal"))
    assert wins(spec, seed, line)
    assert try_deal(rules_for(spec), seed, "normal") == line


def test_a_line_does_not_depend_on_the_process():
    """Sets of bytes are ordered differently in each process."""
    seed, line = next(proven("klondike", "easy"))
    program = (
        "from solrace.deals import try_deal; from solrace.games import rules_for;"
        f"print(try_deal(rules_for('klondike'), '{seed}', 'easy'))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == str(line)


def test_the_regular_bot_wins_easy_klondike_and_loses_hard():
    rules, won = rules_for("klondike"), {}
    for difficulty in "easy", "hard":
        deals = dict(islice(proven("klondike", difficulty), 5))
        assert all(wins("klondike", seed, line) for seed, line in deals.items())
        games = (play_game(rules, rules.deal(seed), "regular", random.Random(0)) for seed in deals)
        won[difficulty] = sum(list(game)[-1][1] is not None for game in games)
        for seed in deals:
            assert bool(try_deal(rules, seed, "normal")) == (difficulty == "easy")
        if difficulty == "easy":
            assert max(map(len, deals.values())) <= 120
    assert won["easy"] >= 4 and won["hard"] <= 2


@pytest.mark.parametrize("difficulty", ["easy", "normal", "hard"])
def test_an_impossible_deal_is_of_no_difficulty(difficulty):
    assert try_deal(rules_for("freecell"), "ms-11982", difficulty) is None


@pytest.mark.parametrize("spec", ["klondike", "freecell", "spider-1suit"])
def test_polish_gives_a_shorter_win(spec):
    seed, line = next(proven(spec, "normal"))
    par = polish(rules_for(spec), seed, line)
    assert len(par) < len(line) and wins(spec, seed, par)


def test_every_game_has_normal_deals_and_some_have_no_others():
    assert all("normal" in difficulties(rules_for(spec)) for spec in PRESETS)
    assert difficulties(rules_for("klondike")) == ("easy", "normal", "hard")
    with pytest.raises(BadInput, match=r"deals; choose from normal$"):
        try_deal(rules_for("clock"), "1", "hard")


def test_the_levels_are_known_without_loading_the_solver():
    program = "import sys, solrace.difficulty; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"solrace.solver", "solrace.bots"} & set(loaded)


def test_fitting_moves_a_weight_towards_its_best_and_leaves_unused_ones():
    def score(rules, weights, seed):
        return -abs(weights.cell - 30)

    fitted = fit(rules_for("freecell"), score, GENERAL, 400, random.Random(0))
    assert abs(fitted.cell - 30) < 3
    assert (fitted.hidden, fitted.stock) == (GENERAL.hidden, GENERAL.stock)


@pytest.mark.parametrize("score", [bot_score, solver_score])
def test_fitting_scores_sound_weights_above_their_opposites(score):
    rules, opposite = rules_for("freecell"), GENERAL._make(-each for each in GENERAL)
    assert score(rules, GENERAL, "ms-2") > score(rules, opposite, "ms-2")
