"""What a client sends."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from solrace.difficulty import Difficulty
from solrace.protocol.base import EntryRule, Message
from solrace.schedule import Schedule
from solrace.settings import Settings


class Step(NamedTuple):
    """A move. A seat numbers its moves from 1, and each number gets one answer."""

    number: int
    move: str
    claim: list[int] | None = None


class Hello(Message):
    version: int
    name: str = ""
    """Empty for a guest, who can only watch and look things up."""
    secret: str = ""
    bot: bool = False
    thin: bool = False
    """A client with no rules. It gets a `Guide` with its seat, and `Choices`."""
    device: str = ""
    """What a new device is listed as, such as "Firefox on Android"."""
    link_code: str = ""
    """A link code or a recovery code, which adds this secret to the name's devices."""
    invitation: str = ""
    """The code in an invitation link."""
    follows: bool = False
    """Whether the client can be sent to another server, with `Elsewhere`."""
    avoid: str = ""
    """The URL of a server that it could not reach. It is not sent there."""


class Open(Message):
    settings: Settings = Settings()
    schedule: Schedule | None = None
    """Makes the room a fixture."""
    racing: bool = True
    """False to organise without racing."""
    entry: EntryRule = "open"


class Join(Message):
    code: str


class Watch(Message):
    code: str
    key: str = ""
    """From a watch link. It opens the boards of a room that shows them by invitation."""
    preview: bool = False
    """Do not ask the host for approval. If refused, a fixture's `Listing` comes first."""


class Quick(Message):
    game: str = "klondike"


class Daily(Message):
    game: str = "klondike"


class Practice(Message):
    settings: Settings = Settings()
    par_pace: Annotated[int, Meta(ge=0, le=60_000)] = 0
    """If not 0, par runs as a ghost, at so many milliseconds a move."""


class Ping(Message):
    """For a client that cannot send a websocket ping, such as a page."""


class Leave(Message):
    pass


class Ready(Message):
    ready: bool = True


class Start(Message):
    unproven: bool = False


class Configure(Message):
    settings: Settings


class Kick(Message):
    name: str


class Readmit(Message):
    """Undo a removal."""

    name: str


class Mute(Message):
    name: str
    muted: bool = True


class SetEntry(Message):
    entry: EntryRule


class Approve(Message):
    """With no name, all who wait, except those at the address of somebody who was removed."""

    name: str = ""


class Appoint(Message):
    name: str
    cohost: bool = True


class HandOver(Message):
    name: str


class Organise(Message):
    """Stay in the room as a host, but out of its races; or race again."""

    racing: bool = False


class HoldRound(Message):
    held: bool = True
    name: str = ""
    """The hold ends when this person enters, or says that they are ready."""


class VoidRound(Message):
    round: int


class Reschedule(Message):
    schedule: Schedule


class SkipDate(Message):
    pass


class CloseRoom(Message):
    """For a fixture, this cancels all of its dates."""


class AddBot(Message):
    level: str = "regular"
    pace: Annotated[int, Meta(ge=0, le=60_000)] = 0
    """If not 0, it takes so many milliseconds a move on average, rather than its level's."""


class LetIn(Message):
    """Show the boards to somebody who is not playing; with no name, to all who are waiting."""

    name: str = ""


class TurnOut(Message):
    """Take the boards away again, from everybody if there is no name. The watch link changes."""

    name: str = ""


class PickTeam(Message):
    team: int


class Say(Message):
    text: str
    team: bool = False


class Pause(Message):
    paused: bool = True


class GiveUp(Message):
    pass


class Assist(Message):
    """In practice: the racer has had help, so this run sets no best."""


class Challenge(Message):
    """From the id of a race of yours, or from the text of a record."""

    id: str = ""
    record: str = ""
    more: bool = False
    """Whether `record` goes on in the next message."""


class GetRaces(Message):
    pass


class GetFixtures(Message):
    pass


class GetHistory(Message):
    count: int = 20


class GetRecord(Message):
    id: str


class GetReplay(Message):
    id: str
    parts: bool = False
    """Whether the first frames of a long replay may come ahead, as `ReplayPart`s."""
    solution: bool = False
    """Replay the server's solution, at a move a second, in place of the racers' games."""


class GetMatch(Message):
    id: str
    """Of any of its races."""


class GetTop(Message):
    game: str = "klondike"
    by: Literal["rating", "time", "moves", "points"] = "rating"
    difficulty: Difficulty = "normal"


class GetStats(Message):
    name: str


class GetTrends(Message):
    name: str


class GetChallenge(Message):
    code: str


class GetChallenges(Message):
    pass


class GetSeasons(Message):
    pass


class GetSeason(Message):
    name: str
    after: Annotated[int, Meta(ge=0, le=1 << 30)] = 0
    """How many nights to leave out. A long season's come in several answers."""


class GetDaily(Message):
    game: str = "klondike"
    day: str = ""
    """YYYY-MM-DD; empty for today."""


class LinkDevice(Message):
    """Asks for a `LinkCode`, which replaces any earlier one."""


class GetDevices(Message):
    pass


class DropDevice(Message):
    id: str


class GetOwnData(Message):
    after: Annotated[int, Meta(ge=0, le=2**53)] = 0
    """The `next` of the page before."""


class EraseMe(Message):
    name: str
    """Your own, to show that you mean it."""


OwnDataRequest = GetOwnData | EraseMe
DeviceRequest = LinkDevice | GetDevices | DropDevice
Entry = Open | Join | Watch | Quick | Daily | Practice
Command = (
    Ready
    | Start
    | Configure
    | Kick
    | Readmit
    | Mute
    | SetEntry
    | Approve
    | Appoint
    | HandOver
    | Organise
    | HoldRound
    | VoidRound
    | Reschedule
    | SkipDate
    | CloseRoom
    | AddBot
    | LetIn
    | TurnOut
    | PickTeam
    | Say
    | Pause
    | GiveUp
    | Assist
)
Query = (
    GetHistory
    | GetFixtures
    | GetRecord
    | GetReplay
    | GetMatch
    | GetTop
    | GetStats
    | GetTrends
    | GetDaily
    | GetSeasons
    | GetSeason
    | GetChallenge
    | GetChallenges
)
ClientMessage = (
    Step
    | Hello
    | DeviceRequest
    | OwnDataRequest
    | Entry
    | Ping
    | Leave
    | Command
    | Challenge
    | GetRaces
    | Query
)
