"""The server's answers to look-ups."""

from msgspec import Struct

from solrace.difficulty import Difficulty
from solrace.protocol.base import Kind, Message, Phase
from solrace.protocol.news import Boards, FixtureDate, Race, Results, Row
from solrace.rules import Score
from solrace.scoring import Outcome, Standing, Tally, TeamScore
from solrace.verdict import RaceVerdict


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
    fixture: FixtureDate | None = None


class Races(Message):
    races: list[Listing]


class Fixtures(Message):
    fixtures: list[Listing]


class OwnResult(Struct):
    outcome: Outcome
    ms: int
    moves: int
    progress: int
    points: int
    place: int
    assisted: bool = False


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
    void: bool = False
    """The operator has voided it, so it counts for nothing. Its verdict gives their reason."""


class MatchResult(Message):
    id: str
    """That of its first race."""
    table: list[Tally]
    teams: list[TeamScore]
    verdict: RaceVerdict | None
    """None while it goes on."""
    rounds: list[Past] = []
    voided: list[str] = []
    """The ids of those of its races that do not count."""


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
    playing: bool = False
    """Whether your attempt is under way."""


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


class LinkCode(Message):
    code: str
    lasts: int


class Device(Struct):
    id: str
    label: str
    added: str
    """ISO 8601, in UTC. Empty for one from before devices were listed."""
    current: bool
    """Whether it is the one that asked."""


class DeviceList(Message):
    devices: list[Device]


class SeasonListing(Struct):
    name: str
    best: int
    """How many of each player's nights count; 0 for all."""
    closed: bool
    may_host: bool
    """Whether you may count a room towards it."""


class Seasons(Message):
    seasons: list[SeasonListing]


class SeasonRow(Struct):
    rank: int
    name: str
    points: float
    nights: int
    wins: int


class NightResult(Struct):
    name: str
    place: int
    points: float
    won: bool
    counted: bool = True
    """False if it is not among the player's best nights."""


class Night(Struct):
    """A match that counts for a season."""

    number: int
    started: str
    headline: str
    results: list[NightResult]
    id: str
    """The match's; empty if it is private, and not yours to read."""


class SeasonTable(Message):
    name: str
    best: int
    closed: bool
    played: int
    """How many nights there have been."""
    table: list[SeasonRow]
    nights: list[Night]


class OwnRace(Struct):
    past: Past
    record: str
    """Empty if it is too long, or a daily deal that is still closed. Try `GetRecord` then."""


class OwnData(Message):
    """One page of it. Only the first has the last three lists."""

    name: str
    races: list[OwnRace]
    next: int
    """0 once there are no more races."""
    forms: list[Form] = []
    challenges: list[SentChallenge] = []
    devices: list[Device] = []


class Erased(Message):
    name: str
    """What your races show from now on."""


Answer = (
    Races
    | OwnData
    | Erased
    | Fixtures
    | LinkCode
    | DeviceList
    | History
    | RecordText
    | Replay
    | ReplayPart
    | MatchResult
    | Forms
    | Trends
    | DailyTable
    | Seasons
    | SeasonTable
    | Challenged
    | ChallengeTable
    | Challenges
)
