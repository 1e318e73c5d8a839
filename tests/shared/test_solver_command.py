import json
import subprocess
import sys

import pytest

from solrace import Game
from solrace_client.cli import main
from tests.vectors import case

POSITION = "\ufeffGame: FreeCell\r\n\r\nt1: 2s as\r\n"


def test_a_deal_by_several_words_as_json(capsys):
    assert main(["solve", "freecell", "cells=2", "--seed", "ms-2", "--json"]) == 0
    answer, game = json.loads(capsys.readouterr().out), Game.deal("freecell-2", "ms-2")
    for move in answer["moves"]:
        game.play(move)
    assert answer["result"] == game.status == "won"


def test_a_file_as_windows_saves_it(tmp_path, capsys):
    (tmp_path / "my deal.txt").write_bytes(POSITION.encode())
    assert main(["solve", str(tmp_path / "my deal.txt")]) == 0
    missing = "3♠ to K♠, A♥ to K♥, A♣ to K♣ and A♦ to K♦ are missing"
    assert capsys.readouterr() == (f"won in 2 moves ({missing})\nt1-f t1-f\n", "")


def test_standard_input():
    program = "from solrace_client.cli import main; main()"
    command = [sys.executable, "-c", program, "solve", "-", "--json"]
    run = subprocess.run(command, input=b"game: freecell\nt1: 2S", capture_output=True, check=True)
    answer = json.loads(run.stdout)
    assert (answer["result"], answer["moves"], len(answer["missing"])) == ("impossible", [], 51)


@pytest.mark.parametrize("deal", [["--seed", "#617"], ["617"]])
def test_a_number_is_the_deal_that_freecell_players_mean(deal, capsys):
    assert main(["solve", "freecell", *deal, "--time-limit", "15"]) == 0
    headline, moves = capsys.readouterr().out.split("\n", 1)
    game = Game.deal("freecell", "ms-617")
    for move in moves.split():
        game.play(move)
    assert game.status == "won" and headline == f"won in {game.moves} moves (Microsoft deal 617)"


def test_a_game_and_a_file_in_the_standard_notation(tmp_path, capsys):
    board = "Foundations: H-K C-K D-K S-J\nFreecells: - KS\n: QS" + "\n:" * 7
    (tmp_path / "board").write_text(board)
    words = ["freecell", "cells=2", str(tmp_path / "board"), "--notation", "standard"]
    assert main(["solve", *words]) == 0
    assert capsys.readouterr().out == "won in 2 moves\n1h bh\n"


def test_the_verdict_names_a_card_left_out_by_a_slip(tmp_path, capsys):
    (tmp_path / "slip.txt").write_text(case("missing-king.txt"))
    assert main(["solve", str(tmp_path / "slip.txt")]) == 0
    assert "(K♠ is missing)\n" in capsys.readouterr().out


def test_out_of_time(capsys):
    assert main(["solve", "freecell", "--seed", "ms-11982", "--time-limit", "0.001"]) == 0
    assert capsys.readouterr().out.startswith("unknown")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("freecell", "--seed"),
        ("nowhere", "No file"),
        ("no.txt", "no.txt"),
        ("freecell no.txt", "no.txt"),
        ("freecell no.txt --seed 1", "leave out --seed"),
        ("freecell --seed 8589934592", "from 1 to 8,589,934,591"),
        ("golf --seed 1 --notation standard", "for FreeCell"),
        ("chess --seed 1", "no game 'chess'"),
    ],
)
def test_mistakes_are_named(words, cause, capsys):
    assert main(["solve", *words.split()]) == 1
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("limit", ["0", "nan", "inf", "soon"])
def test_a_time_limit_is_a_positive_number(limit, capsys):
    with pytest.raises(SystemExit):
        main(["solve", "golf", "--seed", "1", "--time-limit", limit])
    assert "seconds above 0" in capsys.readouterr().err
