"""A server's journal and archive, opened together, and whether they are sound."""

import logging
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from filelock import FileLock

from solrace_server.store import archive_schema, journal_schema
from solrace_server.store.database import ARCHIVE_FILE, JOURNAL_FILE, Damaged, StoreError
from solrace_server.store.journal import Journal
from solrace_server.store.pairing import check_pair, renew_marks
from solrace_server.store.scan import scan
from solrace_server.store.sqlite import SqliteConnection, SqliteFile, open_database, store_errors
from solrace_server.store.stores import Stores

log = logging.getLogger(__name__)


class DataFolder:
    def __init__(self, path: Path, journal: str | None) -> None:
        """Raises `filelock.Timeout` if another server has that journal open.

        Only `JOURNAL_FILE` is paired with the archive. A player's folder has a journal for each
        port that they have hosted on, or none.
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
                self.database = SqliteFile(path / ARCHIVE_FILE, archive_schema.MIGRATIONS)
                self.stores = Stores(self.database)
                databases.callback(self.stores.close)
                if journal == JOURNAL_FILE:
                    self._move_accounts()
                    renew_marks(path)
                    stack.callback(self._renew_marks_at_close)
                stack.push(databases.pop_all())
            self._open = stack.pop_all()

    def _move_accounts(self) -> None:
        path = self.path / JOURNAL_FILE
        with (
            closing(SqliteConnection(open_database(path, journal_schema.MIGRATIONS))) as journal,
            closing(self.database.connect()) as archive,
            store_errors(path),
        ):
            journal_schema.move_accounts(journal, archive)

    def _renew_marks_at_close(self) -> None:
        with suppress(StoreError):  # The files still share a mark, or must be refused next time.
            self._check_files()
            renew_marks(self.path)

    def _check_files(self) -> None:
        for file in self.journal.file, self.database.file:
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
        damage = self._damage or self.stores.damage
        if damage and damage.path:
            return f"The server's {damage.path.name} is damaged; its log says what to do"
        return ""

    def close(self) -> None:
        self._open.close()
