"""The options of the commands that open a room, and the plans that they come to.

Nothing here prints, exits or reads a file, so that a gateway can parse a user's command too.
"""

import argparse
import dataclasses
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NoReturn, get_args

import msgspec

from solrace.bots import LEVELS
from solrace.difficulty import Difficulty
from solrace.errors import BadInput, quoted
from solrace.games import rules_for
from solrace.protocol import DEFAULT_PORT
from solrace.rules import Score
from solrace.schedule import Schedule
from solrace.settings import Settings, WatchMode
from solrace.typed_deals import game_and_deal
from solrace_client.target import Target, invitation_in, parse_target
from solrace_client.text.dates import read_repeat, read_when
from solrace_client.tui import Looks, Plan
from solrace_client.tui.looks import KEYBOARDS
from solrace_client.tui.plan import Command

OWN_DEAL = "play", "host", "practice"
"""The commands that take a board, and run on this computer unless they are given a server."""

_UNITS = {"h": 3600, "m": 60, "s": 1}
_UNIT = "(h)(?:ours?)?|(m)(?:in(?:ute)?s?)?|(s)(?:ec(?:ond)?s?)?"
_SPAN = rf"([0-9]{{1,7}}(?:\.[0-9]{{1,3}})?)\s*(?:{_UNIT})\s*"
_LONGEST = 7 * 24 * 3600


def seconds(text: str) -> int:
    """`90s`, `10m` or `1h30m`; `none` or 0 for no time at all."""
    clean = text.strip().lower()
    if clean in ("0", "none"):
        return 0
    if not re.fullmatch(f"(?:{_SPAN})+", clean):
        raise argparse.ArgumentTypeError(f"{quoted(text)} is not a time such as 90s, 10m or none")
    total = sum(float(n) * _UNITS["".join(unit)] for n, *unit in re.findall(_SPAN, clean))
    if not 1 <= total <= _LONGEST:
        raise argparse.ArgumentTypeError("a time is from a second to a week")
    return round(total)


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 65536):
        raise argparse.ArgumentTypeError(f"{quoted(text)} is not a port from 1 to 65535")
    return int(text)


def add_options(parser: argparse.ArgumentParser, command: Command, local: bool = True) -> None:
    """A command's arguments. Only a `local` player, not one on SSH, sets the name and server."""
    add = parser.add_argument
    if command in ("join", "watch"):
        about = (
            "host:port/CODE, a link, a code on the last server, or a server for its public rooms"
        )
        if command == "watch":
            about = f"a watch link (host:port/CODE/KEY), {about}"
        add("target", nargs="*", metavar="TARGET", help=about)
    elif command == "replay":
        about = "a record's file, or host:port/ID; a room's code alone means its latest race"
        add("target", nargs=1, metavar="FILE-OR-TARGET", help=about)
    elif command == "challenge":
        add("id", nargs="?", default="", metavar="RACE-ID")
    elif command != "fixtures":
        about = "such as klondike (the default) or 'freecell cells=2'; see 'solrace games'"
        if local and command in OWN_DEAL:
            about += ". A FILE after it holds a board to race on"
        add("game", nargs="*", metavar="GAME", help=about)
    if local:
        add("--name", help="your name (default: the last that you used)")
    if local and command != "play":
        default = "local" if command in OWN_DEAL else "the last used"
        add("--server", metavar="URL", help=f"an address, or 'local' (default: {default})")
    if local and command == "host":
        about = "the port of the server on this computer (default: %(default)s)"
        add("--port", type=_port, default=DEFAULT_PORT, help=about)
        about = "where friends reach that server through a tunnel or a forwarded port"
        add("--public-url", metavar="URL", help=f"{about}: host:port, or https://host")
    if command in ("play", "host"):
        _add_race_options(parser, solo=command == "play")
    if command == "host":
        _add_hosting_options(parser)
    if command == "practice":
        _add_deal_options(add, solo=True)
        add("--par", action="store_true", help="race par as a ghost, at your recent pace")
    add_looks(parser)


def _add_deal_options(add: Callable[..., object], solo: bool) -> None:
    add("--score", type=str.lower, choices=get_args(Score), help="default: the game's own")
    limit = "none" if solo else "the game's own"
    add("--limit", type=seconds, metavar="TIME", help=f"such as 10m, or none (default: {limit})")
    about = "where the game has such a level (default: normal)"
    add("--difficulty", type=str.lower, choices=get_args(Difficulty), help=about)
    add("--seed", help="race a deal of your choice; in FreeCell, 617 is Microsoft's deal 617")
    add("--any-deal", action="store_true", help="do not wait for a deal that is proven winnable")
    add("--no-undo", dest="undo", action="store_false", help="every move stands")


def _add_race_options(parser: argparse.ArgumentParser, solo: bool) -> None:
    add = parser.add_argument_group("the race").add_argument

    def flag(name: str, about: str) -> None:
        add(name, action="store_true", help=about)

    _add_deal_options(add, solo)
    add("--grace", type=seconds, metavar="TIME", help="for the others after a win (default: 2m)")
    add("--bots", type=int, default=3 if solo else 0, metavar="N", help="default: %(default)s")
    add("--level", type=str.lower, choices=LEVELS, help="the bots' skill (default: a mix)")
    flag("--my-pace", "one bot moves at your recent pace")
    add("--rounds", type=int, metavar="N", help="a match of several deals")
    add("--playlist", metavar="GAME,GAME", help="a match of several games")
    flag("--knockout", "the last racer drops out each round")
    add("--teams", type=int, metavar="N", help="race in teams")
    flag("--coop", "a team shares one board")
    if not solo:
        about = (
            "live: whoever has the code sees the boards; sealed: standings only; off: nothing "
            "(default: boards by the host's invitation, or sealed if public or rated)"
        )
        add("--watch", type=str.lower, choices=get_args(WatchMode), help=about)
        flag("--public", "list the room on its server")
        flag("--rated", "count it for ratings")


def _add_hosting_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("running a night").add_argument
    about = (
        "a fixture, with a lasting link, that starts by itself: such as 'thu 20:00', '14 jan 8pm' "
        "or 'tomorrow 19:30 Europe/London'. It needs a --server (default: the last used)"
    )
    add("--at", nargs="+", metavar="WHEN", help=about)
    add("--every", nargs="+", metavar="SPAN", help="repeat it: day, week, or such as '2 weeks'")
    about = "approval: newcomers wait until you let them in (default: %(default)s)"
    add("--entry", type=str.lower, choices=("open", "approval"), default="open", help=about)
    about = "count its matches towards a season of the --server (default: the last used)"
    add("--season", nargs="+", metavar="NAME", help=about)
    about = "run the room without racing"
    add("--organise", "--organize", dest="racing", action="store_false", help=about)


def add_looks(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("looks and keys, which can also go in looks.toml").add_argument
    switch: dict[str, Any] = {"action": "store_true", "default": None}
    add("--theme", type=str.lower, choices=("dark", "light"))
    add("--four-colour", "--four-color", **switch, help="green clubs and blue diamonds")
    add("--no-colour", "--no-color", dest="colour", action="store_false", default=None)
    add("--ascii", **switch, help="draw with ASCII alone")
    add("--keyboard", type=str.lower, choices=KEYBOARDS, help="azerty: digits without Shift")
    add("--auto-home", **switch, help="safe cards go home by themselves")
    add("--one-key", **switch, help="a pile's key makes its best move at once")


def looks_for(args: argparse.Namespace, looks: Looks) -> Looks:
    """`looks`, as the options change them."""
    return msgspec.structs.replace(looks, **_given(args, Looks))


def _given(args: argparse.Namespace, kind: type[msgspec.Struct]) -> dict[str, Any]:
    values = vars(args)
    return {key: values[key] for key in kind.__struct_fields__ if values.get(key) is not None}


def plan_for(command: Command, args: argparse.Namespace, server: str, zone: str = "") -> Plan:
    """What a command line asks for. `server` and `zone` are those to use where it names none."""
    if command == "fixtures":
        return Plan(command, server).checked()
    if command in ("join", "watch", "replay"):
        if not (args.target or server):
            raise BadInput(f"Say which race: solrace {command} host:port/CODE")
        url, code, key = (
            parse_target(" ".join(args.target), server) if args.target else Target(server)
        )
        if command == "replay" and not code:
            raise BadInput(
                "Say which race: a record's file, or host:port/ID from 'solrace history'"
            )
        invitation = invitation_in(" ".join(args.target))
        return Plan(command, url, code, key=key, invitation=invitation).checked()
    if command == "challenge":
        return Plan(command, server, args.id)
    if command == "quick" and not server:
        raise BadInput("A quick race needs a server: add --server host:port")
    hosting: dict[str, Any] = {}
    if command == "host":
        hosting = {"schedule": _schedule(args, zone), "racing": args.racing, "entry": args.entry}
    if command == "host" and args.season:
        args.season = _text_of(args, args.season)
        if not server:
            raise BadInput("A season is kept on a server that stays up: add --server host:port")
    if command in OWN_DEAL and args.seed is None:
        args.game, args.seed = game_and_deal(args.game)
    games = [" ".join(args.game) or "klondike"]
    if playlist := getattr(args, "playlist", None):
        if args.game:
            raise BadInput("Give a game or a --playlist, not both")
        games = [game for game in playlist.split(",") if game.strip()]
    settings = Settings(tuple(games), **_given(args, Settings))
    if command == "play" and not server and settings.limit is None:
        settings = msgspec.structs.replace(settings, limit=0)
    bots, level = getattr(args, "bots", 0), getattr(args, "level", None) or ""
    my_pace, par = getattr(args, "my_pace", False), getattr(args, "par", False)
    return Plan(
        command, server, "", settings, bots, level, my_pace=my_pace, par=par, **hosting
    ).checked()


def _schedule(args: argparse.Namespace, zone: str) -> Schedule | None:
    if args.every and not args.at:
        raise BadInput("--every needs the first date, as in --at 'thu 20:00'")
    if not args.at:
        return None
    when = _text_of(args, args.at)
    return read_when(when, zone, read_repeat(_text_of(args, args.every)) if args.every else 0)


def _text_of(args: argparse.Namespace, words: list[str]) -> str:
    """Some options take several words, unquoted. A game that follows them is given back."""
    end = next((n for n, word in enumerate(words) if n and _is_game(word)), len(words))
    args.game = [*args.game, *words[end:]]
    return " ".join(words[:end])


def _is_game(word: str) -> bool:
    with suppress(BadInput):
        return bool(rules_for(word))
    return False


def _requoted(words: Sequence[str]) -> list[str]:
    """`ssh` drops the user's quotes, so a value of several words arrives as several.

    Such a value goes on until the next option. A seed does so only if the game came before it.
    """
    game_first = bool(words) and not words[0].startswith("-")
    spaced = ("--playlist", "--seed") if game_first or "--playlist" in words else ()
    joined: list[str] = []
    for word in words:
        in_value = len(joined) > 1 and joined[-2] in spaced
        is_option = word.startswith("-") or ("=" in word and joined[-2:-1] == ["--seed"])
        if in_value and not is_option:
            joined[-1] += f" {word}"
        else:
            joined.append(word)
    return joined


class _SilentParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{self.prog}: {message}")


def parse_command(words: Sequence[str], server: str, looks: Looks) -> tuple[Plan | None, Looks]:
    """An SSH user's command, such as `join CODE --ascii`, bound to one server. Raises BadInput.

    With no command, and only looks or nothing at all, the plan is None: the menu.
    """
    commands: dict[str, Command] = {name: name for name in get_args(Command)}
    if not words or words[0].startswith("-"):
        parser = _SilentParser("solrace", add_help=False)
        add_looks(parser)
        return None, looks_for(parser.parse_args(words), looks)
    if not (command := commands.get(words[0].lower())):
        raise BadInput(f"There is no command {quoted(words[0])}; try {', '.join(commands)}")
    parser = _SilentParser(command, add_help=False)
    add_options(parser, command, local=False)
    args = parser.parse_intermixed_args(_requoted(words[1:]))
    plan = plan_for(command, args, server)
    return dataclasses.replace(plan, server=server), looks_for(args, looks)
