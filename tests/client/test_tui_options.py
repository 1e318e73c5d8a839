"""Command lines and the looks file, as people type them."""

import json

import pytest

from solrace.errors import BadInput
from solrace.games import FAMILIES
from solrace.settings import Settings
from solrace_client.cli import main
from solrace_client.cli.options import parse_command
from solrace_client.tui.looks import Looks, read_looks

SERVER = "ws://127.0.0.1:1"


def plan(line):
    return parse_command(line.split(), SERVER, Looks())[0]


def test_every_race_option_reaches_the_settings():
    line = (
        "HOST --playlist Klondike,tri-peaks, --score MOVES --limit 1h30m --grace 45s --seed ms-1 "
        "--any-deal --no-undo --public --watch live --rounds 4 --teams 2 --coop --bots 2"
    )
    assert plan(line).settings == Settings(
        games=("klondike", "tripeaks"),
        rounds=4,
        score="moves",
        limit=5400,
        grace=45,
        seed="ms-1",
        any_deal=True,
        undo=False,
        public=True,
        watch="live",
        teams=2,
        coop=True,
    )
    assert plan(line).levels == ["regular", "expert"]
    assert plan("host --knockout --rated").settings == Settings(knockout=True, rated=True)


def test_a_game_may_be_several_words_around_the_options():
    assert plan("play Free Cell --level Expert cells=2").settings.games == ("freecell-2",)
    assert plan("play --level Expert").levels == ["expert"] * 3


@pytest.mark.parametrize(
    ("text", "limit"), [("90s", 90), ("1.5M", 90), ("10min", 600), ("none", 0)]
)
def test_times(text, limit):
    assert plan(f"host --limit {text}").settings.limit == limit


def test_a_visitor_stays_on_the_gateways_server():
    found = plan("join solrace join elsewhere.example:99/abcd2345")
    assert (found.server, found.code) == (SERVER, "ABCD2345")
    assert parse_command(["--ascii"], SERVER, Looks()) == (None, Looks(ascii=True))


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("host --limit 10", "such as 90s, 10m or none"),
        ("host --limit 999h", "a week"),
        ("host --bots -1", "from 0 to 15 bots"),
        ("host --bots 1 --rated", "cannot have bots"),
        ("host golf --playlist wish", "not both"),
        ("host --playlist ,", "from 1 to 50 rounds"),
        ("host golf --score points", "not by points"),
        ("daily chess", "no game 'chess'"),
        ("join --name eve", "unrecognized"),
        ("host --help", "unrecognized"),
        ("serve", "no command 'serve'"),
    ],
)
def test_a_bad_command_is_explained_without_printing(line, reason, capsys):
    with pytest.raises(BadInput, match=reason):
        plan(line)
    assert capsys.readouterr() == ("", "")


def test_the_looks_file_is_read_and_options_override_it(tmp_path):
    path = tmp_path / "looks.toml"
    assert read_looks(path) == Looks()
    path.write_bytes(
        '\ufefftheme = "light"\r\nfour-colour = true\r\n[keys]\r\nQ = "a"\r\n'.encode()
    )
    _, looks = parse_command(["--theme", "dark"], SERVER, read_looks(path))
    assert (looks.theme, looks.four_colour, looks.keymap) == ("dark", True, {"q": "a"})


@pytest.mark.parametrize("text", ["them = 1", 'theme = "pink"', "theme", '[keys]\nab = "1"'])
def test_a_bad_looks_file_is_named(tmp_path, text):
    (tmp_path / "looks.toml").write_text(text)
    with pytest.raises(BadInput, match=r"looks\.toml cannot be used"):
        read_looks(tmp_path / "looks.toml")


def test_games_and_rules_print(capsys):
    assert main(["games", "--json"]) == 0
    games = json.loads(capsys.readouterr().out)
    assert [game["name"] for game in games] == [family.name for family in FAMILIES]
    assert games[0]["options"]["draw"]["values"] == ["1", "3"]
    assert main(["games"]) == main(["rules", "Black", "Hole"]) == 0
    printed = capsys.readouterr().out
    assert "klondike-draw3" in printed
    assert "Black Hole\n" in printed
