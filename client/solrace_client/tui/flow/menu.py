"""The menu: everything that the commands do, for those who know none of them."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from solrace.cards import label, parse_card
from solrace.protocol import Rejected, SentChallenge
from solrace.settings import Settings
from solrace.text import clean_name
from solrace.words import counted, game_title, listed
from solrace_client.session import Unreachable
from solrace_client.session.login import asks_for_a_code
from solrace_client.target import Target, invitation_in, parse_target
from solrace_client.text.rows import BOLD, DIM, KEY, Row, block, grid, indent, middle
from solrace_client.tui.app import App, Screen
from solrace_client.tui.flow import interrupted, plans
from solrace_client.tui.flow.challenges import seats_and_challenges
from solrace_client.tui.flow.connect import connected
from solrace_client.tui.flow.devices import show_devices
from solrace_client.tui.plan import Plan, practice_of, with_games
from solrace_client.tui.screens.challenges import news
from solrace_client.tui.screens.dialogs import ask, choose, confirm
from solrace_client.tui.screens.games import pick_game
from solrace_client.tui.screens.setup import edit_plan
from solrace_client.tui.screens.tables import show_tables
from solrace_client.tui.widgets.lists import choices, is_click, moved

_WIDTH = 64
_NEWS_SECONDS = 60


class _MenuItem(NamedTuple):
    key: str
    title: str
    about: str
    action: Callable[[], Awaitable[None]]
    is_news: bool = False


class Menu(Screen):
    def __init__(self, app: App) -> None:
        self._app, self._at = app, 0
        self._is_local = app.environment.local is not None
        limit = 0 if self._is_local else None
        self._solo = Plan(
            "play",
            "" if self._is_local else app.server,
            "",
            Settings(limit=limit),
            3 if app.environment.bots else 0,
        )
        self._hosted = Plan("host", self._solo.server)
        self._sent: list[SentChallenge] = []
        self._seats: list[str] = []
        self._interrupted = False
        self._key_pressed = False
        self._look_up: asyncio.Task[None] | None = None

    async def run(self) -> None:
        self._ask_for_news()
        try:
            await self._app.show(self)
        finally:
            if self._look_up and self._look_up.cancel():
                await asyncio.wait([self._look_up])

    def _ask_for_news(self) -> None:
        async def look() -> None:
            while True:
                self._seats, self._sent = await seats_and_challenges(self._app)
                keys = [item.key for item in self._items()]
                self._at = min(self._at, len(keys) - 1)  # The Challenges row may have gone.
                if self._seats and not self._key_pressed:
                    self._at = keys.index("r")
                self._app.wake()
                await asyncio.sleep(_NEWS_SECONDS)

        self._seats, self._interrupted = [], interrupted.is_waiting(self._app)
        if self._interrupted and not self._key_pressed:
            self._at = [item.key for item in self._items()].index("r")
        self._look_up = asyncio.create_task(look())

    @property
    def _game(self) -> str:
        return self._solo.settings.games[0]

    def _items(self) -> list[_MenuItem]:
        app, game = self._app, game_title(self._game)
        rivals = counted(self._solo.bots, f"{self._solo.level} bot".strip())
        held = f"you still have a seat in {listed(self._seats)}" if self._seats else ""
        if self._interrupted and not held:
            held = "your last game was interrupted"
        items = [
            _MenuItem("p", "Race bots now", f"{game} against {rivals}", self._play),
            _MenuItem(
                "a", "Practise alone", "restart at once, with ghosts and hints", self._practise
            ),
            _MenuItem("h", "Host a race", "for friends; you get an invitation to send", self._host),
            _MenuItem(
                "j",
                "Join a race",
                "by invitation, or from a server's list",
                partial(self._join_or_watch, "join"),
            ),
            _MenuItem(
                "w",
                "Watch a race",
                "every board, side by side",
                partial(self._join_or_watch, "watch"),
            ),
            _MenuItem("f", "Quick race", "find whoever else is waiting", self._quick),
            _MenuItem("d", "Daily deal", "one try, against today's ghosts", self._daily),
            _MenuItem(
                "r",
                "Resume",
                held or "go back to a race that you were in",
                self._resume,
                is_news=bool(held),
            ),
            _MenuItem(
                "t",
                "Tables",
                "ratings, records, seasons and your stats",
                self._tables,
            ),
            _MenuItem("y", "History", "past races, and their replays", self._history),
            _MenuItem("g", "Game", game, self._pick_game),
            _MenuItem("o", "Options", "variants, bots and scoring", self._options),
        ]
        if self._is_local:
            server = str(Target(app.server)) if app.server else "none: this computer"
            items.append(_MenuItem("n", "Name", app.name, self._rename))
            items.append(_MenuItem("s", "Server", server, self._ask_server))
        if app.server and app.environment.device:
            about = "use your name on another device"
            items.append(_MenuItem("v", "Devices", about, partial(show_devices, app)))
        if self._sent:  # Last, so that its arrival moves nothing under the cursor.
            about = news(self._sent) or f"{len(self._sent)} sent; no new answers"
            items.append(
                _MenuItem("c", "Challenges", about, self._challenges, bool(news(self._sent)))
            )
        return items

    # The screen.

    def heading(self) -> tuple[str, Row]:
        return "Solrace · solitaire as a sport", [("", self._app.name)]

    def body(self, width: int, height: int) -> list[Row]:
        items = self._items()
        entries = [
            [(KEY, f"  {i.key}  "), (BOLD, f"{i.title:16}"), (KEY if i.is_news else DIM, i.about)]
            for i in items
        ]
        rows = choices(entries, self._at, _WIDTH, len(entries))
        roomy = height >= 30
        for key in "gt" if roomy else "g":
            rows.insert([item.key for item in items].index(key), [])
        banner = max(7 if height - len(rows) >= 8 else 5, min(13, height - len(rows) - 8))
        gap: list[Row] = [[]] * min(3, (height - banner - len(rows) + 1) // 2)
        logo = middle(self._logo(), width, banner, self._app.looks.table.felt)
        return [*logo, *gap, *indent(block(rows, _WIDTH, len(rows)), (width - _WIDTH) // 2)]

    def _logo(self) -> list[Row]:
        """The name, dealt as a row of cards."""
        theme, rows = self._app.looks.table, [Row() for _ in range(5)]
        for n, letter in enumerate("SOLRACE"):
            card = parse_card(f"A{'SHCD'[n % 4]}")
            pip, ink, edge = label(card)[-1], theme.ink(card, "plain"), theme.border("plain")
            faces = f"{pip}    ", f"  {letter}  ", f"    {pip}"
            middles = ([(edge, "│"), (f"{ink} bold", face), (edge, "│")] for face in faces)
            for row, part in zip(
                rows, ([(edge, "╭─────╮")], *middles, [(edge, "╰─────╯")]), strict=True
            ):
                row += [("", " " if n else ""), *part]
        return rows

    def keys(self) -> list[tuple[str, str]]:
        return [("↑↓", "choose"), ("enter", "go"), ("q", "quit")]

    async def key(self, key: str) -> None:
        items, self._key_pressed = self._items(), True
        keys = [item.key for item in items]
        self._at = keys.index(key) if key in keys else moved(self._at, key, len(items))
        self.done = key == "q"
        if key in (*keys, "enter") or is_click(key):
            if self._look_up:
                self._look_up.cancel()  # Only the menu shows the news.
            try:
                await items[self._at].action()
            except Unreachable as error:
                uses_server = (
                    self._is_local and self._app.server and items[self._at].key in "fdrtyc"
                )
                hint = " Press s to change the server." if uses_server else ""
                self._app.tell(f"{error}.{hint}")
            except Rejected as error:
                if error.code != "name" or not self._is_local:
                    raise
                code = " To type a code, go back and press v." if asks_for_a_code(error) else ""
                why = str(error).partition(";")[0]
                await self._rename(f"{why}. Pick another, and try again.{code}")
            finally:
                self._ask_for_news()

    # What it does.

    async def _play(self) -> None:
        await plans.run_plan(self._app, self._solo)

    async def _practise(self) -> None:
        settings = self._solo.settings
        plan = practice_of(settings).on_deal("" if settings.is_match else settings.seed)
        await plans.run_plan(self._app, replace(plan, server=self._solo.server))

    async def _resume(self) -> None:
        """A seat on a server comes first, since that race does not wait."""
        if self._interrupted and not self._seats:
            await interrupted.go_on(self._app)
        else:
            await plans.resume(self._app)

    async def _challenges(self) -> None:
        await plans.run_plan(self._app, Plan("challenge", self._app.server))

    async def _options(self) -> None:
        self._solo = await edit_plan(self._app, self._solo, "Use these options") or self._solo

    async def _pick_game(self) -> None:
        if spec := await pick_game(self._app, self._game):
            self._solo = _with_game(self._solo, spec)

    async def _host(self) -> None:
        plan = self._hosted
        if not plan.settings.games[1:]:
            plan = _with_game(plan, self._game)
        if edited := await edit_plan(self._app, plan, "Open the room"):
            self._hosted, self._solo = edited, _with_game(self._solo, edited.settings.games[0])
            await plans.run_plan(self._app, edited)

    async def _join_or_watch(self, kind: Literal["join", "watch"]) -> None:
        app = self._app
        about = "Paste the command or link that the host sent."
        if app.server:
            about += " A code alone will do, and nothing at all lists the public rooms."

        def read(text: str) -> Plan:
            url, code, key = (
                parse_target(text, app.server) if text or not app.server else Target(app.server)
            )
            url = url if self._is_local else app.server
            return Plan(kind, url, code, key=key, invitation=invitation_in(text)).checked()

        if plan := await ask(app, f"{kind.capitalize()} a race", about, read):
            await plans.run_plan(app, plan)

    async def _quick(self) -> None:
        if not self._app.server:
            await self._ask_server()
        if self._app.server:
            await self._go("quick")

    async def _daily(self) -> None:
        text = f"You get one try at today's {game_title(self._game)}, and leaving uses it up."
        if await confirm(self._app, "Daily deal", f"{text} Start now?"):
            await self._go("daily")

    async def _go(self, kind: Literal["quick", "daily"]) -> None:
        plan = Plan(kind, self._app.server, settings=Settings((self._game,)))
        await plans.run_plan(self._app, plan)

    async def _tables(self) -> None:
        tab = "rating" if self._app.server else "own"  # Races against bots are never rated.
        async with connected(self._app, self._app.server, looking="") as server:
            await show_tables(self._app, server.session, self._game, tab)

    async def _history(self) -> None:
        app, n = self._app, 0
        if self._is_local and app.server:
            places = grid(["races run on"], [[str(Target(app.server))], ["this computer"]])
            if (chosen := await choose(app, "History", places, "list")) is None:
                return
            n = chosen
        await plans.history(app, (app.server, "")[n])

    async def _rename(self, about: str = "The name that other racers see.") -> None:
        app = self._app
        app.name = await ask(app, "Name", about, clean_name, app.name) or app.name
        self._remember()

    async def _ask_server(self) -> None:
        app = self._app
        about = "A server's address, such as host:port or a link. Empty for this computer."
        text = str(Target(app.server)) if app.server else ""
        url = await ask(app, "Server", about, lambda text: text and parse_target(text).url, text)
        if url is not None:
            app.server, self._hosted = url, replace(self._hosted, server=url)
            self._remember()

    def _remember(self) -> None:
        if local := self._app.environment.local:
            local.remember(self._app.name, self._app.server)
            if not self._app.server:
                local.forget_server()


def _with_game(plan: Plan, spec: str) -> Plan:
    if plan.settings.games[0] == spec:
        return plan
    return replace(plan, settings=with_games(plan.settings, (spec,)))
