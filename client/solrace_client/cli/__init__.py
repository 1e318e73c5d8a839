"""The `solrace` command.

The table here gives each command's module and summary. That module's own `COMMANDS` gives two
functions: one adds the arguments to a parser, and one runs the command. Only the chosen command's
module is imported, which keeps every start quick.
"""

import argparse
import codecs
import importlib
import io
import os
import sys
from typing import NoReturn

from solrace_client import __version__

COMMANDS = {
    "play": ("racing", "race bots now, with no set-up"),
    "host": ("racing", "open a room for friends, and join it"),
    "fixtures": ("racing", "list the rooms that you have set a date for, and change them"),
    "join": ("racing", "join a room"),
    "watch": ("racing", "watch a race"),
    "quick": ("racing", "race whoever else is waiting on a server"),
    "daily": ("racing", "play today's deal against those who went before"),
    "practice": ("racing", "play alone, with instant restarts, ghosts and hints"),
    "challenge": ("challenge", "get a link that dares friends to beat a race of yours"),
    "games": ("games", "list the games"),
    "rules": ("games", "show a game's rules and keys"),
    "top": ("tables", "show the best players of a game"),
    "stats": ("tables", "show a player's ratings and records"),
    "season": ("season", "show a season's table, and each night's result"),
    "history": ("records", "list past races, and save their records"),
    "export": ("export", "save a match or a season, with all of its records"),
    "replay": ("replay", "step through a finished race"),
    "verify": ("records", "recheck a race's record, offline"),
    "solve": ("solve", "find a line that wins a deal"),
    "identity": ("identity", "use your name on other devices; list and drop them"),
    "data": ("own_data", "download or erase what a server keeps about you"),
    "serve": ("serving", "run a server"),
    "admin": ("admin", "run your server: rooms, bans, names, seasons and the record"),
    "backup": ("serving", "copy a server's data while it runs"),
    "restore": ("serving", "check a backup, and put it in place of a server's data"),
    "ssh": ("ssh", "run a gateway through which people race over SSH"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see '{self.prog} --help')\n")


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    _prepare_output()
    parser: argparse.ArgumentParser
    if argv and argv[0].lower() in COMMANDS:
        name, *argv = argv
        name = name.lower()
        module, about = COMMANDS[name]
        parser = _Parser(prog=f"solrace {name}", description=about[0].upper() + about[1:] + ".")
    else:
        name, module, parser = "menu", "racing", _overview()
        if argv and argv[0].lower() == "help":
            return main([*argv[1:], "--help"])
        if argv and not argv[0].startswith("-"):
            parser.error(f"there is no command {argv[0]!r}{_suggestion(argv[0].lower())}")
        parser.parse_known_args(argv)  # Answers --help and --version before anything heavy loads.

    from solrace.errors import BadInput

    try:
        add_arguments, run = importlib.import_module(f"{__name__}.{module}").COMMANDS[name]
        add_arguments(parser)
        return int(run(parser.parse_intermixed_args(argv)))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or exit flushes again.
        return 141
    except UnicodeDecodeError:
        return _fail("That file is not UTF-8 text; save it as UTF-8")
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except BadInput as error:
        return _fail(str(error))


def _prepare_output() -> None:
    """Files and pipes get UTF-8, on Windows too. A terminal gets ASCII for what it cannot show."""
    codecs.register_error("solrace", _stand_in)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="solrace")


def _stand_in(error: UnicodeError) -> tuple[bytes, int]:
    from solrace_client.tui.looks import in_ascii

    assert isinstance(error, UnicodeEncodeError)
    return in_ascii(error.object[error.start : error.end]).encode("ascii", "replace"), error.end


def _overview() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:10}{about}" for name, (_, about) in COMMANDS.items())
    parser = _Parser(
        prog="solrace",
        usage="solrace [COMMAND] [OPTIONS]",
        description=f"Solitaire as a sport. With no command, opens the menu.\n\n{listing}",
        epilog="'solrace COMMAND --help' lists a command's options.\n"
        "The menu takes the looks that 'play' does, such as --theme light.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"solrace {__version__}")
    parser.add_argument("--name", help="your name (default: the last that you used)")
    parser.add_argument("--server", help="the server for the menu (default: the last used)")
    return parser


def _suggestion(word: str) -> str:
    from difflib import get_close_matches

    from solrace.games import PRESETS

    known = {name: name for name in COMMANDS} | {game: f"play {game}" for game in PRESETS}
    return "".join(f"; try 'solrace {known[near]}'" for near in get_close_matches(word, known, 1))


def _fail(sentence: str) -> int:
    print(f"{sentence.rstrip('.')}.", file=sys.stderr)
    return 1
