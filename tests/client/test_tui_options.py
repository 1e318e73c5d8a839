"""Command lines and the looks file, as people type them."""

import json

import pytest

from solrace.errors import BadInput
from solrace.games import FAMILIES, rules_for
from solrace.settings import Settings
from solrace.words import game_title
from solrace_client.arguments import parse_command
from solrace_client.cli import main
from solrace_client.cli.looks_file import read_looks
from solrace_client.table import help_lines, key_hint
from solrace_client.tui.looks import Looks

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


def test_a_typed_number_is_a_numbered_deal_only_in_freecell():
    assert plan("play freecell --seed #617").settings.seed == "ms-617"
    assert plan("play klondike --seed 617").settings.seed == "617"


@pytest.mark.parametrize(
    ("line", "games", "seed"),
    [
        ("play freecell 617", "freecell", "ms-617"),
        ("practice free cell cells=2 ms 11,982", "freecell-2", "ms-11982"),
        ("play freecell 2", "freecell-2", ""),
        ("play freecell #2", "freecell", "ms-2"),
        ("play freecell --seed ms 11,982 --bots 1", "freecell", "ms-11982"),
        ("host freecell --seed race night cells=2", "freecell-2", "race night"),
        ("host --seed 5 black hole", "black-hole", "5"),
        ("host --playlist black hole, golf", "black-hole golf", ""),
    ],
)
def test_a_deal_may_follow_its_game_and_a_value_may_have_lost_its_quotes(line, games, seed):
    settings = plan(line).settings
    assert (" ".join(settings.games), settings.seed) == (games, seed)


def test_an_ssh_user_stays_on_the_gateways_server():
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
        ("join host/K7QM2XWD/ABCD2345", "That is a watch link"),
        ("play golf --difficulty hard", "golf has no hard deals"),
        ("play freecell --seed 0", "the numbers go from 1"),
        ("play golf 617", "no numbered deals; choose one with --seed 617"),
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


@pytest.mark.parametrize(
    ("text", "looks"),
    [
        ('theme = "Light"', Looks(theme="light")),
        ("color = false", Looks(colour=False)),
        ("auto-home = true\nOne_Key = true", Looks(auto_home=True, one_key=True)),
        ('Four_Color = "True"\nKEYBOARD = " AZERTY"', Looks(four_colour=True, keyboard="azerty")),
        ('[Keys]\nq = "Undo"\nw = 1', Looks(keys={"q": "backspace", "w": "1"})),
        ('[keys]\nx = "Ctrl-G"\nu = ""', Looks(keys={"x": "c-g", "u": ""})),
    ],
)
def test_looks_are_read_as_people_type_them(tmp_path, text, looks):
    (tmp_path / "looks.toml").write_text(text)
    assert read_looks(tmp_path / "looks.toml") == looks


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("them = 1", "no setting 'them'; choose from theme, "),
        ('theme = "pink"', "theme must be dark or light"),
        ("theme", "row 1 is `theme`; a row is a setting such as"),
        (
            "ascii = true\r\ntheme = light\r\n",
            'row 2 is `theme = light`; write it as theme = "light"',
        ),
        ("theme = “light”  # by day", 'write it as theme = "light"'),
        ("theme: light", 'write it as theme = "light"'),
        ('theme = "light', 'write it as theme = "light"'),
        ("auto-home = True", "`auto-home = True`; write it as auto-home = true"),
        ('\nauto-home = "on"', "row 2 is .*; write it as auto-home = true"),
        ("ascii = true\nascii = false", "row 2 .* set twice"),
        ('[keys]\n; = "a"', 'row 2 .* write it as ";" = "a"'),
        ('[keys]\nundo = "z"', 'row 2 .* comes first: z = "undo"'),
        ('undo = "z"', 'put z = "undo" under a row that says'),
        ("color = true\ncolour = false", "colour is set twice"),
        ('[keys]\ntheme = "light"', "other settings go above"),
        ('[keys]\nq = "hint"', "'hint', which is not a key; use one character, or space, "),
    ],
)
def test_a_bad_looks_file_is_named_with_the_cause(tmp_path, text, cause):
    (tmp_path / "looks.toml").write_text(text)
    with pytest.raises(BadInput, match=rf"looks\.toml cannot be used: .*{cause}"):
        read_looks(tmp_path / "looks.toml")


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("help", "usage: solrace [COMMAND]"),
        ("help join", "usage: solrace join"),
        ("hots", "try 'solrace host'"),
        ("Golf", "try 'solrace play golf'"),
        ("--theme pink", "invalid choice: 'pink'"),
        ("--bots 2", "unrecognized arguments"),
    ],
)
def test_a_guess_at_a_command_is_met_half_way(line, answer, capsys):
    with pytest.raises(SystemExit):
        main(line.split())
    assert answer in "".join(capsys.readouterr())


def test_help_and_hints_name_the_players_own_keys():
    rules, looks = rules_for("freecell"), Looks(keys={"p": "a", "b": "tab", "u": "2"})
    keys = [line.split()[0] for line in help_lines(rules, 76, looks.keycaps) if line[:2] == "  "]
    assert {"1u345678", "psdf", "b", "Backspace"} <= set(keys)
    assert "b home · Backspace undo" in key_hint(rules, 80, looks.keycaps)


def test_a_variants_title_reads_as_english():
    assert game_title("spider-1suit") == "Spider (1 suit)"
    assert game_title("klondike draw=3 passes=1") == "Klondike (draw 3, 1 pass)"
    assert game_title("freecell-2") == "FreeCell (2 cells)"


def test_games_and_rules_print(capsys):
    assert main(["games", "--json"]) == 0
    games = json.loads(capsys.readouterr().out)
    assert [game["name"] for game in games] == [family.name for family in FAMILIES]
    assert games[0]["options"]["draw"]["values"] == ["1", "3"]
    assert main(["games"]) == main(["rules", "Black", "Hole"]) == 0
    printed = capsys.readouterr().out
    assert "klondike-draw3" in printed
    assert "Black Hole\n" in printed
