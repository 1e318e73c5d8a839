"""What the client keeps in the user's config folder: secrets, and the last name and server."""

import getpass
import os
import secrets
import tempfile
from pathlib import Path
from urllib.parse import quote, urlsplit

import platformdirs

from solrace.text import NAME_LENGTH, name_key
from solrace_client.target import Target

LOCAL = "local"
"""Stands for the address of the servers that `play` and `host` run, whatever their port."""

_RACED_ON = "venue"  # Kept in the file `last-venue`.
_ADDRESS = "address"  # A file beside a server's secrets, whose folder's name has no scheme.


def folder() -> Path:
    return platformdirs.user_config_path("solrace", appauthor=False)


def data_folder() -> Path:
    return platformdirs.user_data_path("solrace", appauthor=False)


def secret(server: str, name: str) -> str:
    """What proves that `name` is ours on a server. Made on first use."""
    path = _secret_path(server, name)
    if not path.exists():
        _write(path, secrets.token_urlsafe(24))
    return path.read_text(encoding="utf-8").strip()


def has_secret(server: str, name: str) -> bool:
    return _secret_path(server, name).exists()


def adopt_secret(server: str, name: str, value: str) -> None:
    """Take over an identity from another computer. A secret that it displaces is kept aside."""
    path = _secret_path(server, name)
    if path.exists() and (old := secret(server, name)) != value:
        _write(path.with_name(f"{path.name}.before-{secrets.token_hex(4)}"), old)
    _write(path, value)


def welcomed(server: str, name: str, given: str) -> None:
    """Note an address at which `name` works. `given` is another name if the operator changed it."""
    path = _secret_path(server, name).with_name(_ADDRESS)
    if _read(path) != server:
        _write(path, server)
    if name_key(given) != name_key(name):
        adopt_secret(server, given, secret(server, name))
        if name_key(last_name()) == name_key(name):
            remember(given)


def addresses(name: str) -> list[str]:
    """The servers for which we keep a secret for this name."""
    known = {last_server(), *map(_read, folder().glob(f"secrets/*/{_ADDRESS}"))}
    return sorted(server for server in known if server and has_secret(server, name))


def forget_secret(server: str, name: str) -> None:
    """Or the next look-up would claim the name again."""
    _secret_path(server, name).unlink(missing_ok=True)


def last_name() -> str:
    return _recall("name") or getpass.getuser()[:NAME_LENGTH]


def last_server() -> str:
    return _recall("server")


def last_raced_on() -> str:
    """Where the user last raced: a server, or `LOCAL`."""
    return _recall(_RACED_ON) or LOCAL


def remember(name: str = "", server: str = "") -> None:
    remote = "" if server == LOCAL else server
    for key, value in ("name", name), ("server", remote), (_RACED_ON, server):
        if value and value != _recall(key):
            _write(folder() / f"last-{key}", value)


def forget_server() -> None:
    for key in "server", _RACED_ON:
        (folder() / f"last-{key}").unlink(missing_ok=True)


def _recall(key: str) -> str:
    return _read(folder() / f"last-{key}")


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8").strip() if path.exists() else ""


def _secret_path(server: str, name: str) -> Path:
    if server != LOCAL:
        parts = urlsplit(server)
        server = f"{'localhost' if Target(server).is_loopback else parts.hostname}_{parts.port}"
    return folder() / "secrets" / quote(server, safe="") / f"{quote(name_key(name), safe='')}.key"


def _write(path: Path, text: str) -> None:
    """Whole or not at all, and readable by the user alone."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(text + "\n")
        file.flush()
        os.fsync(descriptor)
    os.replace(draft, path)
