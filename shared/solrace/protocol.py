"""Every message between client and server, defined once. docs/protocol.md explains them.

The two that a race consists of, `Step` and `Update`, are bare arrays. The rest are maps whose
`type` is the class's name in snake case. Times are milliseconds.
"""

import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from solrace.difficulty import Difficulty
from solrace.errors import BadInput
from solrace.piles import Fan, Role
from solrace.rules import Score
from solrace.scoring import Outcome, Player, Standing
from solrace.scoring import Tally as Tally
from solrace.scoring import TeamScore as TeamScore
from solrace.settings import Settings, WatchMode
from solrace.verdict import RaceVerdict
from solrace.view import Edit, Reveal

VERSION = 1
DEFAULT_PORT = 7654
MSGPACK, JSON = "solrace.msgpack", "solrace.json"

FINAL_CLOSE = 4000
"""The websocket close code that means "do not reconnect"; the reason says why."""

Kind = Literal["race", "quick", "daily"]
Phase = Literal["lobby", "countdown", "running", "results"]
Proof = Literal["searching", "slow", "proven", "unproven", "needless"]
"""`slow`: still searching, and the host may start on an unproven deal."""
ProblemCode = Literal[
    "version", "name", "banned", "not_found", "not_allowed", "limit", "bad_request", "unavailable"
]


class Message(Struct, tag=lambda name: re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()):
    @classmethod
    def tag(cls) -> str:
        return str(cls.__struct_config__.tag)


# From the client.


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


class Open(Message):
    settings: Settings = Settings()


class Join(Message):
    code: str


class Watch(Message):
    code: str
    key: str = ""
    """From a watch link. It opens the boards of a room that shows them by invitation."""


class Quick(Message):
    game: str = "klondike"


class Daily(Message):
    game: str = "klondike"


class Practice(Message):
    settings: Settings = Settings()
    par_pace: Annotated[int, Meta(ge=0, le=60_000)] = 0
    """If not 0, par runs as a ghost, at so many milliseconds a move."""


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


class GetHistory(Message):
    count: int = 20


class GetRecord(Message):
    id: str


class GetReplay(Message):
    id: str
    parts: bool = False
    """Whether the first frames of a long replay may come ahead, as `ReplayPart`s."""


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


class GetDaily(Message):
    game: str = "klondike"
    day: str = ""
    """YYYY-MM-DD; empty for today."""


Entry = Open | Join | Watch | Quick | Daily | Practice
Command = (
    Ready
    | Start
    | Configure
    | Kick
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
    | GetRecord
    | GetReplay
    | GetMatch
    | GetTop
    | GetStats
    | GetTrends
    | GetDaily
    | GetChallenge
    | GetChallenges
)
ClientMessage = Step | Hello | Entry | Leave | Command | Challenge | GetRaces | Query


# From the server.


class Row(NamedTuple):
    """How one board stands now. The last two go only to those who may see the boards."""

    board: int
    moves: int
    progress: int
    points: int = 0
    edits: Sequence[Edit] = ()
    captions: Sequence[str] | None = None


class Update(NamedTuple):
    accepted: int
    """The number of the move that this acknowledges, or 0."""
    rows: Sequence[Row] = ()
    reveals: Sequence[Reveal] = ()


class Welcome(Message):
    name: str
    seats: list[str]
    """The codes of the rooms in which this player holds a place."""
    ssh: str = ""
    """The command that reaches the server's SSH gateway, if it has one."""
    opens_rooms: bool = True
    """False on somebody else's own server, where you can only join and watch."""


class Problem(Message):
    code: ProblemCode
    text: str
    about: str = ""
    """The type of the message that it answers."""


class Racer(Struct):
    name: str
    bot: bool
    team: int
    ready: bool
    connected: bool
    ping: int

    @property
    def label(self) -> str:
        return Player(self.name, self.bot).label


class Lobby(Message):
    """Who is in a room and how it stands; sent again whenever that changes, in every phase."""

    code: str
    kind: Kind
    phase: Phase
    settings: Settings
    watch: WatchMode
    game: str
    """The game under way, or else the next one."""
    round: int
    host: str
    racers: list[Racer]
    watchers: list[str]
    """The first few, of `watching` in all."""
    watching: int
    proof: Proof
    starting: bool
    """The race will start as soon as its deal is ready."""
    due: int | None
    """How long until the countdown ends, or until the next one begins by itself."""
    rated: bool
    table: list[Tally]
    teams: list[TeamScore]
    champions: list[str]
    """The winners of `verdict`."""
    verdict: RaceVerdict | None = None
    """Of the match, or of the single race, once it is over."""
    title: str = ""
    """Of `game`."""
    difficulty: str = ""
    """Empty if the deal is not picked by its difficulty, or the game has only one."""
    by_invitation: bool = False
    watch_key: str = ""
    """Told only to the host, and to watchers who have been invited."""
    viewers: list[str] = []
    """The first few, of `viewing` in all, who are shown the boards without having finished."""
    viewing: int = 0
    impossible: bool = False
    """Whether the chosen deal that `proof` speaks of is proven to have no win."""
    costs_records: bool = False
    """Whether any of those is not a caster."""
    uninvited: int = 0
    """How many watchers are waiting for the host to let them in."""
    attempt: str = ""
    """In a room of the kind `daily`: whether it is for `daily`, a `challenge` or `practice`."""
    challenge: str = ""
    """The challenge's code."""


class Spot(Struct):
    name: str
    role: Role
    x: float
    y: float
    fan: Fan
    shows: int


class Race(Message):
    """A race under way, or just over, as anyone may know it."""

    id: str
    game: str
    title: str
    score: Score
    goal: int
    undo: bool
    chosen: bool
    """Whether the host chose the seed."""
    hash: str
    layout: list[Spot]
    caption_spots: Sequence[tuple[float, float]]
    standings: list[Standing]
    """In the order of the boards."""
    ghosts: list[Standing]
    difficulty: str = ""


class Clock(Message):
    ms: int
    ends: int | None
    stopped: bool
    held: bool = False
    """Stopped after an outage, until the racers are back."""
    resumes: int | None = None
    """How long until it runs again, once they are."""


class Seat(Message):
    """Your own board: play `line` from the position given."""

    board: int
    last: int
    """The number of your last move that has had its answer."""
    piles: list[list[int]]
    stage: int
    line: list[str]
    moves: int


class Guide(Message):
    """For a thin client: how to read keys and taps in this game, and its help."""

    keys: list[str]
    """For each pile; empty if it has none."""
    lanes: list[int]
    """The piles that overlap others, as in a pyramid."""
    picks_up: bool
    """Whether a move takes two piles. Otherwise it takes one."""
    runs: bool
    stock: int | None
    draw_button: bool
    locks: bool
    """Whether a wrong key stops all input for `lock_ms`."""
    lock_ms: int
    type_ahead: bool
    rules: list[str]
    how: str
    key_help: list[tuple[str, str]]


class Choice(Struct, omit_defaults=True):
    """A legal move. In its edits, 0 is a face-up card that the racer has yet to learn."""

    move: str
    edits: list[Edit]
    gesture: tuple[int, ...] = ()
    size: int = 1
    useful: bool = False
    """Whether it may be made as the best move of its cards."""
    also: tuple[int, ...] = ()
    """Other empty cells or foundations that would do as well."""
    claim: list[int] | None = None


class Choices(Message):
    """For a thin client: its board as it looks, and all that it can do there."""

    after: int
    """The number of the last move that has had its answer."""
    piles: list[list[int]]
    captions: Sequence[str]
    count: int
    depth: int
    """How many moves still stand."""
    moves: list[Choice] = []
    """The most wanted first."""
    reach: list[int] = []
    """For each pile, how many cards can be picked up."""
    hand: int | None = None
    undo: Choice | None = None
    safe: list[Choice] = []
    finish: list[Choice] = []
    stuck: bool = False


class Table(Struct):
    piles: list[list[int]]
    captions: Sequence[str]


class Boards(Message):
    """Every board as it looks. Rows carry the changes from now on."""

    boards: list[Table]


class Refused(Message):
    number: int
    why: str


class Played(Message):
    """A teammate's move on the board that you share."""

    name: str
    move: str
    reveals: Sequence[Reveal]


class Done(Message):
    board: int
    outcome: Outcome
    ms: int
    allowance: int = 0


class Rating(Struct):
    name: str
    before: int
    after: int
    provisional: bool = False


class Improvement(Struct):
    """A new personal best."""

    name: str
    scope: Literal["game", "deal"]
    score: Score
    before: int | None
    after: int


class Opened(Struct):
    """The secrets of a deal."""

    seed: str
    salt: str
    deal: str
    solution: list[str]
    """Our best line, whose length is par; empty if we have none."""


class Results(Message):
    id: str
    standings: list[Standing]
    """In the order of the boards; sort by `place`."""
    ratings: list[Rating]
    opened: Opened | None
    """None for a daily deal that others can still play."""
    verdict: RaceVerdict | None = None
    """None only from an older server."""
    teams: list[TeamScore] = []
    """The mean of each team's points in this race, best first."""
    improvements: list[Improvement] = []


class Chat(Message):
    name: str
    text: str
    team: bool = False
    watcher: bool = False
    bot: bool = False


class Left(Message):
    """You are no longer in the room."""

    why: str


class Listing(Struct):
    code: str
    kind: Kind
    game: str
    phase: Phase
    host: str
    racers: int
    watching: int
    rated: bool
    title: str = ""


class Races(Message):
    races: list[Listing]


class OwnResult(Struct):
    outcome: Outcome
    ms: int
    moves: int
    progress: int
    points: int
    place: int


class Past(Struct):
    id: str
    started: str
    game: str
    score: Score
    racers: int
    winners: list[str]
    title: str = ""
    verdict: RaceVerdict | None = None
    round: int = 0
    """Its round in a match, or 0."""
    match_verdict: RaceVerdict | None = None
    """On the last round of a match that is over."""
    own: OwnResult | None = None
    attempt: str = ""
    """As in `Lobby`."""


class MatchResult(Message):
    id: str
    """That of its first race."""
    table: list[Tally]
    teams: list[TeamScore]
    verdict: RaceVerdict | None
    """None while it goes on."""
    rounds: list[Past] = []


class History(Message):
    races: list[Past]


class RecordText(Message):
    id: str
    text: str


class Replay(Message):
    """A finished race as a live watcher got it: each frame is a time and a row."""

    race: Race
    boards: Boards
    frames: list[tuple[int, Row]]
    results: Results
    started: str = ""
    match: MatchResult | None = None
    """The match of which the race was a round, as it stands now."""


class ReplayPart(Message):
    frames: list[tuple[int, Row]]


class Best(Struct):
    """A player's records at one difficulty."""

    difficulty: Difficulty
    best_ms: int | None = None
    fewest_moves: int | None = None
    best_points: int | None = None


class Form(Struct):
    """One player's figures in one game."""

    name: str
    game: str
    rating: int | None
    races: int
    wins: int
    """Deals solved, whatever the place."""
    firsts: int
    """Races against others that they won."""
    best_ms: int | None
    fewest_moves: int | None
    best_points: int | None
    recent: str
    """The last ten races, oldest first: F for first, W for solved, L for neither."""
    title: str = ""
    rank: int | None = None
    """Its place in a table. The unrated and the provisional have none by rating."""
    provisional: bool = False
    bests: list[Best] = []


class Forms(Message):
    forms: list[Form]


class Trend(Struct):
    """One player's games of one kind. The figures are times, or points if `score` says so."""

    game: str
    title: str
    difficulty: str
    score: Score
    races: int
    solved: int
    best: int | None
    average_of_5: int | None
    average_of_12: int | None
    streak: int
    best_streak: int
    pace: int | None
    """Their recent milliseconds a move."""
    latest: list[int]
    """Oldest first."""


class Trends(Message):
    trends: list[Trend]


class Challenged(Message):
    code: str


class ChallengeTable(Message):
    code: str
    game: str
    title: str
    score: Score
    sender: str
    attempts: int
    played: bool
    """Whether you have. Until then the lists are empty."""
    standings: list[Standing]
    records: list[str]
    """The record id for each of `standings`; empty for a run that was played offline."""


class SentChallenge(Struct):
    code: str
    game: str
    title: str
    answers: int
    new: list[str]
    """Who has answered since you last asked for its table."""


class Challenges(Message):
    challenges: list[SentChallenge]


class DailyTable(Message):
    game: str
    day: str
    score: Score
    attempts: int
    standings: list[Standing]
    records: list[str]
    """The record id for each of `standings`, once the day is over; until then empty."""
    title: str = ""


Answer = (
    Races
    | History
    | RecordText
    | Replay
    | ReplayPart
    | MatchResult
    | Forms
    | Trends
    | DailyTable
    | Challenged
    | ChallengeTable
    | Challenges
)
RaceNews = Update | Race | Clock | Seat | Boards | Refused | Played | Done | Results
ServerMessage = Welcome | Problem | Lobby | Chat | Left | RaceNews | Guide | Choices | Answer


class Rejected(BadInput):
    """A request that the server turns down; it travels as a `Problem`."""

    def __init__(self, code: ProblemCode, text: str) -> None:
        super().__init__(text)
        self.code = code


def require(allowed: bool, otherwise: str) -> None:
    if not allowed:
        raise Rejected("not_allowed", otherwise)


class Codec(NamedTuple):
    encode: Callable[[Any], bytes]
    decode: Callable[[bytes], ClientMessage]
    text: bool
    """Whether it travels in text frames."""


UNREADABLE = (msgspec.DecodeError, RecursionError, UnicodeDecodeError)
"""All that `Codec.decode` raises."""

_PACK = msgspec.msgpack.Encoder().encode
SERVER_CODECS: dict[str, Codec] = {
    MSGPACK: Codec(_PACK, msgspec.msgpack.Decoder(ClientMessage).decode, text=False),
    JSON: Codec(msgspec.json.encode, msgspec.json.Decoder(ClientMessage).decode, text=True),
}
