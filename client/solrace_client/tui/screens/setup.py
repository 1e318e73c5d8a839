"""The form on which a host chooses the games and every setting of a room."""

import dataclasses
from collections.abc import Awaitable, Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple, get_args

from msgspec.structs import replace

from solrace.bots import LEVELS
from solrace.difficulty import difficulties
from solrace.errors import BadInput
from solrace.games import FAMILIES, rules_for
from solrace.settings import MAX_BOTS, MAX_ROUNDS, MAX_TEAMS, WatchMode
from solrace.text import clean_season, clean_seed
from solrace.words import AIMS, duration
from solrace_client.target import Target
from solrace_client.text.dates import date_in_words
from solrace_client.text.rows import BAD, BOLD, DIM, KEY, Row, block, centre, indent
from solrace_client.tui.app import App, Screen
from solrace_client.tui.plan import Plan, deal_name, with_games
from solrace_client.tui.screens.dialogs import ask
from solrace_client.tui.screens.fixtures import REPEATS, ask_when
from solrace_client.tui.screens.games import pick_game
from solrace_client.tui.widgets.lists import choices, is_click, moved

_WIDTH, _LABEL = 76, 44
_YES_NO = {False: "no", True: "yes"}
_LIMITS = {60 * m: duration(60 * m) for m in (1, 2, 3, 5, 10, 15, 20, 30, 45, 60)}
_GRACES = {seconds: duration(seconds) for seconds in (0, 15, 30, 60, 120, 300, 600)}


class _Field(NamedTuple):
    label: str
    value: str = ""
    about: str = ""
    turn: Callable[[int], None] | None = None
    """What the left and right arrows do."""
    open: Callable[[], Awaitable[None]] | None = None
    """What Enter does, if not to send the form."""
    remove: Callable[[], None] | None = None


def _choice(
    label: str, value: Any, names: Mapping[Any, str], store: Callable[[Any], None], about: str = ""
) -> _Field:
    values = [*names] if value in names else [*names, value]

    def turn(step: int) -> None:
        store(values[(values.index(value) + step) % len(values)])

    return _Field(label, names.get(value, str(value)), about, turn)


class _Setup(Screen):
    def __init__(self, app: App, plan: Plan, verb: str, opened: bool) -> None:
        self._app, self._verb, self._opened = app, verb, opened
        self.plan, self.sent, self._at = plan, False, 0

    # The fields.

    def _fields(self) -> list[_Field]:
        fields = [_Field(self._verb, about="Or change anything below first")]
        for n in range(len(self.plan.settings.games)):
            fields += self._game(n)
        if len(self.plan.settings.games) < MAX_ROUNDS:
            fields.append(
                _Field("Add a game", about="A playlist: one game a round", open=self._add)
            )
        return [
            *fields,
            *self._server_and_bots(),
            *self._settings(),
            *self._season(),
            *self._hosting(),
        ]

    def _game(self, n: int) -> Iterator[_Field]:
        games = self.plan.settings.games
        rules, store = rules_for(games[n]), partial(self._set_game, n)
        titles = {family.name: family.title for family in FAMILIES}
        field = _choice(
            f"Game {n + 1}" if games[1:] else "Game", rules.name, titles, store, rules.summary
        )
        remove = partial(self._set, "games", games[:n] + games[n + 1 :]) if games[1:] else None
        yield field._replace(open=partial(self._pick, n), remove=remove)
        for key, option in rules.options.items():
            specs = {f"{rules.spec} {key}={value}": value for value in option.values}
            yield _choice(
                f"  {option.about}", f"{rules.spec} {key}={rules.chosen[key]}", specs, store
            )

    def _server_and_bots(self) -> Iterator[_Field]:
        if self._opened:
            return
        app, plan = self._app, self.plan
        if plan.kind == "host" and app.environment.local and app.server:
            places = {"": "this computer", app.server: str(Target(app.server))}
            about = "A room on this computer is open to your local network"
            yield _choice("Server", plan.server, places, partial(self._plan, "server"), about)
        if not app.environment.bots:
            return
        counts = {n: str(n or "none") for n in range(MAX_BOTS + 1)}
        yield _choice("Bots", plan.bots, counts, partial(self._plan, "bots"))
        if plan.bots:
            levels = {"": "a mix", **{level: level for level in LEVELS}}
            yield _choice("  Their level", plan.level, levels, partial(self._plan, "level"))
            paces = {False: "their level's", True: "one at yours"}
            about = "One bot can move as fast as you did in your recent games"
            yield _choice(
                "  Their pace", plan.my_pace, paces, partial(self._plan, "my_pace"), about
            )

    def _settings(self) -> Iterator[_Field]:
        settings = self.plan.settings

        def setting(label: str, key: str, names: Mapping[Any, str], about: str) -> _Field:
            return _choice(label, getattr(settings, key), names, partial(self._set, key), about)

        usual: dict[Any, str] = {None: "the game's own"}
        scores = {s: AIMS[s] for game in settings.games for s in rules_for(game).scores}
        limits = {**usual, **_LIMITS, 0: "none"}
        if settings.limit:
            limits[settings.limit] = duration(settings.limit)
        rounds = {0: "one a game", **{n: str(n) for n in range(1, MAX_ROUNDS + 1)}}
        teams = {0: "none", **{n: str(n) for n in range(2, MAX_TEAMS + 1)}}
        levels = {each: each for game in settings.games for each in difficulties(rules_for(game))}
        if len(levels) > 1 or settings.difficulty not in levels:
            about = "Normal deals can be won without knowing the hidden cards"
            yield setting("Difficulty", "difficulty", levels, about)
        yield setting("Scoring", "score", usual | scores, "What decides among those who finish")
        yield setting("Time limit", "limit", limits, "Then the others are ranked by their progress")
        yield setting("Undo", "undo", _YES_NO, "An undo counts as a move")
        yield setting("Rounds", "rounds", rounds, "A point for each racer you beat, each round")
        yield setting("Knockout", "knockout", _YES_NO, "The last racer drops out each round")
        yield setting("Teams", "teams", teams, "Ranked by their members' mean points")
        yield setting("Co-op", "coop", _YES_NO, "A team shares one board, and any member moves")
        deals = {False: "proven winnable", True: "any"}
        yield setting("Deal", "any_deal", deals, "An unproven deal may be impossible")
        if settings.board:
            about, remove = "Remove it to race a fresh deal", partial(self._set, "board", "")
            yield _Field("Board", "from a file", about, remove=remove)
        else:
            about = "The same seed gives the same deal, once: a rematch gets a fresh one"
            yield _Field("Seed", self._seed_name(), about, open=self._ask_seed)
        if self.plan.kind == "host":
            graces = _GRACES | {settings.grace: duration(settings.grace)}
            invites = replace(settings, watch=None).by_invitation
            modes: dict[Any, str] = {None: "by invitation" if invites else "as usual (sealed)"}
            modes |= {mode: mode for mode in get_args(WatchMode)}
            yield setting("Grace", "grace", graces, "How long the others have after the first win")
            yield setting("Public", "public", _YES_NO, "Listed on the server for anyone to join")
            about = "Boards go to those you invite; live, to all with the code; sealed, to none"
            yield setting("Watching", "watch", modes, about)
            yield setting("Rated", "rated", _YES_NO, "Needs two people, no bots and a secret deal")

    def _hosting(self) -> Iterator[_Field]:
        """Once the room is open, these are on the people screen."""
        plan, schedule = self.plan, self.plan.schedule
        if self._opened or plan.kind != "host":
            return
        rules = {"open": "open", "approval": "by approval"}
        yield _choice(
            "Entry",
            plan.entry,
            rules,
            partial(self._plan, "entry"),
            "Whether newcomers wait for you to let them in",
        )
        roles = {True: "race", False: "only organise"}
        yield _choice("You", plan.racing, roles, partial(self._plan, "racing"))
        about = "A fixture has a lasting link, and starts by itself"
        if not schedule:
            yield _Field("When", "now", about, open=self._ask_when)
            return
        when = date_in_words(schedule.first, schedule.zone)
        yield _Field(
            "When", when, about, open=self._ask_when, remove=partial(self._plan, "schedule", None)
        )
        yield _choice(
            "  Repeat",
            schedule.every,
            REPEATS,
            lambda days: self._plan("schedule", replace(schedule, every=days)),
        )

    def _season(self) -> Iterator[_Field]:
        plan, season = self.plan, self.plan.settings.season
        if plan.kind == "host" and (plan.server or self._opened or season):
            about = "The room's matches count towards its table, which everybody can read"
            remove = partial(self._set, "season", "") if season else None
            yield _Field("Season", season or "none", about, open=self._ask_season, remove=remove)

    async def _ask_season(self) -> None:
        about = "The name of one of this server's seasons, which Tables lists. Empty for none."
        name = await ask(self._app, "Season", about, clean_season, self.plan.settings.season or "")
        if name is not None:
            self._set("season", name)

    async def _ask_when(self) -> None:
        self._plan("schedule", await ask_when(self._app, self.plan.schedule) or self.plan.schedule)

    def _seed_name(self) -> str:
        seed = self.plan.settings.seed
        if not seed or self._fault:
            return seed or "fresh and secret"
        return deal_name(self.plan.settings, self.plan.checked().settings.seed) or seed

    def _plan(self, key: str, value: Any) -> None:
        self.plan = dataclasses.replace(self.plan, **{key: value})

    def _set(self, key: str, value: Any) -> None:
        self._plan("settings", replace(self.plan.settings, **{key: value}))

    def _set_game(self, n: int, spec: str) -> None:
        games = self.plan.settings.games
        try:
            changed = (*games[:n], rules_for(spec).spec, *games[n + 1 :])
            self._plan("settings", with_games(self.plan.settings, changed))
        except BadInput as error:
            self._app.tell(str(error))

    async def _pick(self, n: int) -> None:
        if spec := await pick_game(self._app, self.plan.settings.games[n]):
            self._set_game(n, spec)

    async def _add(self) -> None:
        games = self.plan.settings.games
        if spec := await pick_game(self._app, games[-1]):
            self._set("games", (*games, spec))

    async def _ask_seed(self) -> None:
        about = "Any words, or in FreeCell a deal's number, such as 617. Empty for a fresh deal."
        if (
            seed := await ask(self._app, "Seed", about, clean_seed, self.plan.settings.seed)
        ) is not None:
            self._set("seed", seed)

    # The screen.

    @property
    def _fault(self) -> str:
        try:
            self.plan.checked()
        except BadInput as error:
            return str(error)
        return ""

    def heading(self) -> tuple[str, Row]:
        return "Race options", []

    def body(self, width: int, height: int) -> list[Row]:
        fields = self._fields()
        rows: list[Row] = [[(KEY, f" ▶ {self._verb}")]]
        for n, field in enumerate(fields[1:], 1):
            arrows = ("‹ ", " ›") if n == self._at and field.turn else ("  ", "")
            rows.append([("", f"   {field.label:{_LABEL}}"), (BOLD, field.value.join(arrows))])
        shown = block(choices(rows, self._at, _WIDTH, height - 3), _WIDTH, height - 2)
        note = (BAD, self._fault) if self._fault else (DIM, fields[self._at].about)
        return [[], *indent(shown, (width - _WIDTH) // 2), centre([note], width)]

    def keys(self) -> list[tuple[str, str]]:
        field = self._fields()[self._at]
        keys = [("↑↓", "choose")]
        if field.turn:
            keys.append(("←→", "change"))
        keys.append(("enter", "choose…" if field.open else self._verb.lower()))
        if field.remove:
            keys.append(("x", "remove"))
        return keys + super().keys()

    async def key(self, key: str) -> None:
        fields = self._fields()
        self._at = moved(self._at, {"tab": "down", "s-tab": "up"}.get(key, key), len(fields))
        field = fields[self._at]
        if is_click(key) or key == "space":
            key = "right" if field.turn and not field.open else "enter"
        if key in ("left", "right") and field.turn:
            field.turn(1 if key == "right" else -1)
        elif key in ("x", "backspace", "delete") and field.remove:
            field.remove()
        elif key == "enter" and field.open:
            await field.open()
        elif key == "enter":
            self.done = self.sent = not self._fault
        else:
            await super().key(key)
        self._at = min(self._at, len(self._fields()) - 1)


async def edit_plan(app: App, plan: Plan, verb: str, opened: bool = False) -> Plan | None:
    """The plan as the player changed it, or None if they go back.

    Where a room is held, and with how many bots, is settled once it is `opened`.
    """
    setup = _Setup(app, plan, verb, opened)
    await app.show(setup)
    return setup.plan.checked() if setup.sent else None
