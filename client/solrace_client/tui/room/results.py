"""The results of a race, and of the match so far."""

from solrace import protocol as p
from solrace.verdict import RaceVerdict
from solrace.words import ordinal
from solrace_client.text.rows import BAD, BOLD, Row, beside, block, centre, indent, measure, wrap
from solrace_client.tui.room.between_races import PAGE_WIDTH, BetweenRaces
from solrace_client.tui.room.race import Running
from solrace_client.tui.room.state import Room, RoomScreen
from solrace_client.tui.screens.replay import show_replay
from solrace_client.tui.screens.review import Review
from solrace_client.tui.screens.tables import show_tables
from solrace_client.tui.widgets.chart import chart
from solrace_client.tui.widgets.results import headline, match_table, notes, places, team_scores
from solrace_client.tui.widgets.standings import entrants

PLAY_BACK = "play-back"
"""A key that the screen presses itself."""


class ResultsScreen(BetweenRaces, Running):
    def __init__(self, room: Room) -> None:
        super().__init__(room)
        saw_no_boards = room.lobby.watch == "sealed" and not room.lobby.watch_key
        if self._opened and saw_no_boards and self.session.watching:
            self.app.terminal.events.append(PLAY_BACK)

    def changes_in(self) -> float | None:
        return RoomScreen.changes_in(self)

    def body(self, width: int, height: int) -> list[Row]:
        wide, results = min(width - 2, PAGE_WIDTH), self.race.results
        if not results:
            return []
        verdict = [
            row for style, text in self._verdicts(results) for row in wrap(text, wide - 2, style)
        ]
        if (due := self.room.due) is not None:
            verdict.append([("", f"The next round starts in {int(due) + 1}")])
        elif self.room.lobby.starting:
            verdict.append([("", "Starting when the deal is ready…")])
        banner = self.banner([centre(row, width) for row in verdict], width, height)
        height -= len(banner)
        rows: list[Row] = [[]]
        if self.race.warning:
            rows += [*indent(wrap(self.race.warning, wide - 2, BAD), 1), []]
        rows += [*self._tables(wide), *self._teams(results), [], *notes(self.race, wide)]
        spare = min(16, height - len(rows) - 2 - min(3, len(self.session.chat)))
        if spare >= 7:
            hand = self.session.hand
            rows += [[], *chart(self.race, hand.board if hand else None, wide, spare)]
        return banner + self.page(rows, width, height)

    def _verdicts(self, results: p.Results) -> list[tuple[str, str]]:
        """The server's headlines, and what they mean for us."""
        lobby, race = self.room.lobby, headline(results.verdict)
        if not lobby.settings.is_match:
            texts = [(BOLD, race), ("", self._own_result(results.verdict) or self._own_place())]
        elif lobby.verdict:
            match = (BOLD, lobby.verdict.headline), ("", self._own_result(lobby.verdict))
            texts = [*match, ("", f"Last round: {race}")]
        else:
            texts = [(BOLD, race), ("", self.room.sitting_out or self._own_place())]
        return [(style, text) for style, text in texts if text]

    def _own_result(self, verdict: RaceVerdict | None) -> str:
        me = self.room.me
        if not (verdict and me and me.label in verdict.labels):
            return ""
        if len(self.race.standings) == 1 and not self.room.lobby.settings.is_match:
            return ""  # There was nobody to beat.
        return {"tie": "★ You share first place", "team": "★ Your team wins!"}.get(
            verdict.winner, "★ You win!"
        )

    def _own_place(self) -> str:
        race, hand = self.race, self.session.hand
        if not hand:
            return ""
        own = race.standings[hand.board]
        if self.room.lobby.kind == "daily" and own.too_fast:
            return "That was too fast for a person, so it takes no place in today's table"
        if race.info.ghosts:
            place = next(each.place for each in entrants(race) if each.board == hand.board)
            return f"You are {ordinal(place)} against today's leading ghosts"
        return f"You are {ordinal(own.place)}" if own.place > 1 else ""

    def _tables(self, width: int) -> list[Row]:
        """The race's table, and the match's beside it if there is room."""
        lobby, hand = self.room.lobby, self.session.hand
        ready = {racer.name for racer in lobby.racers if racer.ready and not racer.bot}
        race = places(self.race, hand.board if hand else None, ready)
        if not lobby.settings.is_match:
            return race
        match = match_table(lobby.table)
        right, height = measure(match[0]), max(len(race), len(match))
        if measure(race[0]) + right > width:
            return [*race, [], *match]
        return beside(block(race, width - right, height), block(match, right, height))

    def _teams(self, results: p.Results) -> list[Row]:
        lobby = self.room.lobby
        if lobby.settings.is_match:
            return team_scores(lobby.teams, "by rounds")
        return team_scores(results.teams or lobby.teams, "by mean points")

    @property
    def _opened(self) -> p.Opened | None:
        return self.race.results.opened if self.race.results else None

    def keys(self) -> list[tuple[str, str]]:
        keys = self.racer_keys("rematch" if self.room.lobby.due is None else "next round")
        if opened := self._opened:
            keys.append(("r", "replay"))
            if opened.solution or self.session.hand:
                keys.append(("v", "review"))
        if self.room.lobby.kind == "daily":
            keys.append(("d", "today's table"))
        if not self.room.solo:
            keys.append(("/", "chat"))
        return [*keys, ("q", "leave")]

    async def key(self, key: str) -> None:
        opened, hand = self._opened, self.session.hand
        if key in ("r", PLAY_BACK) and opened:
            speed = 4 if key == PLAY_BACK else 1
            await show_replay(self.app, self.session, self.race.info.id, speed)
        elif key == "d" and self.room.lobby.kind == "daily":
            await show_tables(self.app, self.session, self.race.info.game, "daily")
        elif key == "v" and opened and (opened.solution or hand):
            moves = hand.confirmed.line if hand else []
            await self.app.show(Review(self.app, opened, [str(move) for move in moves]))
        else:
            await super().key(key)
