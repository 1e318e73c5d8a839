"""Makes the handlers of every request and operator's command, and joins them up."""

from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

from solrace_server.api.admin.audit import audited
from solrace_server.api.admin.bans import BanAdmin
from solrace_server.api.admin.channel import Action
from solrace_server.api.admin.exports import ExportAdmin
from solrace_server.api.admin.members import MemberAdmin
from solrace_server.api.admin.names import NameAdmin
from solrace_server.api.admin.record import RecordAdmin
from solrace_server.api.admin.rooms import RoomAdmin
from solrace_server.api.admin.seasons import SeasonAdmin
from solrace_server.api.announcements import Announcements
from solrace_server.api.attempts import Attempts
from solrace_server.api.challenges import ChallengeRequests
from solrace_server.api.context import SessionContext
from solrace_server.api.corrections import Corrector
from solrace_server.api.daily import DailyRequests
from solrace_server.api.devices import DeviceRequests
from solrace_server.api.look_ups import LookUps
from solrace_server.api.names import Names
from solrace_server.api.own_data import OwnDataRequests
from solrace_server.api.practice import PracticeRequests
from solrace_server.api.presence import Presence
from solrace_server.api.records import Records
from solrace_server.api.rooms import RoomRequests
from solrace_server.api.seasons import SeasonRequests
from solrace_server.api.webhook import WebhookSender
from solrace_server.config import Config
from solrace_server.net.connection import Connection
from solrace_server.net.fair_reads import FairReads
from solrace_server.net.keepalive import Keepalive
from solrace_server.net.rate_limits import RateLimits
from solrace_server.rooms.directory import Directory
from solrace_server.rooms.registry import Registry
from solrace_server.rooms.services import Services

if TYPE_CHECKING:  # A lone server never loads these.
    from solrace_server.api.routing import Router
    from solrace_server.backends.cluster import Cluster


class Api:
    def __init__(
        self,
        config: Config,
        services: Services,
        rooms: Registry,
        owner: str,
        cluster: "Cluster | None",
        trouble: Callable[[], str],
    ) -> None:
        self._config, self._services, self._rooms = config, services, rooms
        self._cluster = cluster
        self.connections: set[Connection] = set()
        self.limits = limits = RateLimits(config)
        self._presence = presence = Presence(self.connections, rooms)
        devices = DeviceRequests(self.connections, services)
        self.names = names = Names(
            services, devices, limits, owner, presence.names, config.members_only
        )
        requests = RoomRequests(rooms, names, limits, services.clock)
        attempts = Attempts(rooms, requests)
        daily = DailyRequests(attempts, services, (cluster or Directory).clock_skew)
        records = Records(services.archive, rooms, daily, limits, names.owner)
        challenges = ChallengeRequests(attempts, records, limits, services, lasting=not owner)
        seasons = SeasonRequests(services.stores.seasons, limits)
        self.corrector = Corrector(services, rooms, presence, names, limits.bans)
        self._webhook = WebhookSender(config, services)
        self.context = SessionContext(
            config=config,
            clock=services.clock,
            tasks=services.tasks,
            commits=services.commits,
            connections=self.connections,
            limits=limits,
            trouble=trouble,
            reads=FairReads(),
            keepalive=Keepalive(config.limits.ping_seconds),
            rooms=rooms,
            names=names,
            devices=devices,
            requests=requests,
            daily=daily,
            own_data=OwnDataRequests(services, rooms, daily, self.corrector),
            practice=PracticeRequests(attempts, services),
            challenges=challenges,
            look_ups=LookUps(rooms, records, daily, challenges, seasons, services),
            router=self._router(cluster) if cluster else None,
            seasons=seasons,
            announcements=Announcements(self.connections, services.clock, services.notices),
        )

    def _router(self, cluster: "Cluster") -> "Router":
        from solrace_server.api.routing import Router

        return Router(cluster, self._rooms, self.limits)

    # A player's own server has none of the following.

    async def load(self) -> None:
        self.limits.bans |= await self._services.stores.accounts.bans()
        await self.names.start(
            self._config.casters, self._cluster.relay_key if self._cluster else ""
        )

    def admin_actions(self, site: str) -> dict[str, Action]:
        """`site` is how links to this server begin."""
        services, rooms, presence = self._services, self._rooms, self._presence
        stores, notices = services.stores, services.notices
        actions = {
            **self.context.announcements.actions,
            **self._webhook.actions,
            **SeasonAdmin(rooms, services).actions,
            **ExportAdmin(stores).actions,
            **RoomAdmin(rooms, notices).actions,
            **BanAdmin(stores.accounts, self.limits.bans, presence, notices).actions,
            **RecordAdmin(stores, rooms, self.corrector).actions,
            **NameAdmin(services, self.names, presence).actions,
            **MemberAdmin(services, self._config.members_only, site).actions,
        }
        return audited(actions, services)

    def background_jobs(self) -> list[Coroutine[Any, Any, None]]:
        jobs = [self.context.daily.deal_ahead(), self._webhook.run(), self.corrector.resume_jobs()]
        if self._config.keep_days:
            jobs.append(self.corrector.expire_races(self._config.keep_days))
        return jobs
