"""The gateway's own keys, and the names and secrets that it derives for its users."""

import hmac
import os
import secrets
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import asyncssh

from solrace.errors import BadInput
from solrace.text import CODE_LETTERS, NAME_LENGTH, clean_name, name_key

HOST_KEY_FILE, IDENTITY_FILE = "host.key", "identity.key"


class Identity(NamedTuple):
    name: str
    secret: str
    device: str = ""
    """How the server lists it. Empty for a guest."""

    @property
    def guest(self) -> bool:
        return not self.device


class Keyring:
    """Two keys, made on first use, so that replacing the host key costs nobody their name."""

    def __init__(self, folder: Path) -> None:
        host, identity = folder / HOST_KEY_FILE, folder / IDENTITY_FILE
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        _create(host, asyncssh.generate_private_key("ssh-ed25519").export_private_key())
        _create(identity, secrets.token_hex(32).encode())
        try:
            self.host_key = asyncssh.read_private_key(host)
        except asyncssh.KeyImportError as error:
            raise BadInput(f"{host} cannot serve as a host key ({error})") from None
        self._key = identity.read_bytes().strip()
        if len(self._key) < 64:
            raise BadInput(f"{identity} is damaged; restore it, or SSH players lose their names")

    def holder(self, typed: str, key: asyncssh.SSHKey) -> Identity:
        """Somebody who has proved that they hold a key."""
        secret = self._derive(b"key", key.public_data).hex()
        return Identity(clean_name(typed), secret, f"SSH key {key.get_fingerprint()[:19]}")

    def guest(self, typed: str, address: str, number: int) -> Identity:
        """A name of our making, which is theirs again when they come back from that address."""
        typed = clean_name(typed)
        who = f"{address} {name_key(typed)}".encode()
        if number:  # Of namesakes who are here at the same time.
            who += b"\0%d" % number
        marks = (CODE_LETTERS[byte % len(CODE_LETTERS)] for byte in self._derive(b"tag", who)[:4])
        tag = f" guest-{''.join(marks)}"
        name = clean_name(typed[: NAME_LENGTH - len(tag)] + tag)
        return Identity(name, self._derive(b"guest", who).hex())

    def _derive(self, purpose: bytes, subject: bytes) -> bytes:
        return hmac.digest(self._key, purpose + b"\0" + subject, "sha256")


def _create(path: Path, key: bytes) -> None:
    """Unless it exists."""
    with suppress(FileExistsError), open(path, "xb", opener=partial(os.open, mode=0o600)) as file:
        file.write(key)
        file.flush()
        os.fsync(file.fileno())
