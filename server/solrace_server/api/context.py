"""The parts of the server that a session uses."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from solrace_server.api.announcements import Announcements
from solrace_server.api.challenges import ChallengeRequests
from solrace_server.api.daily import DailyRequests
from solrace_server.api.devices import DeviceRequests
from solrace_server.api.look_ups import LookUps
from solrace_server.api.names import Names
from solrace_server.api.own_data import OwnDataRequests
from solrace_server.api.practice import PracticeRequests
from solrace_server.api.rooms import RoomRequests
from solrace_server.api.seasons import SeasonRequests
from solrace_server.clock import Clock
from solrace_server.config import Config
from solrace_server.net.connection import Connection
from solrace_server.net.fair_reads import FairReads
from solrace_server.net.keepalive import Keepalive
from solrace_server.net.rate_limits import RateLimits
from solrace_server.rooms.group_commit import GroupCommit
from solrace_server.rooms.registry import Registry
from solrace_server.tasks import Tasks

if TYPE_CHECKING:  # A lone server never loads this.
    from solrace_server.api.routing import Router


@dataclass(frozen=True, slots=True)
class SessionContext:
    """What all sessions share."""

    config: Config
    clock: Clock
    tasks: Tasks
    commits: GroupCommit
    connections: set[Connection]
    limits: RateLimits
    trouble: Callable[[], str]
    """Why the server is not healthy, if it is not."""
    reads: FairReads
    keepalive: Keepalive
    rooms: Registry
    names: Names
    devices: DeviceRequests
    requests: RoomRequests
    daily: DailyRequests
    practice: PracticeRequests
    challenges: ChallengeRequests
    look_ups: LookUps
    router: "Router | None"
    """For one of several servers."""
    seasons: SeasonRequests
    announcements: Announcements
    own_data: OwnDataRequests
