"""The races that have been run, and a way into their replays."""

from solrace import protocol as p
from solrace.words import game_title
from solrace_client.session import Session
from solrace_client.text.rows import clip, grid
from solrace_client.tui.app import App
from solrace_client.tui.screens.dialogs import Chooser
from solrace_client.tui.screens.replay import show_replay


class _History(Chooser):
    def __init__(self, app: App, session: Session, races: list[p.Past]) -> None:
        rows = (
            [
                race.started[:16].replace("T", " "),
                clip(game_title(race.game), 24),
                str(race.racers),
                clip(", ".join(race.winners), 22),
            ]
            for race in races
        )
        table = grid(["started (UTC)", "game", ">racers", "first"], rows)
        super().__init__("History", table, "replay", "You have finished no race here yet.")
        self._app, self._session, self._races = app, session, races

    async def key(self, key: str) -> None:
        await super().key(key)
        if (n := self.chosen) is not None:
            self.chosen, self.done = None, False
            await show_replay(self._app, self._session, self._races[n].id)


async def show_history(app: App, session: Session) -> None:
    history = await app.wait("Fetching", session.ask(p.GetHistory(100), p.History))
    await app.show(_History(app, session, history.races))
