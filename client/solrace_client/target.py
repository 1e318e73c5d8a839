"""Reading and writing the ways to name a server, or a room on one."""

import ipaddress
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from solrace.errors import BadInput, quoted
from solrace.protocol import DEFAULT_PORT
from solrace.text import CODE_LENGTH, CODE_LETTERS, clean_code

_SCHEMES = {"ws": "ws", "http": "ws", "wss": "wss", "https": "wss"}


class Target(NamedTuple):
    url: str
    """The server: ws://host:port or wss://host:port."""
    code: str = ""
    """A room's code, a record's id, or nothing."""
    key: str = ""
    """The part of a watch link that opens the boards."""

    @property
    def path(self) -> str:
        return f"{self.code}/{self.key}" if self.key else self.code

    @property
    def link(self) -> str:
        """For a browser; it serves as a target too."""
        base = re.sub(r"^(https://.*):443$|^(http://.*):80$", r"\1\2", "http" + self.url[2:])
        return f"{base}/{self.path}"

    def __str__(self) -> str:
        """The shortest text that `parse_target` reads back."""
        secure = self.url.startswith("wss")
        return (self.link if secure else f"{self.url[5:]}/{self.path}").rstrip("/")

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(urlsplit(self.url).hostname or "").is_loopback
        except ValueError:
            return urlsplit(self.url).hostname == "localhost"


def site_of(text: str) -> str:
    """A server's address as its links start: `http://host:port`. For `--public-url`."""
    target = parse_target(text)
    if target.code:
        raise BadInput(f"{quoted(text)} has a path; give only the host and port, or https://host")
    host = urlsplit(target.url).hostname or ""
    return target.link.rstrip("/").replace(host, host.encode("idna").decode())


def parse_target(text: str, last_server: str = "") -> Target:
    """`host:port/CODE`, a link, a server alone, or a code alone on the server last used.

    In a watch link, `/KEY` follows the code.
    """
    text = re.sub(r"(?i)^\W*solrace\s+(join|watch)\s+", "", text.strip()).strip("<>'\"`.")
    # With a letter that no code has, "K7QM2XWO" is a slip but "thinkpad" is a computer.
    letters = "0-9A-Z" if last_server and text.isupper() else CODE_LETTERS
    if re.fullmatch(rf"[{letters}]{{{CODE_LENGTH}}}(-[0-9]+)?", clean_code(text)):
        if not last_server:
            raise BadInput("A code alone needs a server; give all of host:port/CODE")
        return Target(last_server, clean_code(text))
    # Only in capitals, since "gamespc2/K7QM2XWD" names a computer.
    if last_server and re.fullmatch(f"[{CODE_LETTERS}]{{{CODE_LENGTH}}}/\\w+", text):
        return Target(last_server, *clean_code(text).split("/"))
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        host, port = parts.hostname or "", parts.port
        scheme = _SCHEMES[parts.scheme or ("wss" if port == 443 else "ws")]
        if not re.fullmatch(rb"[\w.:%-]+", host.encode("idna")):
            raise ValueError
    except (ValueError, KeyError):
        raise BadInput(f"{quoted(text)} is not an address; it looks like host:port/CODE") from None
    default = DEFAULT_PORT if not parts.scheme else 443 if scheme == "wss" else 80
    host = f"[{host}]" if ":" in host else host
    url = f"{scheme}://{host}:{port or default}"
    *before, last = clean_code(parts.path).strip("/").split("/")
    if before and re.fullmatch(f"[0-9A-Z]{{{CODE_LENGTH}}}", before[-1]):
        return Target(url, before[-1], last)
    return Target(url, last)


def invitation_in(link: str) -> str:
    """The code at the end of an invitation to a server for members, or nothing."""
    found = re.search(r"(?i)#invite=([0-9a-z]*)", link)
    return found[1] if found else ""
