"""A server's journal and archive, opened together, and whether they are sound."""

import logging
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock

from solrace_server.store.archive import Archive
from solrace_server.store.database import (
    ARCHIVE_FILE,
    JOURNAL_FILE,
    Damaged,
    StoreError,
    store_errors,
)
from solrace_server.store.journal import Journal
from solrace_server.store.pairing import check_pair, renew_marks
from solrace_server.store.scan import scan

log = logging.getLogger(__name__)


class DataFolder:
    def __init__(self, path: Path, journal: str | None) -> None:
        """Raises `filelock.Timeout` if another server has that journal open.

        Only `JOURNAL_FILE` holds names, so only it is paired with the archive. A player's folder
        has a journal for each port that they have hosted on, or none.
        """
        self.path = path
        self._damage: Damaged | None = None
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with ExitStack() as stack:
            if journal:
                stack.enter_context(FileLock(path / f"{journal}.lock", timeout=0))
            if journal == JOURNAL_FILE:
                check_pair(path)
            self.journal = Journal(path / journal if journal else None)
            with ExitStack() as databases:
                databases.callback(self.journal.close)
                self.archive = Archive(path / ARCHIVE_FILE)
                databases.callback(self.archive.close)
                if journal == JOURNAL_FILE:
                    renew_marks(path)
                    stack.callback(self._renew_marks_at_close)
                stack.push(databases.pop_all())
            self._open = stack.pop_all()

    def _renew_marks_at_close(self) -> None:
        with suppress(StoreError):  # The files still share a mark, or must be refused next time.
            self._check_files()
            renew_marks(self.path)

    def _check_files(self) -> None:
        for file in self.journal.file, self.archive.file:
            if file:
                with store_errors(self.path):
                    file.check()

    async def scan(self) -> None:
        for name in JOURNAL_FILE, ARCHIVE_FILE:
            try:
                await scan(self.path / name)
            except Damaged as damage:
                log.error("%s", damage)
                self._damage = damage
            except StoreError as error:
                log.warning("cannot look for damage in %s", error)

    def trouble(self) -> str:
        """Why it needs the operator, if it does. Anybody may read this, so it has no path."""
        try:
            self._check_files()
        except StoreError as error:
            if isinstance(error, Damaged) and not self._damage:
                log.error("%s", error)
                self._damage = error
        damage = self._damage or self.archive.damage or self.journal.names.damage
        if damage and damage.path:
            return f"The server's {damage.path.name} is damaged; its log says what to do"
        if self.archive.failing & {Archive.save, Archive.save_match}:
            return "The server cannot store results; its log says why"
        return ""

    def close(self) -> None:
        self._open.close()
