"""What the operator tells the gateway."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Options:
    server: str
    """The URL of the one server on which users race."""
    data: Path
    public_url: str = ""
    """The server as invitations name it, if not by `server`."""
    host: str = "127.0.0.1"
    port: int = 2222
    connections: int = 100
    connections_per_address: int = 30
    bot_races: int = 8
    """0 keeps users from adding bots. The server plays them, so it sets any other limit."""
    idle: float = 3600
    """Seconds without a key after which a user is sent away; 0 for never."""

    def ssh_command(self, port: int) -> str:
        return f"ssh -t -p {port} {urlsplit(self.public_url or self.server).hostname}"
