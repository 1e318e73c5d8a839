"""`admin`: the operator's commands to a running server."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from solrace.errors import BadInput
from solrace_client.cli import admin_seasons
from solrace_client.cli.own_data import confirm_erasure
from solrace_client.cli.printing import add_format_options, print_rows
from solrace_client.cli.serving import add_data_options, data_folder
from solrace_server.api import admin


class _Action(NamedTuple):
    needs: str
    """What must follow its name."""
    about: str
    when_empty: str = ""
    """For an action that lists things."""
    paged: bool = False
    """Whether its list is long, and comes newest first in numbered rows."""


_ACTIONS = {
    "races": _Action("", "list the open rooms", "No races are open."),
    "who": _Action(
        "", "list the people in every room or in CODE, with addresses", "Nobody is in a room."
    ),
    "end": _Action("CODE", "close a room; its race is stored unrated"),
    "say": _Action("MESSAGE", "tell everybody who is online"),
    "season": _Action("", "run seasons, with one of the actions below", "There are none."),
    "export": _Action("SEASON or ID", "save it as 'solrace export' does, private nights too"),
    "webhook": _Action("", "send a test post to the server's webhook, or to SEASON's"),
    "bans": _Action("", "list the bans", "Nobody is banned."),
    "ban": _Action("NAME or ADDRESS", "disconnect them, and keep them out"),
    "unban": _Action("NAME or ADDRESS", "lift a ban"),
    "free": _Action("NAME", "give a name to whoever uses it next"),
    "history": _Action("", "list every race, or those of NAME", "No races are stored.", True),
    "void": _Action("RACE", "strike a race, by its id; more words are the reason"),
    "unvoid": _Action("RACE", "count a void race again"),
    "rename": _Action("NAME NEW-NAME", "change a name, in all of its races too"),
    "erase": _Action("NAME", "remove a person for good; their races stay, with no name"),
    "audit": _Action("", "list what has been done with these commands", "Nothing has.", True),
    "recover": _Action("NAME", "make a code that gives a name back to its owner"),
    "invite": _Action("", "make an invitation link; any words are a note on whom it is for"),
    "invitations": _Action("", "list the invitations that still work", "No invitation is open."),
    "revoke": _Action("ID", "stop an invitation; with --all, expel those who used it"),
    "members": _Action("", "list the members", "Nobody is a member."),
    "admit": _Action("", "make a member of NAME, or with --all of every owned name"),
    "expel": _Action("NAME", "end a membership"),
}


_OPTIONS = "uses", "days", "watch", "all", "reason"
"""Those that go to the server, if they are given."""


def admin_arguments(parser: argparse.ArgumentParser) -> None:
    rows = (f"  {f'{name} {each.needs}':26}{each.about}" for name, each in _ACTIONS.items())
    seasons = admin_seasons.SEASON_ACTIONS.items()
    more = (f"  {f'season {name} {needs}':26}{about}" for name, (needs, about) in seasons)
    parser.epilog = "\n".join(["actions:", *rows, "", *more])
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("action", choices=_ACTIONS, type=str.lower, metavar="ACTION")
    parser.add_argument("words", nargs="*", metavar="WORD", help="what the action needs")
    group = parser.add_argument_group("for invitations", argument_default=argparse.SUPPRESS)
    add = group.add_argument
    add("--uses", type=int, metavar="N", help="how many people can use it (default: 1)")
    add("--days", type=int, metavar="N", help="how long it works (default: 7)")
    add("--watch", action="store_true", help="it lets guests watch, and makes no members")
    add("--all", action="store_true", help="see admit, revoke, history and audit")
    add = parser.add_argument_group("for the record").add_argument
    add("--reason", default=argparse.SUPPRESS, help="why a race is void; its readers see this")
    add("--yes", action="store_true", help="erase without asking first")
    add("--count", type=int, default=20, metavar="N", help="how many rows to list (default: 20)")
    admin_seasons.add_season_options(parser)
    add_data_options(parser)
    add_format_options(parser)


def admin_command(args: argparse.Namespace) -> int:
    action = _ACTIONS[args.action]
    if action.needs and not args.words:
        raise BadInput(f"'solrace admin {args.action}' needs a {action.needs}")
    options = {name: value for name, value in vars(args).items() if name in _OPTIONS}
    if args.action == "export":
        return admin_seasons.export_all(data_folder(args), args)
    name, words = args.action, args.words
    if name == "season":
        name, words = admin_seasons.season_order(args)
        options = {key: vars(args).get(key) for key in admin_seasons.SEASON_OPTIONS}
    ask = partial(admin.request, data_folder(args), name, *words)
    if args.action == "erase" and not args.yes:
        confirm_erasure(" ".join(args.words))
    if action.paged:
        answer = _pages(ask, sys.maxsize if "all" in options else args.count)
    else:
        answer = ask(**options)
    if isinstance(answer, list):
        print_rows(args, answer, action.when_empty)
    elif args.json or args.csv:
        print_rows(args, [{"done": answer}], "")
    else:
        print(f"{answer}.")
    return 0


def _pages(ask: Callable[..., Any], count: int) -> Any:
    if count < 1:
        raise BadInput("--count must be 1 or more")
    rows = page = ask(count=min(count, sys.maxsize))
    while page and len(rows) < count:
        page = ask(count=min(count, sys.maxsize) - len(rows), before=rows[-1]["number"])
        rows += page
    return rows


COMMANDS = {"admin": (admin_arguments, admin_command)}
