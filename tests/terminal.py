"""Clients under a terminal emulator: real `solrace` processes on a pty, or in this process."""

import asyncio
import fcntl
import os
import pty
import re
import struct
import subprocess
import termios
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import pyte
from prompt_toolkit.application import create_app_session
from prompt_toolkit.data_structures import Size
from prompt_toolkit.input import create_pipe_input

from solrace import Game
from solrace_client import tui
from solrace_client.arguments import parse_command
from solrace_client.ssh.console import screen
from tests.client.table_tools import Player
from tests.client.test_table_games import by_keys
from tests.serving import SOLRACE, secret_of

ENTER, ESC, TAB, BACKSPACE = "\r", "\x1b", "\t", "\x7f"
UP, DOWN, RIGHT, LEFT, END = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1b[F"
CTRL_C, CTRL_G, CTRL_P, CTRL_U = "\x03", "\x07", "\x10", "\x15"
CTRL_K, CTRL_O, CTRL_X = "\x0b", "\x0f", "\x18"
CTRL_N, CTRL_R, CTRL_T, CTRL_Y, CTRL_Z = "\x0e", "\x12", "\x14", "\x19", "\x1a"

PATIENCE = 40


class Terminal:
    """What a player sees and does."""

    symbol_width = 1
    """2 for a terminal that draws suits and box lines wide, as it reports when asked."""

    def __init__(self, size):
        self.screen = pyte.Screen(*size)
        self.output = bytearray()
        self._stream = pyte.ByteStream(self.screen)
        self._fed = 0
        self._changed = asyncio.Event()

    def receive(self, data):
        self.output += data
        if probe := re.search(rb"\x1b\[(\d+);1H([^\x1b]*)\x1b\[6n", data):
            column = 1 + len(probe[2].decode()) * self.symbol_width
            self.press(f"\x1b[{int(probe[1])};{column}R")
        self._changed.set()

    def catch_up(self, end=None):
        """Feed the emulator what has arrived. It is slow, so this waits until somebody looks."""
        data = bytes(self.output[self._fed : end])
        self._stream.feed(data)
        self._fed += len(data)

    @property
    def lines(self):
        self.catch_up()
        columns = range(self.screen.columns)
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return ["".join(row[x].data for x in columns) for row in rows]

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.lines)

    async def until(self, condition, what="a condition"):
        try:
            async with asyncio.timeout(PATIENCE):
                while not (found := condition()):
                    self._changed.clear()
                    await self._changed.wait()
        except TimeoutError:
            raise AssertionError(f"waited in vain for {what}:\n{self.text}") from None
        return found

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts), texts)

    async def finds(self, pattern):
        return await self.until(lambda: re.search(pattern, self.text), pattern)

    async def loses(self, text):
        await self.until(lambda: text not in self.text, f"{text!r} to go")

    async def code(self):
        return (await self.finds(r"solrace join \S+/(\w{8})"))[1]

    async def watch_link(self):
        return (await self.finds(r"To watch +(\S+)"))[1]

    def find(self, text):
        return next((line.index(text), y) for y, line in enumerate(self.lines) if text in line)

    def click(self, text):
        x, y = self.find(text)
        self.press(*(f"\x1b[<0;{x + 1};{y + 1}{end}" for end in "Mm"))

    def press(self, *keys):
        raise NotImplementedError

    @property
    def restored(self):
        """Whether the main screen and the cursor are back, and the mouse is let go."""
        last = self.output.rfind
        modes = [(b"1049l", b"1049h"), (b"25h", b"25l"), (b"1000l", b"1000h"), (b"7h", b"7l")]
        return all(last(b"\x1b[?" + ours) <= last(b"\x1b[?" + theirs) for theirs, ours in modes)


class Process(Terminal):
    """`solrace ARGS` on a pty of its own."""

    def __init__(self, *args, size=(80, 24), **environment):
        super().__init__(size)
        self._master, self._slave = pty.openpty()
        self._set_size(size)
        self._modes = termios.tcgetattr(self._slave)
        environment = os.environ | {"TERM": "xterm-256color", "NO_COLOR": ""} | environment
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self._slave)
        self.process = subprocess.Popen(
            [*SOLRACE, *map(str, args)], env=environment, start_new_session=True, **streams
        )
        os.set_blocking(self._master, False)
        asyncio.get_running_loop().add_reader(self._master, self._read)

    def _read(self):
        with suppress(BlockingIOError):
            while True:
                self.receive(os.read(self._master, 1 << 16))

    def _set_size(self, size):
        fcntl.ioctl(self._slave, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))

    def resize(self, size):
        self.screen.resize(size[1], size[0])
        self._set_size(size)

    def press(self, *keys):
        os.write(self._master, "".join(keys).encode())

    @property
    def restored(self):
        return super().restored and termios.tcgetattr(self._slave) == self._modes

    @property
    def last_words(self):
        """What it printed on the main screen, once it had given the terminal back."""
        after = self.output.rpartition(b"\x1b[?1049l")[2].decode()
        return re.sub(r"\x1b\[[?0-9;]*[a-zA-Z]", "", after).strip()

    async def status(self):
        status = await asyncio.to_thread(self.process.wait, PATIENCE)
        self._read()
        return status

    async def __aenter__(self):
        return self

    async def __aexit__(self, *error):
        self.process.kill()
        await self.status()
        asyncio.get_running_loop().remove_reader(self._master)
        os.close(self._master)
        os.close(self._slave)


class Guest(Terminal):
    """The client in this process, as a gateway runs it."""

    def __init__(self, keyboard, environment, size):
        super().__init__(size)
        self.keyboard, self._size = keyboard, size
        self.task = asyncio.create_task(self._run(environment))
        self.task.add_done_callback(lambda _: self._changed.set())

    async def _run(self, environment):
        output = screen(
            lambda text: self.receive(text.encode()), lambda: Size(*self._size[::-1]), "xterm"
        )
        with create_app_session(self.keyboard, output):
            await tui.run(environment)

    async def until(self, condition, what="a condition"):
        found = await super().until(lambda: condition() or self.task.done(), what)
        if self.task.done():
            self.task.result()
            assert condition(), f"the client ended before {what}"
        return found

    def resize(self, size):
        self.screen.resize(size[1], size[0])
        self._size = size

    def press(self, *keys):
        self.keyboard.send_text("".join(keys))


class Terminals(AsyncExitStack):
    """Opens terminals, and closes them all."""

    async def process(self, *args, **options):
        return await self.enter_async_context(Process(*args, **options))

    async def guest(self, url, name, *words, size=(80, 24), **environment):
        plan, looks = parse_command(words, url, environment.pop("looks", tui.Looks()))
        environment = {"server": url, "looks": looks, "first": plan} | environment
        given = tui.Environment(name, lambda _, name: secret_of(name), **environment)
        return await self.enter_async_context(_guest(given, size))


@asynccontextmanager
async def _guest(environment, size):
    with create_pipe_input() as keyboard:
        guest = Guest(keyboard, environment, size)
        try:
            yield guest
        finally:
            guest.task.cancel()
            await asyncio.gather(guest.task, return_exceptions=True)


class _Typist(Player):
    typed = ""

    def press(self, *keys):
        self.typed += "".join(keys)
        return super().press(*keys)


def keys_for(spec, seed, line):
    """The keys that play a line of moves, up to where the game finishes by itself."""
    typist = _Typist(Game.deal(spec, seed))
    for text in line:
        if typist.game.status != "won":
            move = typist.rules.notation.parse(str(text))
            by_keys(typist, typist.rules.check(typist.game.now, move))
    return typist.typed, typist.game
