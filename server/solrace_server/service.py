"""Keeps a server running until it is told to stop."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from solrace.errors import BadInput
from solrace_server.app import Server
from solrace_server.config import Config

log = logging.getLogger(__name__)


async def serve(config: Config, stop: asyncio.Event, on_start: Callable[[], None]) -> None:
    """One of several servers that finds itself fenced forgets all that it knew, and joins anew."""
    first = True
    while not stop.is_set():
        try:
            async with Server(config, own_loop=True) as server:
                if first:
                    on_start()
                first, config = False, replace(config, port=server.port)
                _announce(server)
                await _any_of(stop, *([server.cluster.commits.fenced] if server.cluster else []))
        except BadInput as error:
            if first:
                raise
            log.error("cannot start again yet: %s", error)
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), 1)
    where = "go to another server, or resume" if config.database else "resume"
    log.info("stopped; open races %s at the next start", where)


def _announce(server: Server) -> None:
    config = server.config
    url = config.own_url("ws", config.host, server.port)
    log.info("listening on %s with data in %s", url, config.data)
    if server.metrics_port:
        log.info("metrics on http://%s:%d/metrics", config.metrics_host, server.metrics_port)


async def _any_of(*events: asyncio.Event) -> None:
    waits = [asyncio.create_task(event.wait()) for event in events]
    await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
    for wait in waits:
        wait.cancel()
