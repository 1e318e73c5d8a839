"""Limits that span connections: who is let in, and how often an address may do a thing."""

import ipaddress
import time
from collections import Counter
from functools import lru_cache

from solrace.protocol import Rejected
from solrace_server.config import Config


class RateLimit:
    """Allows each key `most` events at once, and as many again every `seconds`."""

    def __init__(self, most: int, seconds: float, refusal: str) -> None:
        self._cost, self._seconds, self._refusal = seconds / most, seconds, refusal
        self._clear_at: dict[str, float] = {}

    def check(self, key: str) -> None:
        if self._clear_at.get(key, 0) + self._cost - time.monotonic() > self._seconds + 1e-6:
            raise Rejected("limit", self._refusal)

    def spend(self, key: str) -> None:
        self.check(key)
        self._clear_at[key] = max(self._clear_at.get(key, 0), time.monotonic()) + self._cost

    def refund(self, key: str) -> None:
        if key in self._clear_at:
            self._clear_at[key] -= self._cost

    def sweep(self) -> None:
        now = time.monotonic()
        self._clear_at = {key: then for key, then in self._clear_at.items() if then > now}


@lru_cache(maxsize=4096)
def _parse(address: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    parsed = ipaddress.ip_address(address.partition("%")[0])
    return getattr(parsed, "ipv4_mapped", None) or parsed


@lru_cache(maxsize=4096)
def address_group(address: str) -> str:
    """The address as limits count it. One IPv6 customer has a whole /64."""
    parsed = _parse(address)
    return str(parsed if parsed.version == 4 else ipaddress.ip_network((parsed, 64), strict=False))


class RateLimits:
    def __init__(self, config: Config) -> None:
        self._limits = limits = config.limits
        self._proxies = [
            ipaddress.ip_network(each, strict=False) for each in config.trusted_proxies
        ]
        self.bans: set[str] = set()
        """`name:KEY` and `address:GROUP`."""
        self._connected = Counter[str]()
        self.connects = self._limit(
            limits.connects_per_minute, "connections", "connects_per_minute"
        )
        self.wrong_codes = self._limit(
            limits.wrong_codes_per_minute, "wrong codes", "wrong_codes_per_minute"
        )
        self.new_names = self._limit(limits.new_names_per_hour, "new names", "new_names_per_hour")
        self.commands = self._limit(limits.commands_per_minute, "commands", "commands_per_minute")
        self.queries = self._limit(limits.queries_per_minute, "look-ups", "queries_per_minute")
        self.chat = self._limit(limits.chat_per_minute, "chat lines", "chat_per_minute")

    @staticmethod
    def _limit(most: int, things: str, setting: str) -> RateLimit:
        seconds, period = (3600, "an hour") if setting.endswith("hour") else (60, "a minute")
        refusal = f"More than {most} {things} {period} (limits.{setting}); wait a little"
        return RateLimit(most, seconds, refusal)

    def sweep(self) -> None:
        for limit in vars(self).values():
            if isinstance(limit, RateLimit):
                limit.sweep()

    def trusts(self, address: str) -> bool:
        return any(_parse(address) in network for network in self._proxies)

    def client_address(self, peer: str, forwarded: list[str]) -> str:
        """The nearest hop that is not a trusted proxy. What lies beyond it could be made up."""
        hops = [hop.strip() for header in forwarded for hop in header.split(",")]
        while hops and self.trusts(peer):
            try:
                peer = str(_parse(hops.pop()))
            except ValueError:
                break
        return peer

    def connect(self, address: str) -> None:
        """Count a connection from an address group, or raise `Rejected`."""
        if f"address:{address}" in self.bans:
            raise Rejected("banned", "Your address is banned from this server")
        if self._connected[address] >= (most := self._limits.connections_per_address):
            raise Rejected(
                "limit", f"Your address has {most} connections (limits.connections_per_address)"
            )
        self.connects.spend(address)
        self._connected[address] += 1

    def disconnect(self, address: str) -> None:
        self._connected[address] -= 1
        if not self._connected[address]:
            del self._connected[address]
