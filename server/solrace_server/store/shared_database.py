"""The PostgreSQL database that several servers share."""

from pathlib import Path

from solrace_server.store import archive_schema
from solrace_server.store.database import JOURNAL_FILE
from solrace_server.store.journal import Journal
from solrace_server.store.postgres import Postgres
from solrace_server.store.stores import Stores


class SharedDatabase:
    def __init__(self, url: str, data: Path) -> None:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = Postgres(url)
        database.migrate("archive", archive_schema.POSTGRES_MIGRATIONS, first=2)
        self.stores, self.journal = Stores(database), Journal(data / JOURNAL_FILE)

    async def scan(self) -> None:
        pass

    def trouble(self) -> str:
        return ""

    def close(self) -> None:
        self.stores.close()
        self.journal.close()
