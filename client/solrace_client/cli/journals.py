"""Where private servers keep their journals, so that a solo game outlives its client.

Each server has a folder to itself and holds its lock, so any number can run at once. A folder that
is there and is not locked holds a game that was interrupted.
"""

import hashlib
import itertools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from solrace.text import name_key
from solrace_client import profile


def has_interrupted_game(name: str) -> bool:
    with _first_unlocked(_existing(name), existing=True) as folder:
        return folder is not None


@contextmanager
def journal_folder(name: str, resume: bool) -> Iterator[Path]:
    """A folder for one server: with `resume`, an interrupted game's if there is one."""
    with _first_unlocked(_existing(name) if resume else [], existing=True) as interrupted:
        if interrupted:
            yield interrupted
            return
    home = _home(name)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _first_unlocked((home / str(n) for n in itertools.count()), existing=False) as folder:
        assert folder
        folder.mkdir(mode=0o700)
        yield folder


def _home(name: str) -> Path:
    """Hashed, since a player's name need not be a possible file name."""
    digest = hashlib.sha256(name_key(name).encode()).hexdigest()[:16]
    return profile.data_folder() / "solo" / digest


def _existing(name: str) -> list[Path]:
    return sorted(_home(name).glob("*/"), reverse=True)


@contextmanager
def _first_unlocked(folders: Iterable[Path], existing: bool) -> Iterator[Path | None]:
    """Only the holder of a folder's lock makes or removes it, so we look once we hold that."""
    for folder in folders:
        try:
            lock = FileLock(folder.with_suffix(".lock")).acquire(timeout=0)
        except Timeout:
            continue
        with lock:
            if folder.exists() == existing:
                yield folder
                return
    yield None
