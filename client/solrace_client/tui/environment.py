"""Everything that the client is told about where it runs, and what it is to do first."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Protocol

from solrace_client.session.connection import RoundTrip
from solrace_client.session.login import THIS_COMPUTER
from solrace_client.target import Target
from solrace_client.tui.looks import Looks
from solrace_client.tui.plan import Plan


class LocalComputer(Protocol):
    """The player's own computer."""

    def server(
        self, name: str, shared: bool, resume: bool
    ) -> AbstractAsyncContextManager[tuple[Target, str]]:
        """Run a server, for the local network if `shared`. Gives it and `name`'s secret there.

        With `resume`, a private server has the game that was interrupted.
        """

    def has_interrupted_game(self, name: str) -> bool:
        """Whether a private server was stopped with this player still in a room."""

    def public_url(self, server: Target) -> str:
        """Where others find a shared server."""

    def remember(self, name: str, server: str) -> None:
        """Keep these, where they are not empty, for the next run."""

    def forget_server(self) -> None: ...


@dataclass(frozen=True)
class Environment:
    name: str
    secret: Callable[[str, str], str]
    """From a server's URL and a name to the secret that owns the name there."""
    has_secret: Callable[[str, str], bool] = lambda server, name: False
    """Whether the name is ours there already, so that to log in with it claims nothing new."""
    adopt_secret: Callable[[str, str, str], None] = lambda server, name, secret: None
    addresses: Callable[[str], list[str]] = lambda name: []
    welcomed: Callable[[str, str, str], None] = lambda server, name, given: None
    """These three and `secret` are a connector's `Secrets`."""
    device: str = THIS_COMPUTER
    """How a server lists this device. Empty for one that is too weak a proof to link others."""
    server: str = ""
    """The URL of the menu's server, if one is known."""
    local: LocalComputer | None = None
    """Without one, as under a gateway, the name and the server are fixed and nothing is kept."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """Sent with every connection."""
    public_url: str = ""
    """The server as invitations should name it, if not by the URL that we reach it on."""
    ssh_command: str = ""
    """Such as `ssh -t -p 2222 host`, for invitations to offer if the server names none."""
    looks: Looks = field(default_factory=Looks)
    first: Plan | None = None
    """Do this and end, in place of the menu."""
    bots: bool = True
    """Whether the player may add bots."""
    round_trip: RoundTrip | None = None
    """For a player whose screen is on another computer."""
    reviews: Executor | None = None
    """Where a review's search runs; a process pool will do. By default, a thread."""
    hints: Executor | None = None
    """Likewise for a hint, which must not wait behind a review."""
