"""The lobby: how to get in, who is here, and what they will race."""

import time

from solrace import protocol as p
from solrace.bots import LEVELS
from solrace.games import rules_for
from solrace.schedule import LATE
from solrace.words import AIMS, counted, duration, game_title, listed
from solrace_client.target import Target
from solrace_client.text.dates import wait_in_words
from solrace_client.text.rows import (
    BAD,
    BOLD,
    DIM,
    GOOD,
    KEY,
    TITLE,
    Row,
    beside,
    block,
    grid,
    hue,
    indent,
    wrap,
)
from solrace_client.tui.room.between_races import PAGE_WIDTH, BetweenRaces
from solrace_client.tui.room.hosting import ENTRY_RULES
from solrace_client.tui.room.invitations import LET_IN_LASTS
from solrace_client.tui.room.state import Room
from solrace_client.tui.room.watch import ask_for_boards
from solrace_client.tui.screens.fixtures import calendar_link, shown_date
from solrace_client.tui.screens.qr import QR_KEY, QrScreen
from solrace_client.tui.widgets.standings import IMPOSSIBLE, audience, connection

_OFFER_BOTS_AFTER = 10
_PROOFS: dict[p.Proof, tuple[str, str]] = {
    "searching": (DIM, "Looking for a deal that can be won…"),
    "slow": (BAD, "No deal is proven yet; still looking…"),
    "proven": (GOOD, "The deal is proven winnable"),
    "unproven": (BAD, "The deal is not proven"),
    "needless": ("", "Any deal of this game is fair"),
}
_WATCHING = {
    "live": "Watching is live: boards are shown",
    "sealed": "Watching is sealed: standings only",
    "off": "Watching is off",
}


class LobbyScreen(BetweenRaces):
    takes_mouse = False  # So that the invitation can be selected and copied.

    def __init__(self, room: Room) -> None:
        super().__init__(room)
        self._bots_offered_at = time.monotonic() + _OFFER_BOTS_AFTER

    @property
    def _offers_bots(self) -> bool:
        room = self.room
        waited = time.monotonic() >= self._bots_offered_at
        lonely = room.lobby.kind == "quick" and room.me and len(room.lobby.racers) == 1
        return bool(lonely) and waited and self.app.environment.bots

    def changes_in(self) -> float | None:
        offer = self._bots_offered_at - time.monotonic()
        return super().changes_in() or (offer if offer > 0 else None)

    def body(self, width: int, height: int) -> list[Row]:
        wide, rules = min(width - 2, PAGE_WIDTH), rules_for(self.room.lobby.game)
        left, right = self._racers(wide // 2), self._terms(wide - wide // 2 - 1)
        tall = max(len(left), len(right))
        columns = beside(block(left, wide // 2, tall), block(right, wide - wide // 2, tall))
        top = self._invitation(wide) or [[(BOLD, f" {rules.summary}")]]
        banner = self.banner(indent(top, (width - wide) // 2), width, height)
        status = indent(wrap(self._status(), wide - 2, KEY), 1)
        rows, height = [[], *status, [], *columns], height - len(banner)
        reading = [row for text in rules.explain() for row in wrap(text, wide - 2, DIM)]
        if len(rows) + len(reading) + 2 + min(6, len(self.session.chat)) < height:
            rows += [[], [(TITLE, " How to play")], *indent(reading, 1)]
        return banner + self.page(rows, width, height)

    @property
    def _target(self) -> Target | None:
        room = self.room
        invites = room.public_url and room.lobby.kind == "race"
        return Target(room.public_url, room.lobby.code) if invites else None

    @property
    def _watch_target(self) -> Target | None:
        lobby, target = self.room.lobby, self._target
        return target._replace(key=lobby.watch_key) if target and lobby.watch != "off" else None

    @property
    def _browser_link(self) -> str:
        """For racing. An older server's page can only watch."""
        return self._target.link if self._target and not self.room.server_is_older else ""

    def _ways_in(self) -> list[tuple[str, str]]:
        lobby, target, watch = self.room.lobby, self._target, self._watch_target
        ssh = self.session.ssh_command or self.app.environment.ssh_command
        if not target:
            offered = ssh and lobby.kind == "quick"
            return [("Over SSH", f"{ssh} quick {lobby.game}")] if offered else []
        ways = [("To race", f"solrace join {target}")]
        if fixture := lobby.fixture:
            when = filter(None, (shown_date(self.app, fixture), fixture.schedule.repeat))
            ways.insert(0, ("When", ", ".join(when)))
        if self._browser_link:
            ways.append((" in a browser", self._browser_link))
        if ssh:
            ways.append((" over SSH", f"{ssh} join {target.code}"))
        if watch:
            boards = watch.key or not lobby.by_invitation
            ways.append(("To watch" if boards else "Standings", watch.link))
        return ways

    def _invitation(self, width: int) -> list[Row]:
        return [
            [("", f" {way if n == 0 else '':15}"), *row]
            for way, text in self._ways_in()
            for n, row in enumerate(wrap(text, width - 16, BOLD))
        ]

    def _status(self) -> str:
        room, lobby = self.room, self.room.lobby
        if room.sitting_out:
            return f"{room.sitting_out}."
        if lobby.phase == "running":
            return "A race is under way, and watching is off. You race in the next one."
        if lobby.on_hold:
            return room.hold_in_words
        if lobby.starting and lobby.proof == "slow" and room.may(p.Start):
            return "Still proving a deal; u takes an unproven one"
        if lobby.starting:
            proving = lobby.proof in ("searching", "slow")
            return (
                "Still proving a deal; the race starts when it is ready…"
                if proving
                else "Starting…"
            )
        if room.due is not None:
            return f"Starting in {int(room.due) + 1}…"
        if (wait := room.until_fixture) is not None:
            return _fixture_status(wait)
        if lobby.phase == "results":
            return "A race has just ended. Watching is off, so only its racers see the results."
        if room.organising:
            return "You organise, and do not race. Press s to start, or wait until all are ready."
        if not room.me and lobby.by_invitation:
            if lobby.watch_key:
                return "You are invited: you will see each race's boards, until you are turned out."
            return f"You will see only the standings. {ask_for_boards(lobby)}"
        if self._offers_bots:
            return "Nobody else has come yet. Press b to race bots, or keep waiting."
        if not room.solo and (lobby.kind == "quick" or len(lobby.racers) < 2):
            return "Waiting for somebody to race…"
        if room.me and not room.me.ready:
            return "Press Enter when you are ready."
        return "The race starts when everyone is ready."

    def _racers(self, width: int) -> list[Row]:
        lobby, me = self.room.lobby, self.room.me
        entries: list[list[str | Row]] = [
            [
                [
                    (GOOD, "✓ ") if racer.ready else (DIM, "○ "),
                    (BOLD if racer is me else "", racer.label),
                ],
                [(hue(racer.team), f"T{racer.team}")] if racer.team else "",
                [(DIM, _role(lobby, racer.name))],
                connection(racer.connected, racer.ping),
            ]
            for racer in sorted(lobby.racers, key=lambda racer: racer.team)
        ]
        ready = sum(racer.ready for racer in lobby.racers)
        rows = [[(TITLE, f" {counted(len(entries), 'racer')}"), (DIM, f", {ready} ready")]]
        rows += grid(["", "", "", ">"], entries)[1:]
        notes = audience(lobby, width - 3)
        if lobby.organisers:
            notes[:0] = wrap(f"Organised by {listed(lobby.organisers)}", width - 3, DIM)
        if self.room.invites and lobby.uninvited:
            notes += wrap(LET_IN_LASTS, width - 3, KEY)
        return [*rows, [], *indent(notes, 1)] if notes else rows

    def _proof(self) -> tuple[str, str]:
        lobby = self.room.lobby
        if lobby.impossible:
            return BAD, IMPOSSIBLE
        if lobby.settings.chosen and lobby.proof == "searching":
            return DIM, "Checking that the deal can be won…"
        return _PROOFS[lobby.proof]

    def _terms(self, width: int) -> list[Row]:
        lobby, settings = self.room.lobby, self.room.lobby.settings
        rules = rules_for(lobby.game)
        score, limit = settings.score_for(rules), settings.limit_for(rules)
        terms = [
            (TITLE, ", then ".join(map(game_title, settings.games))),
            ("", f"Scored by {score}: {AIMS[score]}"),
            ("", f"Time limit: {duration(limit)}" if limit else "No time limit"),
        ]
        if settings.last_round > 1:
            terms.append(("", f"A match of {settings.last_round} rounds"))
        if settings.season:
            terms.append((BOLD, f"Season: {settings.season}"))
        if settings.knockout:
            terms.append(("", "Knockout: the last drops out each round"))
        if settings.teams > 1:
            terms.append(("", f"{settings.teams} teams"))
        if settings.coop:
            terms.append(("", "Co-op: a team shares one board"))
        if not settings.undo:
            terms.append(("", "No undo"))
        terms.append(self._proof())
        if lobby.difficulty:
            terms.append(("", f"Difficulty: {lobby.difficulty}"))
        if self.room.deal_name:
            terms.append((BOLD, self.room.deal_name))
        if settings.chosen:
            terms.append((BAD, "Chosen deal: the host may know it"))
        if not self.room.solo:
            kind = "Public" if settings.public else "Private"
            rated = "rated" if settings.rated else "not rated"
            if settings.rated and not lobby.rated:
                rated = "rated if two people race, and no bot"
            if score == "time":
                terms.append(("", f"Grace after a win: {duration(settings.grace)}"))
            watching = (
                "Boards are shown by invitation" if lobby.by_invitation else _WATCHING[lobby.watch]
            )
            terms += [("", watching), ("", f"{kind}, {rated}")]
            if lobby.entry != "open":
                terms.append(("", ENTRY_RULES[lobby.entry]))
        return [row for style, text in terms for row in wrap(text, width, style)]

    def keys(self) -> list[tuple[str, str]]:
        keys = self.racer_keys("race") if self.room.lobby.kind == "race" else []
        if self._offers_bots:
            keys.append(("b", "race bots"))
        if self._browser_link:
            keys.append((QR_KEY, "QR code"))
        if self._target:
            keys.append(("c", "copy"))
        if self._watch_target:
            keys.append(("w", "copy watch link"))
        if self._target and self.room.lobby.fixture:
            keys.append(("a", "calendar"))
        return [*keys, *self.season_key(), ("/", "chat"), ("?", "rules"), ("q", "leave")]

    async def key(self, key: str) -> None:
        if key == "b" and self._offers_bots:
            await self.room.add_bots(LEVELS)
            self.session.send(p.Start())
        elif key == QR_KEY and self._browser_link:
            await self.app.show(QrScreen(self.app, self._browser_link))
        elif key == "c" and self._target:
            self.app.terminal.copy(f"solrace join {self._target}")
            self.app.tell("The join command is on the clipboard, if your terminal allows it.", True)
        elif key == "w" and self._watch_target:
            self.app.terminal.copy(self._watch_target.link)
            self.app.tell("The watch link is on the clipboard, if your terminal allows it.", True)
        elif key == "a" and self._target and (fixture := self.room.lobby.fixture):
            self.app.terminal.copy(calendar_link(self._target, fixture.schedule))
            text = "The calendar file's link is on the clipboard, if your terminal allows it."
            self.app.tell(text, True)
        else:
            await super().key(key)


def _role(lobby: p.Lobby, name: str) -> str:
    if name in lobby.cohosts:
        return "co-host"
    if name != lobby.host:
        return ""
    return "stand-in" if lobby.owner and name != lobby.owner else "host"


def _fixture_status(seconds: float) -> str:
    if seconds > 0:
        return f"Starts by itself in {wait_in_words(seconds + 1)}, if two people are here."
    left = max(0, LATE.total_seconds() + seconds)
    return f"It is time. Waiting {wait_in_words(left)} more for two people to be here."
