import json
import subprocess
import sys

import pytest

from solrace import Game
from solrace_client.cli import main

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
    assert capsys.readouterr() == ("won in 2 moves\nt1-f t1-f\n", "")


def test_standard_input():
    program = "from solrace_client.cli import main; main()"
    command = [sys.executable, "-c", program, "solve", "-", "--json"]
    run = subprocess.run(command, input=b"game: freecell\nt1: 2S", capture_output=True, check=True)
    assert json.loads(run.stdout) == {"result": "impossible", "moves": []}


def test_out_of_time(capsys):
    assert main(["solve", "freecell", "--seed", "ms-11982", "--time-limit", "0.001"]) == 0
    assert capsys.readouterr().out.startswith("unknown")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("freecell", "--seed"),
        ("nowhere", "No file"),
        ("no.txt", "no.txt"),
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
