"""The results of a race, and of the match so far."""

from solrace import protocol as p
from solrace.scoring import COMPLETE, Standing
from solrace.words import clock, counted, ordinal
from solrace_client.text.rows import (
    BAD,
    BOLD,
    DIM,
    GOOD,
    TITLE,
    Row,
    beside,
    block,
    centre,
    grid,
    hue,
    indent,
    measure,
    wrap,
)
from solrace_client.tui.room.between_races import PAGE_WIDTH, BetweenRaces
from solrace_client.tui.room.race import Running
from solrace_client.tui.room.state import Room, RoomScreen
from solrace_client.tui.screens.replay import show_replay
from solrace_client.tui.screens.review import Review
from solrace_client.tui.screens.tables import show_tables
from solrace_client.tui.widgets.chart import chart
from solrace_client.tui.widgets.standings import Entrant, entrants, label

PLAY_BACK = "play-back"
"""A key that the screen presses itself."""


class ResultsScreen(BetweenRaces, Running):
    def __init__(self, room: Room) -> None:
        super().__init__(room)
        if self._opened and room.lobby.watch == "sealed" and not self.session.hand:
            self.app.terminal.events.append(PLAY_BACK)

    def changes_in(self) -> float | None:
        return RoomScreen.changes_in(self)

    def body(self, width: int, height: int) -> list[Row]:
        wide, results = min(width - 2, PAGE_WIDTH), self.race.results
        if not results:
            return []
        verdict = wrap(self._verdict(), wide - 2, BOLD)[:2]
        if (due := self.room.due) is not None:
            verdict.append([("", f"The next round starts in {int(due) + 1}")])
        elif self.room.lobby.starting:
            verdict.append([("", "Starting when the deal is ready…")])
        banner = self.banner([centre(row, width) for row in verdict], width, height)
        height -= len(banner)
        rows: list[Row] = [[]]
        if self.race.warning:
            rows += [*indent(wrap(self.race.warning, wide - 2, BAD), 1), []]
        rows += [*self._tables(results, wide), *self._teams(), [], *self._notes(results, wide)]
        spare = min(16, height - len(rows) - 2 - min(3, len(self.session.chat)))
        if spare >= 7:
            hand = self.session.hand
            rows += [[], *chart(self.race, hand.board if hand else None, wide, spare)]
        return banner + self.page(rows, width, height)

    def _verdict(self) -> str:
        lobby, hand, race = self.room.lobby, self.session.hand, self.race
        if lobby.champions and len(lobby.teams) > 1:
            teams = sorted({t.team for t in lobby.table if t.player.label in lobby.champions})
            named = " and ".join(map(str, teams))
            return f"A tie between teams {named}" if teams[1:] else f"★ Team {named} wins"
        if lobby.champions and lobby.settings.is_match:
            champions = " and ".join(lobby.champions)
            return (
                f"★ Champions: {champions}" if lobby.champions[1:] else f"★ Champion: {champions}"
            )
        if race.info.ghosts and hand:
            place = next(each.place for each in entrants(race) if each.board == hand.board)
            return f"You are {ordinal(place)} against today's leading ghosts"
        own = race.standings[hand.board] if hand else None
        firsts = [each for each in race.standings if each.place == 1]
        if own and len(race.standings) == 1:
            return "★ You won!" if own.outcome == "won" else "Your game is over"
        if firsts[0].outcome not in COMPLETE:
            leaders = ", ".join("you" if each is own else each.label for each in firsts)
            level = len(firsts) == len(race.standings)
            verdict = "Nobody finished" if level else f"Nobody finished, and {leaders} came first"
        elif len(firsts) > 1:
            verdict = f"A tie for first: {', '.join(each.label for each in firsts)}"
        elif own is firsts[0]:
            return "★ You win!"
        else:
            verdict = f"{firsts[0].label} wins"
        return verdict + (f"; you are {ordinal(own.place)}" if own and own.place > 1 else "")

    def _places(self, results: p.Results) -> list[Row]:
        race, hand = self.race, self.session.hand
        ratings = {rating.name: rating for rating in results.ratings}
        ready = {racer.name for racer in self.room.lobby.racers if racer.ready and not racer.bot}

        def row(entrant: Entrant) -> list[str | Row]:
            each, own = entrant.standing, bool(hand and entrant.board == hand.board)
            names = set() if entrant.ghost else {player.name for player in each.players}
            return [
                [(hue(entrant.board), str(entrant.place))],
                [(style or (BOLD if own else ""), text) for style, text in entrant.name(22)],
                f"T{each.team}" if each.team else "",
                [(GOOD if each.outcome in COMPLETE else DIM, each.outcome)],
                clock(each.ms, tenths=True),
                str(each.moves),
                self._achieved(each),
                _rating(next((ratings[name] for name in names if name in ratings), None)),
                [(GOOD, "ready" if names and names <= ready else "")],
            ]

        figure = ">points" if "points" in race.rules.scores else ">cards"
        heads = [">", "racer", "team", "", ">time", ">moves", figure, "rating", ""]
        return grid(heads, map(row, entrants(race)))

    def _achieved(self, standing: Standing) -> str:
        if "points" in self.race.rules.scores:
            return str(standing.points)
        return f"{standing.progress}/{self.race.info.goal}"

    def _tables(self, results: p.Results, width: int) -> list[Row]:
        """The race's table, and the match's beside it if there is room."""
        places, lobby = self._places(results), self.room.lobby
        if not lobby.settings.is_match:
            return places
        rows: list[list[str | Row]] = [
            [
                label([tally.player], 22),
                f"T{tally.team}" if tally.team else "",
                f"{tally.points:g}",
                [(DIM, f"out in round {tally.out}" if tally.out else "")],
            ]
            for tally in lobby.table
        ]
        match = grid(["the match", "team", ">points", ""], rows)
        right, height = measure(match[0]), max(len(places), len(match))
        if measure(places[0]) + right > width:
            return [*places, [], *match]
        return beside(block(places, width - right, height), block(match, right, height))

    def _teams(self) -> list[Row]:
        teams = sorted(self.room.lobby.teams, key=lambda team: -team.points)
        scores = [(hue(t.team), f"   team {t.team}: {round(t.points, 2):g}") for t in teams]
        return [[], [(TITLE, " Teams"), (DIM, ", by mean points"), *scores]] if teams[1:] else []

    def _notes(self, results: p.Results, width: int) -> list[Row]:
        notes = ["The deal, its solution and the replay stay closed until the day is over"]
        if opened := results.opened:
            notes = [f"Par {counted(len(opened.solution), 'move')}"] if opened.solution else []
            notes += [f"Record {results.id}", f"Seed {opened.seed}"]
        return indent(wrap(" · ".join(notes), width - 2, DIM), 1)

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


def _rating(rating: p.Rating | None) -> Row:
    if not rating:
        return []
    change = rating.after - rating.before
    return [("", f"{rating.after} "), (GOOD if change >= 0 else BAD, f"{change:+}")]
