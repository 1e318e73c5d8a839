"""Shows one screen at a time. A screen opens another by awaiting it, so flows read top down."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from solrace.errors import BadInput
from solrace_client.text.rows import (
    BAD,
    BAR,
    BOLD,
    DIM,
    GOOD,
    Row,
    button_at,
    hints,
    middle,
    spread,
    wrap,
)
from solrace_client.tui.environment import Environment
from solrace_client.tui.keyboard import Mouse
from solrace_client.tui.plan import Plan
from solrace_client.tui.terminal import Terminal

SMALLEST = 80, 24

_T = TypeVar("_T")
_NOTICE_SECONDS = 8
_SIZE_POLL = 0.2  # Works the same on Windows and over SSH, where there is no SIGWINCH.


class Quit(Exception):
    """The player pressed Ctrl-C."""


class Abandoned(Exception):
    """The player would rather not wait."""


class Screen:
    """A heading, a body and a footer, and what keys do to them."""

    done = False
    takes_mouse = True

    @property
    def typing(self) -> bool:
        """Whether keys are text, and so keep their case."""
        return False

    def heading(self) -> tuple[str, Row]:
        """The top row: a title, and something for its right-hand end."""
        return "Solrace", []

    def body(self, width: int, height: int) -> list[Row]:
        return []

    def keys(self) -> list[tuple[str, str]]:
        """The keys to name in the footer, and what they do."""
        return [("escape", "back")]

    def footer(self, width: int) -> list[Row]:
        return hints(self.keys(), width)

    def changes_in(self) -> float | None:
        """Seconds until it would look different with no key or message to cause that."""
        return None

    async def key(self, key: str) -> None:
        self.done = key in ("escape", "q")

    def mouse(self, mouse: Mouse) -> None:
        """A click that is not on a button; `y` counts from the top of the body."""


class App:
    def __init__(self, environment: Environment) -> None:
        self.environment, self.looks = environment, environment.looks
        self.name, self.server = environment.name, environment.server
        self.invitations: dict[str, Plan] = {}
        """The plans that came with one, by the URL of the server that it is for."""
        self._woken = asyncio.Event()
        self.wake = self._woken.set
        """Call it when something on the screen may have changed."""
        self.terminal = Terminal(self.looks, self.wake)
        self._conditions: list[Callable[[], bool]] = []
        self._notice = ("", "")
        self._notice_ends = 0.0
        self._announced = ""

    def tell(self, text: str, good: bool = False) -> None:
        """Show a sentence over the footer, until the next key or for a few seconds."""
        self._notice = GOOD if good else BAD, text
        self._notice_ends = time.monotonic() + _NOTICE_SECONDS if text else 0
        self.wake()

    def announce(self, text: str) -> None:
        """Show the operator's words once, though each new connection brings them again."""
        if text and text != self._announced:
            self._announced = text
            self.tell(f"The operator says: {text}", good=True)

    @contextmanager
    def only_while(self, condition: Callable[[], bool]) -> Iterator[None]:
        """Screens shown in here close by themselves once the condition fails."""
        self._conditions.append(condition)
        try:
            yield
        finally:
            self._conditions.pop()

    async def show(self, screen: Screen) -> None:
        """Run a screen until it is done. Raises `Quit`, or EOFError if the terminal has gone."""
        terminal = self.terminal
        while not screen.done and all(condition() for condition in self._conditions):
            if terminal.events:
                await self._handle(screen, terminal.events.popleft())
            elif terminal.closed:
                raise EOFError
            else:
                self._woken.clear()
                self._paint(screen)
                await self._sleep(screen.changes_in())

    async def wait(self, doing: str, work: Awaitable[_T], quiet: float = 0.1) -> _T:
        """Await something slow, saying so. Raises `Abandoned` if the player presses Esc.

        For the first `quiet` seconds the screen stays as it is, and keys wait for the next one.
        """
        task = asyncio.ensure_future(work)
        task.add_done_callback(lambda _: self.wake())
        try:
            await asyncio.wait([task], timeout=quiet)
            with self.only_while(lambda: not task.done()):
                await self.show(_Busy(doing))
            if not task.done():
                raise Abandoned
            return task.result()
        finally:
            if task.cancel():
                await asyncio.wait([task])

    async def _handle(self, screen: Screen, event: str | Mouse) -> None:
        if isinstance(event, Mouse):
            shown = self.terminal.shown
            key = button_at(shown[event.y], event.x) if 0 <= event.y < len(shown) else ""
            if not (key and event.action == "down"):
                screen.mouse(event._replace(y=event.y - 1))
                return
            event = key
        self._notice_ends = 0
        if event == "c-c":
            raise Quit
        if event == "c-l":
            self.terminal.repaint()
            return
        try:
            await screen.key(event if screen.typing else event.lower())
        except Abandoned:
            pass
        except (BadInput, OSError) as error:
            self.tell(f"{str(error).rstrip('.')}.")

    async def _sleep(self, seconds: float | None) -> None:
        await asyncio.sleep(0)  # However busy the screen is, others get their turn.
        now = time.monotonic()
        end = now + (3600 if seconds is None else seconds)
        if self._notice_ends > now:
            end = min(end, self._notice_ends)
        while not self._woken.is_set() and now < end and not self.terminal.resized:
            with suppress(TimeoutError):
                async with asyncio.timeout(min(end - now, _SIZE_POLL)):
                    await self._woken.wait()
            now = time.monotonic()

    def _paint(self, screen: Screen) -> None:
        width, height = size = self.terminal.size
        footer = screen.footer(width)
        space = max(0, height - 1 - len(footer))
        if complaint := too_small(width, height):
            body = middle(wrap(f"{complaint}.", max(1, width)), width, space)
        else:
            body = screen.body(width, space)
        title, status = screen.heading()
        top = spread([(BOLD, f" {title}")], [("", " "), *status, ("", " ")], width, BAR)
        rows = [top, *body[:space], *[[]] * (space - len(body)), *footer]
        if self._notice_ends > time.monotonic():
            style, text = self._notice
            notice = wrap(text, max(1, width - 2))[:3]
            rows[-len(notice) :] = [[(style, f" {row[0][1]}")] for row in notice]
        self.terminal.use_mouse(screen.takes_mouse)
        self.terminal.paint(rows[:height], size)


def too_small(width: int, height: int) -> str:
    if width >= SMALLEST[0] and height >= SMALLEST[1]:
        return ""
    return "This terminal is {}×{}; make it at least {}×{}".format(width, height, *SMALLEST)


class _Busy(Screen):
    def __init__(self, doing: str) -> None:
        self._doing = doing

    def body(self, width: int, height: int) -> list[Row]:
        return middle([[(DIM, f"{self._doing}…")]], width, height)

    def keys(self) -> list[tuple[str, str]]:
        return [("escape", "cancel")]
