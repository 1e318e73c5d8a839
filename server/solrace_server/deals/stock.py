"""Proven deals that nobody has seen, kept over a restart.

Each is a file. Whoever removes the file has the deal, so neither a crash nor a second server on
the same folder can deal it twice.
"""

import logging
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from msgspec import DecodeError, json

from solrace_server.logic.deal import Deal, DealKind

log = logging.getLogger(__name__)


class Stock:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[DealKind, list[Path]] = {}

    def count(self, kind: DealKind) -> int:
        return len(self._files_of(kind))

    def take(self, kind: DealKind) -> Deal | None:
        files = self._files_of(kind)
        while files:
            file = files.pop()
            with suppress(OSError, DecodeError):
                text = file.read_bytes()
                file.unlink()
                return json.decode(text, type=Deal)
        return None

    def add(self, deal: Deal) -> bool:
        kind = DealKind(deal.game, deal.difficulty)
        files, file = self._files_of(kind), self._folder_of(kind) / f"{deal.seed}.json"
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(json.encode(deal))
        except OSError as error:
            log.warning("cannot keep a stock of deals in %s (%s)", self._folder, error.strerror)
            return False
        files.append(file)
        return True

    def _files_of(self, kind: DealKind) -> list[Path]:
        if kind not in self._files:
            self._files[kind] = list(self._folder_of(kind).glob("*.json"))
        return self._files[kind]

    def _folder_of(self, kind: DealKind) -> Path:
        return self._folder / quote(f"{kind.game} {kind.difficulty}", safe="")
