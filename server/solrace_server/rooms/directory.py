"""Finding rooms on whichever server has them. Each is listed with a summary, under its tags."""

from msgspec import Struct

from solrace.protocol import Listing
from solrace_server.logic.policies import Daily, Quick
from solrace_server.logic.room import Room

ANY, PUBLIC, PUBLIC_LOBBY = "room", "public", "public lobby"


class ListedPerson(Struct, array_like=True):
    status: str
    name: str
    bot: bool
    address: str


class RoomSummary(Struct):
    """Servers of two versions run together in an upgrade, so a new field needs a default."""

    listing: Listing
    label: str
    address: str
    racers: list[str]
    people: list[ListedPerson]

    @property
    def code(self) -> str:
        return self.listing.code


class Directory:
    """The rooms as the shared database last heard of them. A lone server has no such list."""

    clock_skew = 0
    """How many seconds the servers may disagree about the time of day."""

    async def with_code(self, code: str) -> RoomSummary | None:
        return None

    async def with_tag(self, tag: str, most: int | None = None) -> list[RoomSummary]:
        return []


def place_tag(key: str, token: bytes) -> str:
    return f"place {token.hex()} {key}"


def fixture_tag(owner: bytes) -> str:
    return f"fixture {owner.hex()}"


def racing_tag(key: str) -> str:
    return f"racing {key}"


def queue_tag(game: str) -> str:
    return f"queue {game}"


def deal_tag(key: str, game: str) -> str:
    return f"deal {key} {game}"


def attempt_tag(player: str, what: str) -> str:
    """`what` is a challenge's code, or the game of a daily deal."""
    return f"attempt {what} {player}"


def tags_of(room: Room, most_racers: int) -> list[str]:
    tags = [ANY, *(place_tag(key, member.token) for key, member in room.members.items())]
    tags += map(racing_tag, _racing(room))
    if room.settings.public:
        # An empty fixture must not come before the lobbies that have people in them.
        tags.append(PUBLIC_LOBBY if room.phase == "lobby" and room.members else PUBLIC)
    if room.fixture:
        tags.append(fixture_tag(room.hosts.owner))
    has_space = len(room.members) < most_racers and not room.has_bots
    if room.policy == Quick() and room.phase == "lobby" and has_space:
        tags.append(queue_tag(room.rules.spec))
    if (attempt := room.attempt) and room.phase != "results":
        what = attempt.deal.game if isinstance(attempt, Daily) else attempt.key
        tags += deal_tag(attempt.key, attempt.deal.game), attempt_tag(attempt.player, what)
    return tags


def _racing(room: Room) -> set[str]:
    """Those with a seat in a race or a match that is under way."""
    keys = set(room.match.table) if room.match.under_way else set()
    if room.phase == "countdown":
        keys.update(room.racers())
    elif room.phase == "running" and room.race:
        keys.update(room.race.seat_of)
    return keys
