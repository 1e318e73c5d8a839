"""Logging in with the secrets that a player keeps, one for each name at each address."""

import asyncio
import platform
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from secrets import token_urlsafe
from typing import Protocol

from solrace import protocol as p
from solrace.text import name_key
from solrace_client.session.connection import RoundTrip, Unreachable, open_connection
from solrace_client.session.session import Session

THIS_COMPUTER = f"terminal on {platform.system().replace('Darwin', 'macOS')}"
_SECOND_ADDRESS_SECONDS = 3


class Secrets(Protocol):
    @property
    def secret(self) -> Callable[[str, str], str]:
        """From a server's URL and a name. Made on first use."""

    @property
    def adopt_secret(self) -> Callable[[str, str, str], None]:
        """Keeps a new one for a URL and a name."""

    @property
    def addresses(self) -> Callable[[str], list[str]]:
        """The URLs at which a name has been used."""

    @property
    def welcomed(self) -> Callable[[str, str, str], None]:
        """Notes a URL, the name that we said there, and the name that we were given."""


@dataclass(frozen=True)
class Connector:
    """Its sessions end with `stack`."""

    stack: AsyncExitStack
    secrets: Secrets
    device: str = THIS_COMPUTER
    headers: Mapping[str, str] = field(default_factory=dict)
    round_trip: RoundTrip | None = None

    async def as_name(self, url: str, name: str, invitation: str = "") -> Session:
        """If the name is ours at another address of this server, the session goes there."""
        try:
            return await self._named(url, name, invitation)
        except p.Rejected as error:
            if is_about_who(error) and (session := await self.at_another_address(url, name)):
                return session
            raise

    async def link(self, url: str, name: str, code: str) -> Session:
        """With a new secret, since our old one may have been dropped because it had leaked."""
        secret = token_urlsafe(24)
        try:
            session = await self.with_secret(url, name, secret, code=code)
        except p.Rejected as error:
            if error.code == "not_allowed":  # The code has worked, but the name is no member's.
                self.secrets.adopt_secret(url, name, secret)
            raise
        self.secrets.adopt_secret(url, name, secret)
        self.secrets.welcomed(url, name, session.name)
        return session

    async def at_another_address(self, url: str, name: str) -> Session | None:
        """Any server can copy another's id, so a secret still goes only to its own address."""
        others = [each for each in self.secrets.addresses(name) if each != url]
        if not (others and (wanted := await self._server_id(url))):
            return None
        ids = await asyncio.gather(*map(self._server_id, others))
        for other, id in zip(others, ids, strict=True):
            if id == wanted:
                with suppress(p.Rejected, Unreachable):
                    return await self._named(other, name)
        return None

    async def with_secret(
        self, url: str, name: str, secret: str, invitation: str = "", code: str = ""
    ) -> Session:
        """With no name, as a guest. A member's secret gets a guest into a server for members."""
        session = Session(
            url,
            name,
            secret,
            headers=self.headers,
            round_trip=self.round_trip,
            device=self.device,
            link_code=code,
            invitation=invitation,
        )
        return await self.stack.enter_async_context(session)

    async def _named(self, url: str, name: str, invitation: str = "") -> Session:
        session = await self.with_secret(url, name, self.secrets.secret(url, name), invitation)
        self.secrets.welcomed(url, name, session.name)
        return session

    async def _server_id(self, url: str) -> str:
        """It says no hello. Empty if nothing answers."""
        with suppress(Unreachable, TimeoutError):
            async with asyncio.timeout(_SECOND_ADDRESS_SECONDS):
                async with await open_connection(url, self.headers) as connection:
                    assert connection.response
                    return ",".join(connection.response.headers.get_all(p.SERVER_ID_HEADER))
        return ""


def is_about_who(refusal: p.Rejected) -> bool:
    """Whether a hello was refused for a name that is taken, or for not being a member's."""
    return refusal.code in ("name", "not_allowed")


def asks_for_a_code(refusal: p.Rejected) -> bool:
    """The server's words fit every client, so each adds where the code goes."""
    return is_about_who(refusal) and "link code" in str(refusal)


def was_renamed(name: str, session: Session) -> bool:
    return name_key(session.name) != name_key(name)
