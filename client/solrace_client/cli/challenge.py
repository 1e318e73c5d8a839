"""`solrace challenge`."""

import argparse
import asyncio
from contextlib import AsyncExitStack

from solrace import protocol as p
from solrace.errors import BadInput
from solrace.text import clean_name, printable
from solrace_client import profile
from solrace_client.cli.lookup import look_up
from solrace_client.cli.printing import add_format_options, print_rows
from solrace_client.cli.racing import server_for
from solrace_client.session.login import Connector
from solrace_client.session.requests import challenge_from_record, fetch_record
from solrace_client.target import Target


def challenge_arguments(parser: argparse.ArgumentParser) -> None:
    about = "from 'solrace history'; with none, lists your challenges and who has answered"
    parser.add_argument("id", nargs="?", metavar="RACE-ID", help=about)
    parser.add_argument("--name", help="your name (default: the last that you used)")
    parser.add_argument("--server", metavar="URL", help="an address (default: the last used)")
    add_format_options(parser)


def challenge_command(args: argparse.Namespace) -> int:
    name = clean_name(profile.last_name() if args.name is None else args.name)
    if not (url := server_for(args)):
        raise BadInput("A challenge needs a server that stays up: add --server host:port")
    if not args.id:
        rows = [
            {"link": Target(url, each.code).link, "game": each.game}
            | {"answers": each.answers, "new": each.new}
            for each in asyncio.run(_sent(url, name))
        ]
        legend = "'solrace join LINK' shows a challenge's table."
        print_rows(args, rows, "You have sent no challenge here; give a race's id.", legend)
        return 0
    target = Target(url, asyncio.run(_create(url, name, args.id)))
    if args.json or args.csv:
        print_rows(args, [{"link": target.link, "code": target.code}], "")
    else:
        print(printable(target.link))
    return 0


async def _sent(url: str, name: str) -> list[p.SentChallenge]:
    async with look_up(url, name) as session:
        return (await session.ask(p.GetChallenges(), p.Challenges)).challenges


async def _create(url: str, name: str, id: str) -> str:
    """From a race on that server, or else from one on this computer."""
    async with AsyncExitStack() as stack:
        session = await Connector(stack, profile).as_name(url, name)
        try:
            code = (await session.ask(p.Challenge(id), p.Challenged)).code
        except p.Rejected as error:
            if error.code != "not_found":
                raise
            async with look_up(profile.LOCAL, name) as here:
                record = await fetch_record(here, id)
            code = await challenge_from_record(session, record)
    raced_on = profile.last_raced_on()
    profile.remember(server=url)
    if raced_on == profile.LOCAL:
        profile.remember(server=raced_on)
    return code


COMMANDS = {"challenge": (challenge_arguments, challenge_command)}
