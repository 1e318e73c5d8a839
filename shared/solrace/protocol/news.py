"""What the server tells a client of itself, its room and its race."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from solrace.piles import Fan, Role
from solrace.protocol.base import EntryRule, Kind, Message, Phase, ProblemCode, Proof
from solrace.protocol.requests import Entry
from solrace.rules import Score
from solrace.schedule import Schedule
from solrace.scoring import Outcome, Player, Standing, Tally, TeamScore
from solrace.settings import Settings, WatchMode
from solrace.verdict import RaceVerdict
from solrace.view import Edit, Reveal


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
    device: str = ""
    """This device's id. Empty for a guest, and where the name is not owned."""
    members_only: bool = False
    public_url: str = ""
    """What links to this server start with, if it has been told."""
    announcement: str = ""
    """What the operator has said to everybody in the last few minutes."""


class Elsewhere(Message):
    """The room is on another server. Connect to it, say hello, and send `entry` again."""

    url: str
    entry: Entry


class Pong(Message):
    pass


class Problem(Message):
    code: ProblemCode
    text: str
    about: str = ""
    """The type of the message that it answers."""
    retry: int | None = None
    """You are waiting for a host's approval: send the same request again after so long."""


class Racer(Struct):
    name: str
    bot: bool
    team: int
    ready: bool
    connected: bool
    ping: int
    gave_up: bool = False
    """In the current race. A shared board plays on without them."""

    @property
    def label(self) -> str:
        return Player(self.name, self.bot).label


class Attendee(Struct):
    """Somebody on the hosts' list."""

    name: str
    bot: bool
    status: str
    """`waiting`, `racing`, `organising`, `watching`, `absent` or `removed`."""
    guest: bool = False
    muted: bool = False
    same_address_as: str = ""
    """For somebody who is waiting: a removed person whom they could be."""


class FixtureDate(Struct):
    schedule: Schedule
    starts: str
    """The date that the room is waiting for, or playing: ISO 8601, in UTC."""
    left: int
    """How long until then; negative after it."""
    begun: bool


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
    owner: str = ""
    cohosts: list[str] = []
    organisers: list[str] = []
    """The hosts who are in the room without racing. They are not in `racers`."""
    entry: EntryRule = "open"
    on_hold: bool = False
    held_for: str = ""
    mid_match: bool = False
    counted: list[int] = []
    """The rounds that are in `table`, in the order of play."""
    voided: list[str] = []
    """The ids of this match's races that do not count."""
    fixture: FixtureDate | None = None
    rights: list[str] = []
    """The types of the hosts' commands that you may send."""
    people: list[Attendee] = []
    """Told only to those who may remove somebody."""
    muted: bool = False
    """Whether your `say` would be refused."""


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
    finish: list["Choice"] = []
    """The finishing line that follows it, if it makes the win certain."""


class Choices(Message):
    """For a thin client: its board as it looks, and all that it can do there."""

    after: int
    """The number of the last move that has had its answer."""
    piles: list[list[int]]
    captions: Sequence[str]
    count: int
    depth: int
    """How many moves still stand."""
    progress: int
    points: int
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
    operator: bool = False
    """It is for everybody on the server, whether they are in a room or not."""


class Left(Message):
    """You are no longer in the room."""

    why: str
    still_open: bool = False
    """The room put you out, but goes on, so its link may work for you again."""


RaceNews = Update | Race | Clock | Seat | Boards | Refused | Played | Done | Results
