"""A finished race or match as tables and notes: for a room, a replay and the history."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from msgspec.structs import replace

from solrace import protocol as p
from solrace.scoring import COMPLETE, Standing
from solrace.verdict import RaceVerdict, void_verdict
from solrace.words import counted, listed, ordinal, outcome_in_words
from solrace_client.session import RaceView
from solrace_client.text.rows import BAD, BOLD, DIM, GOOD, TITLE, Row, grid, hue, indent, wrap
from solrace_client.text.times import exact_clock, finish_clock
from solrace_client.tui.widgets.standings import Entrant, entrants, label

SELF_TIMED = "Self-timed: played offline, so this server did not see the clock"


def headline(verdict: RaceVerdict | None) -> str:
    """An older server sends no verdict."""
    return verdict.headline if verdict else "The race is over"


def past_headline(race: p.Past) -> str:
    return race.verdict.headline if race.verdict else f"Placed first: {', '.join(race.winners)}"


def rounds_of(match: p.MatchResult) -> list[p.Past]:
    """A round that the host voided is stored with its own verdict, but is no win in the match."""
    replayed = void_verdict("the host took it out of the match")
    return [
        replace(race, verdict=replayed, winners=[])
        if race.id in match.voided and not race.void
        else race
        for race in match.rounds
    ]


def places(race: RaceView, own: int | None = None, ready: Collection[str] = ()) -> list[Row]:
    assert race.results
    ratings = {rating.name: rating for rating in race.results.ratings}
    by_points = "points" in race.rules.scores
    time = finish_clock(each.standing for each in entrants(race))

    def row(entrant: Entrant) -> list[str | Row]:
        each, weight = entrant.standing, BOLD if entrant.board == own else ""
        names = set() if entrant.ghost else {player.name for player in each.players}
        return [
            [
                (
                    hue(entrant.board),
                    "" if each.too_fast and race.info.ghosts else str(entrant.place),
                )
            ],
            [(style or weight, text) for style, text in entrant.name(22)],
            f"T{each.team}" if each.team else "",
            outcome(each),
            time(each.ms),
            f"-{each.allowance / 1000:.2f}" if each.allowance else "",
            str(each.moves),
            str(each.points) if by_points else f"{each.progress}/{race.info.goal}",
            _rating(next((ratings[name] for name in names if name in ratings), None)),
            [(GOOD, "ready" if names and all(name in ready for name in names) else "")],
        ]

    figure = ">points" if by_points else ">cards"
    heads = [">", "racer", "team", "", ">time", ">lag", ">moves", figure, "rating", ""]
    return grid(heads, map(row, entrants(race)))


def outcome(standing: Standing) -> Row:
    words = (GOOD if standing.outcome in COMPLETE else DIM, outcome_in_words(standing.outcome))
    marks = {
        (BAD, " too fast"): standing.too_fast,
        (DIM, " helped"): standing.assisted,
        (DIM, " self-timed"): standing.self_timed,
    }
    return [words, *(mark for mark, applies in marks.items() if applies)]


def own_result(race: p.Past) -> str:
    """Such as "2nd, solved"."""
    if not (own := race.own):
        return ""
    words = (
        counted(own.points, "point") if race.score == "points" else outcome_in_words(own.outcome)
    )
    if own.assisted:
        words += ", helped"
    return f"{ordinal(own.place)}, {words}" if race.racers > 1 and race.winners else words


def new_best(best: p.Improvement, game: str) -> str:
    def figure(value: int) -> str:
        if best.score == "time":
            return exact_clock([value, best.before or value], digits=1)(value)
        return counted(value, best.score.removesuffix("s"))

    where = "on this deal" if best.scope == "deal" else f"in {game}"
    if best.before is None:
        return f"★ Your first best {where}: {figure(best.after)}"
    margin = abs(best.after - best.before)
    digits = 3 if margin < 10 else 2
    by = f"{margin / 1000:.{digits}f} s" if best.score == "time" else figure(margin)
    return f"★ New best {where}: {figure(best.after)}, better by {by}"


def _rating(rating: p.Rating | None) -> Row:
    if not rating:
        return []
    change, mark = rating.after - rating.before, "?" if rating.provisional else ""
    return [("", f"{rating.after}{mark} "), (GOOD if change >= 0 else BAD, f"{change:+}")]


def match_table(table: Sequence[p.Tally]) -> list[Row]:
    rows: list[list[str | Row]] = [
        [
            label([tally.player], 22),
            f"T{tally.team}" if tally.team else "",
            f"{tally.points:g}",
            [(DIM, f"out in round {tally.out}" if tally.out else "")],
        ]
        for tally in table
    ]
    return grid(["the match", "team", ">points", ""], rows)


def team_scores(teams: Sequence[p.TeamScore], measure: str) -> list[Row]:
    scores = [(hue(t.team), f"   team {t.team}: {round(t.points, 2):g}") for t in teams]
    return [[], [(TITLE, " Teams"), (DIM, f", {measure}"), *scores]] if teams[1:] else []


def notes(race: RaceView, width: int) -> list[Row]:
    """What the table's marks mean, and what the deal was."""
    assert race.results
    standings, texts = race.standings, []
    if _level_on_progress(standings):
        how = "in fewer moves" if race.info.score == "moves" else "first"
        texts.append(f"Of racers who got equally far, the one who got there {how} is ahead")
    if any(each.allowance for each in standings):
        texts.append("Lag: seconds spent waiting for cards, already taken off the time")
    if any(each.too_fast for each in standings):
        texts.append("Too fast for a person: it counts for no record, rating or daily place")
    if any(each.assisted for each in standings):
        texts.append("Helped: a hint, a redo or a start in mid-game, so it sets no best")
    if any(each.self_timed for each in race.info.ghosts):
        texts.append(SELF_TIMED)
    if watched := [
        who.name for each in standings if each.watched for who in each.players if not who.bot
    ]:
        texts.append(f"Watched live, so no record for {listed(watched)}")
    if any(rating.provisional for rating in race.results.ratings):
        texts.append("A rating with ? is provisional")
    texts.append(_deal(race, race.results))
    return indent([row for text in texts for row in wrap(text, width - 2, DIM)], 1)


def _level_on_progress(standings: Sequence[Standing]) -> bool:
    """Whether two unfinished games look the same in the table, but have different places."""
    ranked = sorted(standings, key=lambda each: each.place)
    return any(
        ahead.progress == behind.progress > 0 and ahead.place < behind.place
        for ahead, behind in pairwise(ranked)
        if ahead.outcome not in COMPLETE and behind.outcome != "left"
    )


def _deal(race: RaceView, results: p.Results) -> str:
    if not (opened := results.opened):
        return "The deal, its solution and the replay stay closed until the day is over"
    parts = [f"Par {counted(len(opened.solution), 'move')}"] if opened.solution else []
    seed = f"Seed {opened.seed}" if opened.seed else "A chosen board"
    return " · ".join([*parts, f"Record {results.id}", race.rules.deal_name(opened.seed) or seed])
