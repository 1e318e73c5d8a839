"""`ssh`: the gateway through which people race with nothing installed."""

import argparse
import asyncio
import importlib.util
import logging
import signal
from pathlib import Path
from typing import Any

from solrace.errors import BadInput, quoted
from solrace_client import profile
from solrace_client.arguments import seconds
from solrace_client.cli.garbage import collect_less_often
from solrace_client.ssh.options import Options
from solrace_client.target import Target, parse_target
from solrace_server.net.rate_limits import address_group

log = logging.getLogger("solrace_client.ssh")


def ssh_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument

    def number(flag: str, least: int, most: int, default: int, about: str) -> None:
        def read(text: str) -> int:
            if text.isdecimal() and least <= int(text) <= most:
                return int(text)
            raise argparse.ArgumentTypeError(f"{quoted(text)} is not from {least} to {most}")

        add(flag, type=read, default=default, metavar="N", help=f"{about} (default: {default})")

    add("--server", metavar="URL", required=True, help="the server on which users race")
    add("--public-url", metavar="URL", help="the server as invitations name it (default: --server)")
    add("--host", default=Options.host, help="the address to listen on (default: %(default)s)")
    number("--port", 0, 65535, Options.port, "the port to listen on; 0 for any free one")
    add("--data", metavar="DIR", type=Path, help="the folder for the gateway's keys")
    number("--connections", 1, 10_000, Options.connections, "users at once")
    number(
        "--connections-per-address",
        1,
        10_000,
        Options.connections_per_address,
        "users at once from one address",
    )
    number(
        "--bot-races", 0, 1000, Options.bot_races, "0: users cannot add bots; any other: they can"
    )
    about = "how long a user can go without a key, or none (default: 1h)"
    add("--idle", type=seconds, default=Options.idle, metavar="TIME", help=about)


def ssh_command(args: argparse.Namespace) -> int:
    if not importlib.util.find_spec("asyncssh"):
        raise BadInput("The gateway needs the ssh extra; in the clone, run: pip install '.[ssh]'")
    read: dict[str, Any] = {
        "server": parse_target(args.server).url,
        "public_url": parse_target(args.public_url).url if args.public_url else "",
        "data": (args.data or profile.data_folder() / "ssh").expanduser(),
    }
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    log.setLevel(logging.INFO)  # Not asyncssh's, which logs commands, and so room codes.
    collect_less_often()
    asyncio.run(_serve(Options(**vars(args) | read)))
    return 0


async def _serve(options: Options) -> None:
    from solrace_client.ssh.gateway import Gateway

    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    async with Gateway(options, address_group) as gateway:
        log.info("host key %s in %s", gateway.keyring.host_key.get_fingerprint(), options.data)
        log.info(
            "listening on %s:%d; invite with: %s", options.host, gateway.port, gateway.ssh_command
        )
        if (
            options.host != Options.host
            and Target(options.public_url or options.server).is_loopback
        ):
            log.warning("invitations will not work from other computers; set --public-url")
        await stop.wait()
    log.info("stopped")


COMMANDS = {"ssh": (ssh_arguments, ssh_command)}
