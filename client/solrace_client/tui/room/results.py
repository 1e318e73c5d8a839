"""The results of a race, and of the match so far."""

from collections.abc import Sequence
from dataclasses import replace

from solrace import protocol as p
from solrace.analysis import game_in_words, longest_pauses, race_in_words
from solrace.record import TimedMove
from solrace.verdict import RaceVerdict
from solrace.words import game_title, listed, ordinal
from solrace_client.session.requests import fetch_record
from solrace_client.text.rows import (
    BAD,
    BOLD,
    Row,
    beside,
    block,
    centre,
    hints,
    indent,
    measure,
    wrap,
)
from solrace_client.tui.plan import StartPractice
from solrace_client.tui.room.between_races import PAGE_WIDTH, BetweenRaces
from solrace_client.tui.room.hosting import round_in_words
from solrace_client.tui.room.race import Running
from solrace_client.tui.room.state import Room, RoomScreen
from solrace_client.tui.screens.challenges import show_challenge
from solrace_client.tui.screens.replay import show_replay
from solrace_client.tui.screens.review import Review
from solrace_client.tui.screens.tables import show_tables
from solrace_client.tui.widgets.chart import chart
from solrace_client.tui.widgets.results import (
    headline,
    match_table,
    new_best,
    notes,
    places,
    team_scores,
)
from solrace_client.tui.widgets.standings import IMPOSSIBLE, entrants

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
        elif self.room.lobby.on_hold:
            verdict.append([("", self.room.hold_in_words)])
        elif self.room.lobby.starting:
            verdict.append([("", "Starting when the deal is ready…")])
        banner = self.banner([centre(row, width) for row in verdict], width, height)
        height -= len(banner)
        rows: list[Row] = [[]]
        if self.race.warning:
            rows += [*indent(wrap(self.race.warning, wide - 2, BAD), 1), []]
        rows += [
            *self._tables(wide),
            *self._teams(results),
            [],
            *self._figures(wide),
            *notes(self.race, wide),
        ]
        spare = min(16, height - len(rows) - 1 - min(3, len(self.session.chat)))
        # In a game of points, progress only counts the cards that have been placed.
        if spare >= 6 and "points" not in self.race.rules.scores:
            hand = self.session.hand
            rows += [[], *chart(self.race, hand.board if hand else None, wide, spare)]
        return banner + self.page(rows, width, height)

    def _verdicts(self, results: p.Results) -> list[tuple[str, str]]:
        """The server's headlines, and what they mean for us."""
        lobby, race = self.room.lobby, headline(results.verdict)
        if results.id in lobby.voided and not lobby.verdict:
            which = round_in_words(lobby, lobby.round)
            return [(BOLD, f"The host has voided {which}, so it is played again")]
        if not lobby.settings.is_match:
            texts = [(BOLD, race), ("", self._own_result(results.verdict) or self._own_place())]
        elif lobby.verdict:
            own = self._own_result(lobby.verdict) or self._team_place(lobby.teams)
            texts = [(BOLD, lobby.verdict.headline), ("", own), ("", f"Last round: {race}")]
        else:
            texts = [(BOLD, race), ("", self.room.sitting_out or self._own_place())]
        texts.append(("", self._knockout_tie()))
        if owed := [
            str(n) for n in range(1, max(lobby.counted, default=0)) if n not in lobby.counted
        ]:
            texts.append(("", f"Void, and to be played again: round {listed(owed)}"))
        if lobby.impossible and not lobby.starting:  # Then it speaks of the next deal.
            texts.append((BOLD, IMPOSSIBLE))
        bests = (each for each in results.improvements if each.name == self.session.name)
        texts += [(BOLD, new_best(each, game_title(self.race.rules))) for each in bests]
        return [(style, text) for style, text in texts if text]

    @property
    def _own_moves(self) -> list[TimedMove]:
        """Empty unless this client made them all."""
        hand, moves = self.session.hand, [*self.session.timed_moves.values()]
        return moves if hand and len(moves) == self.race.standings[hand.board].moves else []

    def _figures(self, width: int) -> list[Row]:
        ranked = entrants(self.race)
        parts = (
            game_in_words(self._own_moves),
            race_in_words([each.standing for each in ranked], ranked[0].label),
        )
        texts = (" · ".join(part) for part in parts if part)
        return indent([row for text in texts for row in wrap(text, width - 2)], 1)

    def _own_result(self, verdict: RaceVerdict | None) -> str:
        me = self.room.me
        if not (verdict and me and me.label in verdict.labels):
            return ""
        if len(self.race.standings) == 1 and not self.room.lobby.settings.is_match:
            return ""  # There was nobody to beat.
        return {"tie": "★ You share first place", "team": "★ Your team wins!"}.get(
            verdict.winner, "★ You win!"
        )

    def _knockout_tie(self) -> str:
        lobby, standings = self.room.lobby, self.race.standings
        if not lobby.settings.knockout or any(each.out == lobby.round for each in lobby.table):
            return ""
        worst = max(each.place for each in standings)
        last = [each.label for each in standings if each.place == worst]
        return f"Nobody drops out, because {listed(last)} tie for last" if last[1:] else ""

    def _team_place(self, teams: Sequence[p.TeamScore]) -> str:
        """Nothing for a team that no other beat: the headline covers that."""
        me = self.room.me
        own = next((each.points for each in teams if me and each.team == me.team), None)
        ahead = 0 if own is None else sum(each.points > own for each in teams)
        return f"Your team is {ordinal(ahead + 1)} of {len(teams)}" if ahead else ""

    def _own_place(self) -> str:
        race, hand = self.race, self.session.hand
        if not hand:
            return ""
        own = race.standings[hand.board]
        if race.results and race.results.teams:
            return self._team_place(race.results.teams)
        attempt = self.room.lobby.attempt or self.room.lobby.kind
        if attempt == "daily" and own.too_fast:
            return "That was too fast for a person, so it takes no place in today's table"
        if race.info.ghosts:
            ranked = entrants(race)
            place = next(each.place for each in ranked if each.board == hand.board)
            if level := [each.label for each in ranked if each.ghost and each.place == place]:
                return f"You are level with {'several ghosts' if level[1:] else level[0]}"
            ghosts = "today's leading ghosts" if attempt == "daily" else "the ghosts"
            return f"You are {ordinal(place)} against {ghosts}"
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
        room, opened, hand = self.room, self._opened, self.session.hand
        keys = self.racer_keys("next round" if room.mid_match else "rematch")
        first, later = (keys[:1], keys[1:]) if room.me else ([], keys)
        if room.practising:
            first = [("enter", "again"), ("n", "new deal")]
            later = [("g", "no par" if room.practice and room.practice.par else "race par")]
        elif room.lobby.challenge:
            first = [("t", "table and replays")]
        elif room.lobby.kind == "daily":
            first = [("d", "today's table")]
        if opened:
            first.append(("r", "replay"))
            if opened.solution or hand:
                first.append(("v", "review"))
        if room.me and not room.practising:
            first.append(("p", "practise" if opened else "practise another deal"))
        if opened and hand and not self.race.standings[hand.board].players[1:]:
            first.append(("c", "challenge"))
        if opened and longest_pauses([move.ms for move in self._own_moves]):
            later.append(("l", "long pause"))
        if not (room.solo or room.lobby.attempt):
            later.append(("/", "chat"))
        return [*first, ("q", "leave"), *self.season_key(), *later]

    def footer(self, width: int) -> list[Row]:
        """What most players want next has the first row to itself."""
        keys = self.keys()
        end = keys.index(("q", "leave")) + 1
        return hints(keys[:end], width) + (hints(keys[end:], width) if keys[end:] else [])

    async def key(self, key: str) -> None:
        app, room, session, id = self.app, self.room, self.session, self.race.info.id
        offered = key in dict(self.keys())
        if key == PLAY_BACK or (offered and key in ("r", "l")):
            await show_replay(app, session, id, 4 if key == PLAY_BACK else 1, at_pause=key == "l")
        elif offered and key == "v":
            record = await app.wait("Fetching the race", fetch_record(session, id))
            await app.show(Review(app, record, session.hand.board if session.hand else None))
        elif offered and key == "c":
            await room.challenge(id)
        elif offered and key == "d" and room.lobby.kind == "daily":
            await show_tables(app, session, self.race.info.game, "daily")
        elif key == "t" and room.lobby.challenge:
            await show_challenge(app, session, room.lobby.challenge, room.public_url)
        elif offered and (key in ("p", "n", "g") or (key == "enter" and room.practising)):
            plan = room.practice_on(None if key == "n" else self._opened)
            raise StartPractice(replace(plan, par=not plan.par) if key == "g" else plan)
        else:
            await super().key(key)
