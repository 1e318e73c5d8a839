"""What every room needs from the layers below."""

from typing import NamedTuple

from solrace_server.clock import Clock
from solrace_server.deals.dealer import Dealer
from solrace_server.rooms.group_commit import GroupCommit
from solrace_server.rooms.notices import Notices
from solrace_server.store.archive import Archive
from solrace_server.store.journal_buffer import JournalBuffer
from solrace_server.store.stores import Stores
from solrace_server.tasks import Tasks
from solrace_server.workers import Workers


class Services(NamedTuple):
    clock: Clock
    journal: JournalBuffer
    stores: Stores
    notices: Notices
    commits: GroupCommit
    dealer: Dealer
    workers: Workers
    tasks: Tasks
    has_webhook: bool = False
    """Whether the server has one of its own, besides those of its seasons."""

    @property
    def archive(self) -> Archive:
        return self.stores.archive
