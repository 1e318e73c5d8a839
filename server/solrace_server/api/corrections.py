"""Correcting the record: what the operator's commands and a player's own erasure share."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import partial

from solrace.protocol import require
from solrace_server.api.devices import AccessEnded
from solrace_server.api.names import Names
from solrace_server.api.presence import Presence
from solrace_server.logic.renaming import Renaming
from solrace_server.rooms.directory import racing_tag
from solrace_server.rooms.notices import Notice
from solrace_server.rooms.registry import Registry
from solrace_server.rooms.runner import RoomRunner
from solrace_server.rooms.services import Services
from solrace_server.store import rebuild, renames
from solrace_server.store.database import StoreError
from solrace_server.store.jobs import Turn, carry_out
from solrace_server.store.renames import NAMES_JOB, SCRUB_JOB
from solrace_server.workers.pool import WorkerError

log = logging.getLogger(__name__)

_WORK: dict[str, Callable[[Turn], None]] = {NAMES_JOB: renames.rewrite, SCRUB_JOB: renames.scrub}
"""Any other job rebuilds a game's figures."""
_CHECK_SECONDS = 60


class NameChanged(Notice):
    change: Renaming
    token: bytes


class Corrector:
    def __init__(
        self, services: Services, rooms: Registry, presence: Presence, names: Names, bans: set[str]
    ) -> None:
        """`bans` is this server's copy of them."""
        self._services, self._store = services, services.stores.corrections
        self._rooms, self._presence, self._names, self._bans = rooms, presence, names, bans
        self._scrubbing: asyncio.Task[None] | None = None
        services.notices.on(NameChanged, self._on_name_changed)
        rooms.on_notice(NameChanged, self._change_name_in_room)

    # Renaming and erasing. Follow each with `finish_names`.

    async def rename(self, key: str, name: str) -> Renaming:
        return await self._change_name(key, partial(self._store.rename, key, name))

    async def erase(self, key: str) -> Renaming:
        return await self._change_name(key, partial(self._store.erase, key))

    async def _change_name(self, key: str, begin: Callable[[], Awaitable[Renaming]]) -> Renaming:
        stores = self._services.stores
        devices = await stores.devices.of(await stores.accounts.owner(key) or b"")
        text = f"{key} is in a race or a match that is under way; try again when it is over"
        require(not await self._rooms.everywhere(racing_tag(key)), text)
        change = await begin()
        await self._services.notices.post(AccessEnded([each.id for each in devices], _why(change)))
        return change

    async def finish_names(self) -> None:
        await self.finish(NAMES_JOB)
        await self.finish(SCRUB_JOB)
        if self._scrubbing:
            await self._scrubbing

    def _on_name_changed(self, notice: NameChanged) -> None:
        change, services = notice.change, self._services
        self._presence.disconnect(lambda each: each.key == change.old, _why(change))
        for names, prefix in (self._bans, "name:"), (self._names.casters, ""):
            if prefix + change.old in names:
                names.remove(prefix + change.old)
                if not change.erases:
                    names.add(prefix + change.new_key)
        if change.erases:
            self._scrubbing = services.tasks.spawn(self._scrub_journal())

    def _change_name_in_room(self, notice: NameChanged, runner: RoomRunner) -> None:
        change, now = notice.change, self._services.clock.now()
        if change.is_in(runner.room):
            runner.act(partial(change.in_room, runner.room, notice.token, now))

    async def _scrub_journal(self) -> None:
        await self._services.commits.durable()
        await self._services.journal.scrub()

    # Jobs.

    async def finish(self, job: str) -> None:
        """If a later correction takes the job over, this waits for that."""
        await self._work_on(job)
        while job in await self._store.jobs():
            await asyncio.sleep(0.05)

    async def _work_on(self, job: str) -> None:
        if not (turn := await self._store.take_turn(job)):
            return
        if job == NAMES_JOB:
            for change, token in await self._store.renames():
                await self._services.notices.post(NameChanged(change, token))
        work = partial(carry_out, self._store.database, job, turn, _WORK.get(job, rebuild.rebuild))
        try:
            failure = await self._services.workers.corrections.run(work)
        except WorkerError as error:
            failure = f"its worker failed with {error}"
        if failure:
            raise StoreError(
                f"The change is made, but some tables do not show it yet ({failure}); "
                "the server will try again"
            )

    async def resume_jobs(self) -> None:
        """Those that were cut short: all at the start, and later any that nobody is working on."""
        before = None
        while True:
            try:
                jobs = await self._store.jobs()
                for job, progress in jobs.items():
                    if before is None or before.get(job) == progress:
                        log.info("going on with a correction: %s", job)
                        await self._work_on(job)
                        await self._work_on(SCRUB_JOB)
                before = jobs
            except StoreError as error:
                log.error("cannot finish a correction: %s", error)
            await asyncio.sleep(_CHECK_SECONDS)

    # Expiry.

    async def expire_races(self, keep_days: int) -> None:
        while True:
            try:
                await self.expire_once(keep_days)
            except StoreError as error:
                log.error("cannot delete old races: %s", error)
            await asyncio.sleep(3600)

    async def expire_once(self, keep_days: int) -> None:
        before, last, count = self._services.clock.timestamp(-timedelta(keep_days)), ("", 0), 0
        while rows := await self._store.expired(before, last):
            count += await self._store.expire([seq for _, seq in rows], before)
            last = rows[-1]
            await asyncio.sleep(0.01)  # Results go first.
        if count:
            log.info("deleted %d races that were older than %d days", count, keep_days)


def _why(change: Renaming) -> str:
    if change.erases:
        return "Your name and your data have been erased"
    return f"The operator has changed your name to {change.new}; connect again"
