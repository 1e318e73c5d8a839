"""Connecting for a look-up: to a server, or to the races kept on this computer."""

import argparse
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from solrace.protocol import Rejected
from solrace_client import profile
from solrace_client.session import Session, Unreachable
from solrace_client.session.login import Connector, is_about_who
from solrace_client.target import parse_target


def add_server_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--server", help="an address, or 'local' for this computer (default: where you last raced)"
    )


@asynccontextmanager
async def look_up(server_given: str | None, name: str = "") -> AsyncIterator[Session]:
    server, name = server_given or profile.last_raced_on(), name or profile.last_name()
    async with AsyncExitStack() as stack:
        connector = Connector(stack, profile)
        try:
            if server.strip().lower() == profile.LOCAL:
                from solrace_client.cli.local import local_server

                secret = profile.secret(profile.LOCAL, name)
                url = (await stack.enter_async_context(local_server(secret, remember=False))).url
                session = await connector.with_secret(url, name, secret)
            else:
                session = await _claiming_nothing(connector, parse_target(server).url, name)
        except Unreachable as error:
            hint = "" if server_given else " (or use --server local for this computer's races)"
            raise Unreachable(f"{error}{hint}") from None
        yield session


async def _claiming_nothing(connector: Connector, url: str, name: str) -> Session:
    if profile.has_secret(url, name):
        with suppress(Rejected):
            return await connector.as_name(url, name)
    try:
        return await connector.with_secret(url, "", "")
    except Rejected as error:
        if is_about_who(error) and (session := await connector.at_another_address(url, name)):
            return session
        raise
