"""How a race stands: the strip beside a table, and the chart of progress over time."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from solrace.protocol import Chat, Lobby
from solrace.scoring import COMPLETE, Player, Standing
from solrace_client.session import RaceView
from solrace_client.tui.lines import (
    BAD,
    DIM,
    GOOD,
    OWN,
    Line,
    block,
    button,
    cells,
    clip,
    fit,
    hue,
    spread,
    wrap,
)
from solrace_client.tui.words import clock, counted, result

_MOST_GHOSTS = 100
_MOST_CURVES = 8


class Entrant(NamedTuple):
    standing: Standing
    board: int
    """Ghosts are numbered on from the last board."""
    ghost: bool = False

    def name(self, width: int) -> Line:
        return label(self.standing.players, width, self.ghost)


def entrants(race: RaceView) -> list[Entrant]:
    """Racers and ghosts, the leader first."""
    boards = len(race.standings)
    ghosts = [Entrant(each, n, True) for n, each in enumerate(race.ghosts()[:_MOST_GHOSTS], boards)]
    everyone = [Entrant(each, n) for n, each in enumerate(race.standings)] + ghosts
    # A ghost has no place in this race, so among ghosts places cannot decide.
    return sorted(everyone, key=lambda each: race.rank_key(each.standing)[bool(ghosts) :])


def label(players: Sequence[Player], width: int, ghost: bool = False) -> Line:
    """Names, cut to fit, but never so as to lose the mark of a bot or a ghost."""
    bots = sum(player.bot for player in players)
    mark = " (ghost)" if ghost else " (bot)" if bots == len(players) else " (+bot)" * bool(bots)
    names = " + ".join(player.name for player in players)
    return [("", clip(names, width - len(mark))), (DIM, mark)]


def strip_width(width: int) -> int:
    return 18 if width < 110 else 24 if width < 150 else 32


def strip(
    race: RaceView,
    lobby: Lobby | None,
    marked: int | None,
    size: tuple[int, int],
    chat: Sequence[Chat] = (),
) -> list[Line]:
    """The standings with one board marked, and under them who watches and the latest chat."""
    width, height = size
    ranked = list(enumerate(entrants(race), 1))
    below: list[Line] = []
    if lobby and lobby.watching:
        below = wrap(watchers(lobby), width - 1, DIM)[:2]
    room = height - len(below) - 3 * bool(chat)
    rows = 3 if 3 * len(ranked) < room else 2 if 2 * len(ranked) <= room else 1
    shown = ranked[:room]
    shown[-1:] = [each for each in ranked[room:] if each[1].board == marked] or shown[-1:]
    lines: list[Line] = [[]] * (rows == 3)
    for place, entrant in shown:
        entry = _entry(race, lobby, place, entrant, width, rows == 1)
        style = OWN * (entrant.board == marked)
        lines += [button(f"#{entrant.board}", fit(line, width, style)) for line in entry]
        lines += [[]] * (rows == 3)
    below += chat_lines(chat, width - 1, height - len(lines) - len(below))
    lines += [[]] * (height - len(lines) - len(below))
    return block(lines + [[("", " "), *line] for line in below], width, height)


def _entry(
    race: RaceView, lobby: Lobby | None, place: int, entrant: Entrant, width: int, brief: bool
) -> list[Line]:
    standing, colour = entrant.standing, hue(entrant.board)
    score, playing = race.info.score, standing.outcome == "playing"
    number = f"{standing.place if standing.place and not race.info.ghosts else place:>2} "
    figure = f"{standing.points if score == 'points' else standing.progress:>3}"
    line = _connection(lobby, entrant)
    if brief:
        style = BAD if line and line[0][0] == BAD else "" if playing else DIM
        end = (GOOD, " ✓") if standing.outcome in COMPLETE else (style, figure)
        return [spread([(colour, number), *entrant.name(width - 3 - cells(end[1]))], [end], width)]
    roomy = width >= 24
    tag = f"T{standing.team} " if standing.team and len(standing.players) == 1 else ""
    top = [(colour, number), (DIM, tag), *entrant.name(width - 3 - len(tag))]
    if playing:
        moves = f" {counted(standing.moves, 'move'):>9}" * (width >= 32 and not entrant.ghost)
        length = width - 11 - roomy - 10 * (width >= 32)
        state = [
            *bar(standing.progress, race.info.goal, length, colour),
            ("", figure),
            (DIM, moves),
        ]
    else:
        state = [(GOOD if standing.outcome in COMPLETE else DIM, result(standing, score))]
        line = line if roomy or cells(state[0][1]) < 10 else []
    return [top, spread([("", "   "), *state], [*line, ("", " " * roomy)], width)]


def _connection(lobby: Lobby | None, entrant: Entrant) -> Line:
    names = {player.name for player in entrant.standing.players}
    racers = [racer for racer in lobby.racers if racer.name in names] if lobby else []
    if entrant.ghost or not racers:
        return []
    return connection(all(r.connected for r in racers), max(racer.ping for racer in racers))


def connection(connected: bool, ping: int) -> Line:
    if not connected:
        return [(BAD, "away")]
    return [(DIM, f"{ping}ms" if ping < 1000 else f"{ping / 1000:.1f}s")]


def bar(done: int, goal: int, length: int, style: str) -> Line:
    full = min(length, -(-done * length // max(1, goal)))
    return [(style, "━" * full), ("class:track", "─" * (length - full))]


def watchers(lobby: Lobby) -> str:
    names = [name for name in lobby.watchers if name]
    others = lobby.watching - len(names)
    if not names:
        return f"{others} watching"
    return f"Watching: {', '.join(names)}" + f" and {others} more" * (others > 0)


def chat_lines(chat: Sequence[Chat], width: int, height: int) -> list[Line]:
    """The latest chat that fits."""
    lines: list[Line] = []
    for said in reversed(chat):
        if len(lines) >= height:
            break
        marks = [" (bot)"] * said.bot + [" (watching)"] * said.watcher + [" (team)"] * said.team
        who = f"{said.name}{''.join(marks)}:"
        # Later rows are indented, so that no text can pass for a line from somebody else.
        first, *rest = (row[0][1] for row in wrap(f"{who} {said.text}", width - 1))
        opening = [(GOOD if said.team else DIM, first[: len(who)]), ("", first[len(who) :])]
        lines[:0] = [opening, *([("", f" {row}")] for row in rest)]
    return lines[-height:] if height > 0 else []


def chart(race: RaceView, marked: int | None, width: int, height: int) -> list[Line]:
    """Each racer's best progress against time, in the colours of the strip."""
    ranked = entrants(race)
    furthest = max(progress for each in ranked for _, progress in [(0, 0), *each.standing.curve])
    goal = min(race.info.goal, furthest // 10 * 10 + 10)
    span = max(1000, race.ms, *(each.standing.ms for each in ranked))
    across, rows = width - 6, height - 2
    plot = [[("", " ")] * across for _ in range(rows)]
    drawn = ranked[:_MOST_CURVES] + [e for e in ranked[_MOST_CURVES:] if e.board == marked]
    drawn.sort(key=lambda each: each.board != marked)
    for entrant in reversed(drawn):
        standing, colour = entrant.standing, hue(entrant.board)
        end = race.ms if standing.outcome == "playing" else standing.ms
        last, level, curve = min(across - 1, end * across // span), 0, standing.curve or [(0, 0)]
        for x in range(last + 1):
            progress = curve[max(0, bisect_right(curve, ((x + 1) * span // across, goal)) - 1)][1]
            before, level = level, max(level, min(progress, goal) * (rows - 1) // goal)
            for y in range(before, level + 1):
                stroke = "─" if before == level else {before: "╯", level: "╭"}.get(y, "│")
                plot[y][x] = colour, stroke
        plot[level][last] = (
            f"{colour} bold",
            standing.players[0].name[0] if _narrow(standing) else "●",
        )
    axis = {0: "0", rows - 1: str(goal)}
    lines = [[(DIM, f"{axis.get(y, ''):>4}│"), *plot[y]] for y in reversed(range(rows))]
    times = spread([(DIM, "     0:00")], [(DIM, clock(span))], width - 1)
    return block([*lines, [(DIM, "    ╰" + "─" * across)], times], width, height)


def _narrow(standing: Standing) -> bool:
    return cells(standing.players[0].name[0]) == 1
