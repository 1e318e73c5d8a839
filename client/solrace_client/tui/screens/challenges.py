"""A challenge's link, its table, and the list of those that the player has sent."""

from collections.abc import Sequence

from solrace import protocol as p
from solrace.scoring import COMPLETE, Standing
from solrace.words import counted, listed
from solrace_client.session import Session
from solrace_client.target import Target
from solrace_client.text.rows import BOLD, DIM, KEY, Row, clip, grid, indent, middle, wrap
from solrace_client.text.times import finish_clock
from solrace_client.tui.app import App, Screen
from solrace_client.tui.screens.dialogs import Chooser, choose
from solrace_client.tui.screens.qr import QR_KEY, QrScreen
from solrace_client.tui.screens.replay import show_replay
from solrace_client.tui.widgets.results import SELF_TIMED, outcome

NONE_SENT = "You have sent no challenge here. Press c on a race's results, or in History."


class ChallengeLink(Screen):
    takes_mouse = False  # So that the link can be selected.

    def __init__(self, app: App, session: Session, target: Target) -> None:
        self._app, self._target = app, target
        self._ssh = session.ssh_command or app.environment.ssh_command

    def heading(self) -> tuple[str, Row]:
        return "Challenge", []

    def body(self, width: int, height: int) -> list[Row]:
        ways = [self._target.link, f"solrace join {self._target}"]
        if self._ssh:
            ways.append(f"{self._ssh} join {self._target.code}")
        about = "Whoever opens it gets one try at your deal, beside your ghost, on any day."
        rows: list[Row] = [[(BOLD, "Send this to a friend")], []]
        rows += [row for way in ways for row in wrap(way, width, KEY)]
        return middle([*rows, [], *wrap(about, width - 4, DIM)], width, height)

    def keys(self) -> list[tuple[str, str]]:
        return [("c", "copy the link"), (QR_KEY, "QR code"), *super().keys()]

    async def key(self, key: str) -> None:
        if key == "c":
            self._app.terminal.copy(self._target.link)
            self._app.tell("Copied, if your terminal allows it. Or select it.", good=True)
        elif key == QR_KEY:
            await self._app.show(QrScreen(self._app, self._target.link))
        await super().key(key)


class _ChallengeTable(Chooser):
    def __init__(self, app: App, session: Session, table: p.ChallengeTable, url: str) -> None:
        self._app, self._session, self._table = app, session, table
        self._target = Target(url, table.code)
        heads = [">", "racer", "", ">time", ">moves", ">points", ">cards"]
        title = f"{table.sender}'s challenge · {table.title}"
        clock = finish_clock(table.standings)
        rows = (_row(each, clock(each.ms)) for each in table.standings)
        super().__init__(title, grid(heads, rows), "replay", "No runs yet.")

    def keys(self) -> list[tuple[str, str]]:
        return [("c", "its link"), *super().keys()]

    def footer(self, width: int) -> list[Row]:
        marked = any(each.self_timed for each in self._table.standings)
        note = indent(wrap(SELF_TIMED, width - 2, DIM), 1) if marked else []
        return [*note, *super().footer(width)]

    async def key(self, key: str) -> None:
        if key == "c":
            await self._app.show(ChallengeLink(self._app, self._session, self._target))
        await super().key(key)
        if self.chosen is None:
            return
        self.chosen, self.done = None, False
        if id := self._table.records[self.at]:
            await show_replay(self._app, self._session, id)
        else:
            self._app.tell("That run was played offline, so this server has no replay of it.")


def _row(each: Standing, time: str) -> list[str | Row]:
    return [
        str(each.place or ""),
        each.label,
        outcome(each),
        time,
        str(each.moves),
        str(each.points or ""),
        "" if each.outcome in COMPLETE else str(each.progress),
    ]


async def show_challenge(app: App, session: Session, code: str, public_url: str) -> None:
    table = await app.wait("Fetching", session.ask(p.GetChallenge(code), p.ChallengeTable))
    await app.show(_ChallengeTable(app, session, table, public_url))


async def show_sent(app: App, session: Session, public_url: str) -> None:
    while True:
        sent = (await app.wait("Fetching", session.ask(p.GetChallenges(), p.Challenges))).challenges
        rows: list[list[str | Row]] = [
            [each.code, clip(each.title, 20), str(each.answers), [(KEY, news([each]))]]
            for each in sent
        ]
        table = grid(["code", "game", ">answers", "new"], rows)
        if (n := await choose(app, "Your challenges", table, "open", NONE_SENT)) is None:
            return
        await show_challenge(app, session, sent[n].code, public_url)


def news(sent: Sequence[p.SentChallenge]) -> str:
    """Who has answered since the sender last looked."""
    names = [*dict.fromkeys(name for each in sent for name in each.new)]
    return f"{listed(names)} answered" if names else ""


def invitation(table: p.ChallengeTable) -> str:
    ghosts = counted(table.attempts, "ghost")
    return (
        f"{table.sender} challenges you to a deal of {table.title}, with {ghosts} to race. "
        "You get one try, and leaving uses it up. Start now?"
    )
