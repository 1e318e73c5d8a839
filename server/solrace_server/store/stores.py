"""All that is kept for good, in one database."""

from solrace_server.store.accounts import Accounts
from solrace_server.store.archive import Archive
from solrace_server.store.audit import Audit
from solrace_server.store.corrections import Corrections
from solrace_server.store.database import Damaged, Database
from solrace_server.store.devices import Devices
from solrace_server.store.members import Members
from solrace_server.store.outbox import Outbox
from solrace_server.store.players import Players
from solrace_server.store.seasons import Seasons
from solrace_server.store.threaded import Store


class Stores:
    """Each has its own connection, so a slow query in one holds up no other."""

    def __init__(self, database: Database) -> None:
        self.accounts = Accounts(database)
        self.archive = Archive(database)
        self.audit = Audit(database)
        self.corrections = Corrections(database)
        self.devices = Devices(database)
        self.members = Members(database)
        self.seasons = Seasons(database)
        self.outbox = Outbox(database)
        self.players = Players(database)

    def _all(self) -> list[Store]:
        return list(vars(self).values())

    @property
    def damage(self) -> Damaged | None:
        return next((store.damage for store in self._all() if store.damage), None)

    @property
    def cannot_store_results(self) -> bool:
        return bool(self.archive.failing & {Archive.save, Archive.save_match})

    def close(self) -> None:
        for store in self._all():
            store.close()
