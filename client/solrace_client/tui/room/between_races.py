"""What the lobby and the results share: getting ready, and the host's controls."""

from solrace import protocol as p
from solrace.bots import LEVELS
from solrace.schedule import EARLY
from solrace.settings import HIDDEN_SEED
from solrace_client.text.rows import (
    Row,
    block,
    grid,
    indent,
)
from solrace_client.tui.plan import Plan
from solrace_client.tui.room.hosting import change_date
from solrace_client.tui.room.invitations import turn_out_hint
from solrace_client.tui.room.people import people_hint
from solrace_client.tui.room.state import Room, RoomScreen
from solrace_client.tui.screens.dialogs import choose
from solrace_client.tui.screens.seasons import show_season
from solrace_client.tui.screens.setup import edit_plan
from solrace_client.tui.widgets.lists import Scroll
from solrace_client.tui.widgets.standings import chat_rows

PAGE_WIDTH = 104


class BetweenRaces(RoomScreen):
    """A screen on which people get ready for a race: the first, a rematch or the next round."""

    def __init__(self, room: Room) -> None:
        super().__init__(room)
        self.scroll = Scroll()

    @property
    def can_configure(self) -> bool:
        return self.room.may(p.Configure) and not self.room.mid_match

    def banner(self, rows: list[Row], width: int, height: int) -> list[Row]:
        """Rows on a band of felt."""
        margin: list[Row] = [[], []] if height >= 32 else [[]]
        band = [*margin, *rows, *margin]
        return block(band, width, len(band), self.app.looks.table.felt)

    def page(self, rows: list[Row], width: int, height: int) -> list[Row]:
        """Rows in the middle of the window, with the chat under them."""
        wide = min(width - 2, PAGE_WIDTH)
        chat = chat_rows(self.session.chat, wide - 1, max(3, height - len(rows) - 1))
        shown = self.scroll.view(rows, height - len(chat))
        gap: list[Row] = [[]] * (height - len(shown) - len(chat))
        return indent([*shown, *gap, *indent(chat, 1)], (width - wide) // 2)

    def racer_keys(self, verb: str) -> list[tuple[str, str]]:
        room, me, lobby = self.room, self.room.me, self.room.lobby
        if not (me or room.organising) or lobby.kind == "daily":
            return []
        if lobby.phase == "running":
            return people_hint(room)
        keys, wait = [], room.until_fixture
        if room.solo:
            keys.append(("enter", verb))
        elif me and not room.sitting_out and (wait is None or lobby.held_for):
            keys.append(("enter", "not ready" if me.ready else "ready" if verb == "race" else verb))
        if room.may(p.Start) and not room.solo and self._may_start_in(wait):
            keys.append(("s", "start"))
        if room.may(p.Start) and lobby.proof == "slow":
            keys.append(("u", "start unproven"))
        if room.may(p.HoldRound) and (lobby.on_hold or lobby.due is not None):
            keys.append(("h", "go on" if lobby.on_hold else "hold"))
        if self.can_configure:
            keys.append(("o", "options"))
        if self.can_configure and self.app.environment.bots:
            keys.append(("b", "bot"))
        if lobby.fixture and room.may(p.Reschedule):
            keys.append(("d", "date"))
        keys += people_hint(room)
        if me and lobby.settings.teams > 1 and not room.mid_match:
            keys.append(("t", "team"))
        return keys + turn_out_hint(room)

    def season_key(self) -> list[tuple[str, str]]:
        return [("e", "season")] if self.room.lobby.settings.season else []

    def _may_start_in(self, seconds: float | None) -> bool:
        """So long before a fixture's time."""
        if seconds is None:
            return True
        return self.room.may(p.HoldRound) and seconds <= EARLY.total_seconds()

    async def key(self, key: str) -> None:
        room, send, me = self.room, self.session.send, self.room.me
        if self.scroll.key(key) or key not in dict(self.keys()):
            return
        if key == "s" or (key == "enter" and room.solo):
            send(p.Start())
        elif key == "enter" and me:
            send(p.Ready(not me.ready))
        elif key == "h":
            send(p.HoldRound(not room.lobby.on_hold))
        elif key == "d" and room.lobby.fixture:
            await change_date(room, room.lobby.fixture)
        elif key == "u":
            send(p.Start(unproven=True))
        elif key == "t" and me:
            send(p.PickTeam(me.team % room.lobby.settings.teams + 1))
        elif key == "e":
            await show_season(self.app, self.session, room.lobby.settings.season_key)
        elif key == "o":
            await self._configure()
        elif key == "b":
            await self._add_bot()

    async def _configure(self) -> None:
        plan = Plan("play" if self.room.solo else "host", settings=self.room.lobby.settings)
        if edited := await edit_plan(self.app, plan, "Use these options", opened=True):
            self.room.check_server_takes(edited.settings)
            self.session.send(p.Configure(edited.settings))
            kept = edited.settings.seed == HIDDEN_SEED
            self.room.typed_seed = self.room.typed_seed if kept else edited.settings.seed

    async def _add_bot(self) -> None:
        about = "slow, and misses plays", "a fair match for most", "quick, and plans ahead"
        rows = [*zip(LEVELS, about, strict=True), ("your pace", "regular, and as fast as you")]
        table = grid(["level", ""], rows)
        if (n := await choose(self.app, "Add a bot", table, "add")) is not None:
            my_pace = n == len(LEVELS)
            await self.room.add_bots(["regular" if my_pace else LEVELS[n]], my_pace)
