"""One player's connection to a server, which outlasts a dropped connection."""

import asyncio
import random
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Self, TypeVar

from msgspec.structs import replace
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed, WebSocketException

from solrace import protocol as p
from solrace.errors import BadInput
from solrace.record import TimedMove
from solrace.text import printable
from solrace_client.session.codec import Unreadable, decode, encode
from solrace_client.session.connection import RoundTrip, Unreachable, delay_pongs, open_connection
from solrace_client.session.hand import Hand
from solrace_client.session.race import RaceView
from solrace_client.target import parse_target

_Reply = TypeVar("_Reply", bound=p.Message)
_FIRST_RETRY, _SLOWEST_RETRY = 0.1, 3.0


class Session:
    """Use it with `async with`. Its attributes always hold the latest that is known."""

    def __init__(
        self,
        url: str,
        name: str = "",
        secret: str = "",
        *,
        bot: bool = False,
        headers: Mapping[str, str] | None = None,
        round_trip: RoundTrip | None = None,
        device: str = "",
        link_code: str = "",
        invitation: str = "",
    ) -> None:
        """A gateway gives `round_trip`, so that its player's own connection counts for lag."""
        self.url, self.name, self.headers = url, name, dict(headers or {})
        self.seats: list[str] = []
        """The codes of rooms in which this player held a place on connecting."""
        self.ssh_command = ""
        """How the server says that people reach its SSH gateway, if it has one."""
        self.public_url = ""
        """The server as it says that others reach it, if it has been told."""
        self.announcement = ""
        """What its operator has last said to everybody."""
        self.lobby: p.Lobby | None = None
        self.race: RaceView | None = None
        self.hand: Hand | None = None
        """Our own board, if we have a seat in `race`."""
        self.timed_moves: dict[int, TimedMove] = {}
        """Those that we have sent from `hand`, by their numbers."""
        self.chat: deque[p.Chat] = deque(maxlen=200)
        self.watching = False
        self.connected = False
        """False while reconnecting."""
        self.ended = ""
        """Why the session is over for good, once it is."""
        self.listeners: list[Callable[[p.ServerMessage | None], None]] = []
        """Called after each message has been applied, and with None when the connection changes."""
        self._hello = p.Hello(
            p.VERSION, name, secret, bot, device=device, link_code=link_code, invitation=invitation
        )
        # A gateway stays on the address that it was given, where its headers are trusted.
        self._hello.follows = not headers
        self._round_trip = round_trip
        self._server_ids: list[str] = []
        self._replay_frames: list[tuple[int, p.Row]] = []
        self._outbox: asyncio.Queue[p.ClientMessage] = asyncio.Queue()
        self._held: list[p.ClientMessage] = []
        self._changed = asyncio.Event()
        self._asking = asyncio.Lock()
        self._abandoned: deque[tuple[str, type[p.Message]]] = deque()
        """Look-ups that nobody waits for any more. The server still answers them, in order."""
        self._question: tuple[str, type[p.Message], asyncio.Future[p.Message]] | None = None

    async def __aenter__(self) -> Self:
        connection = await self._log_in()
        self._back_online()
        self._task = asyncio.create_task(self._keep_connected(connection))
        # A task that is cancelled before its first turn runs none of its own clean-up.
        self._task.add_done_callback(lambda _: connection.transport.abort())
        return self

    async def __aexit__(self, *error: object) -> None:
        """Disconnects. The seat stays ours to resume, unless we `leave` first."""
        self._task.cancel()
        await asyncio.wait([self._task])

    # What a player does.

    async def enter(self, entry: p.Entry) -> p.Lobby:
        """Open, join or watch a room. Raises `Rejected` with the reason if we may not."""
        if self.lobby:
            await self.leave()
        self.watching = isinstance(entry, p.Watch)
        return await self.ask(entry, p.Lobby)

    async def leave(self) -> None:
        """Give up our place, and our game if it is under way."""
        if self.lobby and self.connected:
            with suppress(Unreachable, TimeoutError):
                await asyncio.wait_for(self.ask(p.Leave(), p.Left), 3)
        self._forget_room()

    def send(self, command: p.Command | p.Challenge) -> None:
        """If the server turns it down, listeners get a `Problem`."""
        if self.connected:
            self._outbox.put_nowait(command)
        else:
            self._held.append(command)

    async def ask(self, request: p.ClientMessage, reply: type[_Reply]) -> _Reply:
        """Send a request and wait for its answer, or raise `Rejected` or `Unreachable`."""
        assert isinstance(request, p.Message)
        if isinstance(request, p.GetReplay):
            request = replace(request, parts=True)
        async with self._asking:
            if not self.connected:
                raise Unreachable(self.ended or "The connection is down; try again in a moment")
            answer = asyncio.get_running_loop().create_future()
            self._question = request.tag(), reply, answer
            self._outbox.put_nowait(request)
            try:
                message: _Reply = await answer
            finally:
                self._question = None
                if answer.cancelled() and isinstance(request, p.Query) and self.connected:
                    self._abandoned.append((request.tag(), reply))
            return message

    async def until(self, condition: Callable[[], object]) -> None:
        """Wait until something is true. Raises `Unreachable` if the session ends first."""
        while not condition():
            if self.ended:
                raise Unreachable(self.ended, final=True)
            self._changed.clear()
            await self._changed.wait()

    async def turn(self) -> Hand | None:
        """Wait until we can move, and return our hand; or None once we are out of the room."""
        await self.until(lambda: not self.lobby or self._can_move())
        return self.hand

    def _can_move(self) -> bool:
        hand = self.hand
        if not hand or hand.closed or hand.waiting:
            return False
        # When the server is about to end this game, there is nothing to decide.
        return hand.status == "playing" or (hand.status == "lost" and hand.can_undo)

    # The connection.

    async def _log_in(self, url: str = "", avoid: str = "") -> ClientConnection:
        """At the server's own address, or at a `url` to which it has sent us."""
        connection = await open_connection(url or self.url, self.headers, 2 if url else 8)
        ids = connection.response.headers.get_all(p.SERVER_ID_HEADER) if connection.response else []
        if url and ids != self._server_ids:
            # A private address may lead to a stranger on our network, who must not get the secret.
            connection.transport.abort()
            raise Unreachable("Another server answers there")
        self._server_ids = ids
        if self._round_trip:
            delay_pongs(connection, self._round_trip)
        try:
            async with asyncio.timeout(10):
                await connection.send(encode(replace(self._hello, avoid=avoid)))
                reply = await _next_message(connection)
            if isinstance(reply, p.Problem):
                raise p.Rejected(reply.code, printable(reply.text))
            if not isinstance(reply, p.Welcome):
                raise TimeoutError
        except BaseException as error:
            connection.transport.abort()
            if isinstance(error, (ConnectionClosed, TimeoutError, Unreadable)):
                raise Unreachable("The server did not answer our hello; try again") from None
            raise
        self.name, self.seats = reply.name, reply.seats
        self.ssh_command = printable(reply.ssh)
        self.announcement = printable(reply.announcement)
        with suppress(BadInput):
            self.public_url = reply.public_url and parse_target(reply.public_url).url
        return connection

    async def _keep_connected(self, connection: ClientConnection) -> None:
        try:
            while True:
                await self._exchange(connection)
                self._notify(None)
                connection = await self._reconnect()
                if self.lobby:
                    code, key = self.lobby.code, self.lobby.watch_key
                    self._outbox.put_nowait(p.Watch(code, key) if self.watching else p.Join(code))
                else:
                    self._back_online()
                    self._notify(None)
        except (Unreachable, p.Rejected) as error:
            self.ended = str(error)
        except Exception as error:
            self.ended = f"The server sent something that makes no sense ({printable(str(error))})"
            raise
        finally:
            self.ended = self.ended or "The session is closed"
            self._notify(None)

    async def _exchange(self, connection: ClientConnection) -> None:
        """Until the connection drops. Being sent on to another server does not count."""
        url = ""
        try:
            while elsewhere := await self._converse(connection):
                connection.transport.abort()
                self._outbox = asyncio.Queue()
                self._outbox.put_nowait(elsewhere.entry)
                self._abandoned.clear()
                connection, url = await self._follow_redirect(elsewhere.url, url), elsewhere.url
        except ConnectionClosed as closed:
            if closed.rcvd and closed.rcvd.code == p.FINAL_CLOSE:
                raise Unreachable(printable(closed.rcvd.reason), final=True) from None
        except (Unreachable, p.Rejected):
            pass  # If it is for good, reconnecting finds that out.
        finally:
            self.connected, self._outbox = False, asyncio.Queue()
            self._replay_frames = []
            self._abandoned.clear()
            if self._question and not self._question[2].done():
                self._question[2].set_exception(Unreachable("The connection dropped; try again"))
            await connection.close()

    async def _converse(self, connection: ClientConnection) -> p.Elsewhere:
        async def write() -> None:
            with suppress(ConnectionClosed):
                while True:
                    await connection.send(encode(await self._outbox.get()))

        writer = asyncio.create_task(write())
        try:
            while not isinstance(message := await _next_message(connection), p.Elsewhere):
                self._receive(message)
            return message
        finally:
            writer.cancel()

    async def _follow_redirect(self, url: str, last: str) -> ClientConnection:
        """If we cannot get there, the server that we do reach passes our messages on."""
        as_safe = url.startswith("wss://" if self.url.startswith("wss:") else ("ws://", "wss://"))
        if as_safe and url != last:
            with suppress(Unreachable, p.Rejected, ValueError, WebSocketException):
                return await self._log_in(url)
        return await self._log_in(avoid=url)

    async def _reconnect(self) -> ClientConnection:
        delay = _FIRST_RETRY
        while True:
            # The jitter spreads out a crowd that lost its server all at once.
            await asyncio.sleep(delay * random.uniform(0.5, 1))
            try:
                return await self._log_in()
            except Unreachable as error:
                if error.final:
                    raise
            except p.Rejected as error:
                if error.code not in ("limit", "unavailable"):
                    raise
            delay = min(1.5 * delay, _SLOWEST_RETRY)

    def _back_online(self) -> None:
        self.connected = True
        while self._held:
            self._outbox.put_nowait(self._held.pop(0))

    def _send_step(self, step: p.Step) -> None:
        if self.connected:  # Otherwise the hand sends it again when it resumes.
            self._outbox.put_nowait(step)
        if self.race:
            self.timed_moves.setdefault(step.number, TimedMove(self.race.ms, step.move))
        self._count_own_moves()

    # What the server says.

    def _receive(self, message: p.ServerMessage) -> None:
        if isinstance(message, p.Problem) and not self.connected:
            message = p.Left(message.text)  # Our room did not take us back.
        match message:
            case p.Lobby():
                self.lobby = message
                if message.phase in ("lobby", "countdown"):
                    self.race = self.hand = None
                self._back_online()
            case p.Left():
                self._forget_room()
                self._back_online()
            case p.Chat():
                self.chat.append(message)
                if message.operator:
                    self.announcement = printable(message.text)
            case p.Race():
                if not (self.race and self.race.info.hash == message.hash):
                    self.hand = None
                    # These were meant for a game that has ended since.
                    self._held = [c for c in self._held if not isinstance(c, p.GiveUp | p.Pause)]
                self.race = RaceView(message)
            case p.ReplayPart():
                self._replay_frames += message.frames
            case p.Problem() if message.about == p.GetReplay.tag():
                self._replay_frames = []
            case p.Replay():
                message.frames, self._replay_frames = self._replay_frames + message.frames, []
            case _ if self.race:
                self._follow(self.race, message)
        if self.race and self.lobby:
            self.race.rated = self.lobby.rated
        self._answer(message)
        self._notify(message)

    def _follow(self, race: RaceView, message: p.ServerMessage) -> None:
        hand = self.hand
        match message:
            case p.Update():
                if message.accepted and hand:
                    hand.accept(message.reveals)
                race.update(message.rows)
            case p.Refused() if hand:
                hand.refuse()
            case p.Played() if hand:
                hand.follow(message.move, message.reveals)
            case p.Seat() if hand:
                self.connected = True
                hand.resume(message)
            case p.Seat():
                shared = len(race.standings[message.board].players) > 1
                self.timed_moves = {}
                self.hand = Hand(race.rules, message, race.info.undo, shared, self._send_step)
            case p.Clock():
                race.set_clock(message)
            case p.Boards():
                race.show(message)
            case p.Done():
                race.done(message)
            case p.Results():
                race.conclude(message, hand.confirmed if hand else None)
        if self.hand:
            over = race.standings[self.hand.board].outcome != "playing"
            paused = "Paused" if race.clock.stopped else ""
            if race.clock.held:
                paused = "The race is held"
            self.hand.closed = "Your game is over" if over else paused
            self._count_own_moves()

    def _count_own_moves(self) -> None:
        """Our row of the standings follows our hand, which is ahead of the server's."""
        if self.race and self.hand and not self.race.results:
            hand, now = self.hand, self.hand.position
            row = p.Row(hand.board, hand.moves, hand.rules.progress(now), hand.rules.points(now))
            self.race.update([row])

    def _answer(self, message: p.ServerMessage) -> None:
        def settles(about: str, reply: type[p.Message]) -> bool:
            if not isinstance(message, p.Problem):
                return isinstance(message, reply)
            # An older server cannot name the type of a message that it does not know.
            return message.about == about or (message.code, message.about) == ("bad_request", "")

        if self._abandoned and settles(*self._abandoned[0]):
            self._abandoned.popleft()
        elif self._question and not self._question[2].done() and settles(*self._question[:2]):
            answer = self._question[2]
            if isinstance(message, p.Problem):
                answer.set_exception(
                    p.Rejected(message.code, printable(message.text), message.retry)
                )
            elif isinstance(message, p.Message):
                answer.set_result(message)

    def _forget_room(self) -> None:
        self.lobby = self.race = self.hand = None
        self.chat.clear()
        self._held.clear()

    def _notify(self, message: p.ServerMessage | None) -> None:
        self._changed.set()
        for listener in tuple(self.listeners):
            listener(message)


async def _next_message(connection: ClientConnection) -> p.ServerMessage:
    """Skips the types of message that only a newer client knows."""
    while (message := decode(await connection.recv(decode=False))) is None:
        pass
    return message
