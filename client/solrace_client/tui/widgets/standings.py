"""How a race stands: the sidebar beside a table, and the parts that other screens share."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from solrace.analysis import split
from solrace.protocol import Chat, Lobby
from solrace.scoring import COMPLETE, Player, Standing
from solrace.words import counted, listed, result
from solrace_client.session import RaceView
from solrace_client.session.race import live_merit
from solrace_client.text.rows import (
    BAD,
    DIM,
    GOOD,
    KEY,
    OWN,
    Row,
    block,
    button,
    cells,
    clip,
    fit,
    hue,
    measure,
    spread,
    wrap,
)

IMPOSSIBLE = "This deal is proven impossible to solve"
_NOTE_ROWS = 3


class Entrant(NamedTuple):
    standing: Standing
    board: int
    """Ghosts are numbered on from the last board."""
    ghost: bool = False
    place: int = 0

    @property
    def label(self) -> str:
        if not self.ghost:
            return self.standing.label
        return f"{' + '.join(player.name for player in self.standing.players)} (ghost)"

    def name(self, width: int) -> Row:
        """Players whose names do not fit go by their team."""
        players, team = self.standing.players, self.standing.team
        if team and players[1:] and measure(label(players, 2 * width)) > width:
            return label(players, width, name=f"Team {team}")
        return label(players, width, self.ghost)


def entrants(race: RaceView) -> list[Entrant]:
    """Racers and ghosts, the leader first."""
    boards = len(race.standings)
    ghosts = [Entrant(each, n, True) for n, each in enumerate(race.ghosts(), boards)]
    everyone = [Entrant(each, n) for n, each in enumerate(race.standings)] + ghosts
    # A ghost has no place in this race, so among ghosts the server's places cannot decide.
    keys: list[tuple[int, ...]] = [race.merit(n) for n in range(boards)]
    keys += [live_merit(each.standing, race.info.score) for each in ghosts]
    if race.results and not ghosts:
        keys = [(each.place,) for each in race.standings]
    ranking = sorted(keys)
    placed = [
        each._replace(place=1 + bisect_left(ranking, key))
        for each, key in zip(everyone, keys, strict=True)
    ]
    return sorted(placed, key=lambda each: each.place)


def label(players: Sequence[Player], width: int, ghost: bool = False, name: str = "") -> Row:
    """Names, cut to fit, but never so as to lose the mark of a bot or a ghost."""
    bots = sum(player.bot for player in players)
    mark = ""
    if ghost:
        mark = " (ghost)"
    elif bots:
        mark = " (bot)" if bots == len(players) else " (+bot)"
    names = name or " + ".join(player.name for player in players)
    return [("", clip(names, width - len(mark))), (DIM, mark)]


def sidebar_width(width: int) -> int:
    return 18 if width < 110 else 24 if width < 150 else 32


def sidebar(
    race: RaceView,
    lobby: Lobby | None,
    marked: int | None,
    size: tuple[int, int],
    chat: Sequence[Chat] = (),
) -> list[Row]:
    """The standings with one board marked, and under them who watches and the latest chat."""
    width, height = size
    ranked = entrants(race)
    below = wrap(IMPOSSIBLE, width - 1, BAD) if lobby and lobby.impossible else []
    if lobby:
        below += audience(lobby, width - 1)
    space = height - len(below) - (3 if chat else 0)
    rows_each = 3 if 3 * len(ranked) < space else 2 if 2 * len(ranked) <= space else 1
    gap: list[Row] = [[]] if rows_each == 3 else []
    shown = ranked[:space]
    shown[-1:] = [each for each in ranked[space:] if each.board == marked] or shown[-1:]
    rows = [*gap]
    for entrant in shown:
        entry = _entry(race, lobby, entrant, width, rows_each == 1)
        style = OWN if entrant.board == marked else ""
        rows += [button(f"#{entrant.board}", fit(row, width, style)) for row in entry]
        rows += gap
    below += chat_rows(chat, width - 1, height - len(rows) - len(below))
    rows += [[]] * (height - len(rows) - len(below))
    return block(rows + [[("", " "), *row] for row in below], width, height)


def live_split(race: RaceView, board: int) -> Row:
    """How we stand against the first ghost: our own best run, par, or the leader of the table."""
    if not race.info.ghosts or race.info.score == "moves":
        return []
    behind = split(race.standings[board].curve, race.info.ghosts[0].curve, race.ms)
    if behind is None:
        return []
    style, side = (BAD, "behind") if behind > 0 else (GOOD, "ahead")
    return [(style, f"{abs(behind) / 1000:.1f} s {side}"), ("", " · ")]


def standings_row(race: RaceView, marked: int, width: int) -> Row:
    """The standings on one row."""
    row: Row = []
    for entrant in entrants(race):
        standing = entrant.standing
        playing = standing.outcome == "playing"
        state = str(_figure(race, standing)) if playing else result(standing, race.info.score)
        entry = [(hue(entrant.board), f" {entrant.place} "), *entrant.name(16), (DIM, f" {state} ")]
        style = OWN if entrant.board == marked else ""
        row += button(f"#{entrant.board}", fit(entry, measure(entry), style))
    return fit(row, width)


def _figure(race: RaceView, standing: Standing) -> int:
    return standing.points if race.info.score == "points" else standing.progress


def _entry(
    race: RaceView, lobby: Lobby | None, entrant: Entrant, width: int, brief: bool
) -> list[Row]:
    standing, colour = entrant.standing, hue(entrant.board)
    score, playing = race.info.score, standing.outcome == "playing"
    number = f"{entrant.place:>2} "
    figure = f"{_figure(race, standing):>3}"
    ping = _connection(lobby, entrant)
    roomy, away = width >= 24, ping == connection(False, 0)
    moves: Row = []
    if score == "moves" and not entrant.ghost:  # In other races, racers are not sent them.
        moves = [
            ("", f" {counted(standing.moves, 'move'):>9}" if roomy else f"{standing.moves:>4} mv")
        ]
    if brief:
        end: Row = [("", figure), *(moves or (spread([], ping, 6) if roomy else []))]
        if not playing:
            end = [(GOOD, " ✓")] if standing.outcome in COMPLETE else [(DIM, " out")]
        elif away:
            end = [("", " "), *ping]
        return [spread([(colour, number), *entrant.name(width - 3 - measure(end))], end, width)]
    tag = f"T{standing.team} " if standing.team and len(standing.players) == 1 else ""
    top = [(colour, number), (DIM, tag), *entrant.name(width - 3 - len(tag))]
    if playing:
        length = width - (13 if roomy else 12)
        if moves and width < 32:  # The count takes the ping's place.
            length, ping = width - (17 if roomy else 13), ping if away else moves
        elif moves:
            length, ping = width - 23, [*moves, *spread([], ping, 6)]
        state = [*bar(standing.progress, race.info.goal, length, colour), ("", figure)]
    else:
        state = [(GOOD if standing.outcome in COMPLETE else DIM, result(standing, score))]
        ping = ping if roomy or cells(state[0][1]) < 10 else []
    return [top, spread([("", "   "), *state], [*ping, ("", " " if roomy else "")], width)]


def _connection(lobby: Lobby | None, entrant: Entrant) -> Row:
    names = {player.name for player in entrant.standing.players}
    racers = [racer for racer in lobby.racers if racer.name in names] if lobby else []
    if entrant.ghost or not racers:
        return []
    return connection(all(r.connected for r in racers), max(racer.ping for racer in racers))


def connection(connected: bool, ping: int) -> Row:
    if not connected:
        return [(BAD, "away")]
    if not ping:  # A built-in bot has no connection to measure.
        return []
    return [(DIM, f"{ping}ms" if ping < 1000 else f"{ping / 1000:.1f}s")]


def bar(done: int, goal: int, length: int, style: str) -> Row:
    full = min(length, -(-done * length // max(1, goal)))
    return [(style, "━" * full), ("class:track", "─" * (length - full))]


def audience(lobby: Lobby, width: int) -> list[Row]:
    """Who is watching, and who of them is shown the boards. Long names give way to a count."""

    def note(style: str, named: str, short: str) -> list[Row]:
        rows = wrap(named, width, style)
        return rows if len(rows) <= _NOTE_ROWS else wrap(short, width, style)

    rows = note(DIM, _watchers(lobby), f"{lobby.watching} watching") if lobby.watching else []
    if lobby.viewing:
        names, count = [name for name in lobby.viewers if name], counted(lobby.viewing, "watcher")
        who = listed(names) if len(names) == lobby.viewing <= 2 else count
        cost = ": no records" if lobby.costs_records else ""
        rows += note(KEY, f"Boards shown to {who}{cost}", f"Boards shown to {count}{cost}")
    return rows


def _watchers(lobby: Lobby) -> str:
    names = [name for name in lobby.watchers if name]
    others = lobby.watching - len(names)
    if not names:
        return f"{others} watching"
    count = f" ({lobby.watching})" if lobby.watching > 2 else ""
    if others > 0:
        names.append("…")
    return f"Watching{count}: {', '.join(names)}"


def chat_rows(chat: Sequence[Chat], width: int, height: int) -> list[Row]:
    """The latest chat that fits."""
    rows: list[Row] = []
    for said in reversed(chat):
        if len(rows) >= height:
            break
        marks = {"(bot)": said.bot, "(watching)": said.watcher, "(team)": said.team}
        who = " ".join([said.name, *(mark for mark, applies in marks.items() if applies)]) + ":"
        # Later rows are indented, so that no text can pass for a message from somebody else.
        first, *rest = (row[0][1] for row in wrap(f"{who} {said.text}", width - 1))
        opening = [(GOOD if said.team else DIM, first[: len(who)]), ("", first[len(who) :])]
        rows[:0] = [opening, *([("", f" {row}")] for row in rest)]
    return rows[-height:] if height > 0 else []
