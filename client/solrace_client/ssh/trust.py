"""Finding out whether the server believes the addresses that the gateway passes on."""

import asyncio
import logging
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlsplit

from solrace_client.target import Target

log = logging.getLogger(__name__)

_NOBODY = "192.0.2.1"  # Reserved for examples. It is only named in a header.
_RETRY_SECONDS = 3


async def check_trust(server: str) -> None:
    """Tell the operator how things stand, as soon as the server answers."""
    where, told = Target(server), False
    while not (seen := await asyncio.to_thread(_address_seen, server)):
        if not told:
            log.warning("no Solrace server answers at %s yet; still trying", where)
            told = True
        await asyncio.sleep(_RETRY_SECONDS)
    if seen == _NOBODY:
        log.info("the server at %s trusts this gateway", where)
    else:
        log.warning(
            "the server at %s takes every SSH player for %s, so they share its limits and bans; "
            "add that address to its trusted_proxies, and keep other proxies out of --server",
            *(where, seen),
        )


def _address_seen(server: str) -> str | None:
    kind = HTTPSConnection if server.startswith("wss") else HTTPConnection
    try:
        with closing(kind(urlsplit(server).netloc, timeout=3)) as connection:
            connection.request("GET", "/healthz", headers={"X-Forwarded-For": _NOBODY})
            return connection.getresponse().getheader("X-Client-Address")
    except (OSError, HTTPException):
        return None
