"""The SSH gateway, with OpenSSH's client on a pty, and asyncssh's where a client must misbehave."""

import asyncio
import re
import signal
import subprocess
import sys
from concurrent.futures import Future
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from unittest.mock import patch

import asyncssh
import pytest

from solrace import Game
from solrace.cards import label
from solrace.moves import DRAW
from solrace_client.cli import main
from solrace_client.ssh import guests, session
from solrace_client.ssh.gateway import Gateway
from solrace_client.ssh.identity import Keyring
from solrace_client.ssh.options import Options
from solrace_server.api import admin
from solrace_server.net.rate_limits import address_group
from tests.e2e.outside import elsewhere, program
from tests.lines import winning_line
from tests.proxy import bad_line
from tests.server.test_devices import code_from, log_in, operator
from tests.serving import SOLRACE, serving
from tests.terminal import BACKSPACE, CTRL_C, CTRL_G, CTRL_T, ENTER, Terminal, Terminals, keys_for

MS_1 = "freecell --seed ms-1 --any-deal"


def new_key():
    return asyncssh.generate_private_key("ssh-ed25519")


async def soon(condition):
    """For the gateway's own books, of which nobody is told."""
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


class Window(Terminal, asyncssh.SSHClientSession):
    """A terminal on asyncssh's client."""

    def __init__(self):
        super().__init__((80, 24))

    def connection_made(self, channel):
        self.channel = channel

    def data_received(self, data, datatype):
        self.receive(data)

    def press(self, *keys):
        self.channel.write("".join(keys).encode())

    async def parting(self):
        """The exit status, and all that was ever sent."""
        await self.channel.wait_closed()
        return self.channel.get_exit_status(), self.output.decode()


class Clients(Terminals):
    """Ways to reach a gateway. Neither client reads anything of the real user's."""

    def __init__(self, port, folder, gateway=None):
        super().__init__()
        self.port, self.folder, self.gateway = port, folder, gateway

    async def openssh(self, name, *words, key=None, source="127.0.0.1"):
        options = {
            "UserKnownHostsFile": self.folder / "known_hosts",
            "GlobalKnownHostsFile": "none",
            "StrictHostKeyChecking": "accept-new",
            "IdentityAgent": "none",
            "IdentityFile": self.folder / f"{name}.key" if key else "none",
            "LogLevel": "error",
        }
        if key:
            options["IdentityFile"].touch(0o600)
            key.write_private_key(options["IdentityFile"])
        flags = ["-F", "none", "-t", "-p", self.port, "-b", source]
        flags += [f"-o{option}={value}" for option, value in options.items()]
        with patch("tests.terminal.SOLRACE", [program("ssh")]):
            return await self.process(*flags, f"{name}@127.0.0.1", *words)

    async def connect(self, name="ann", key=None, source="127.0.0.1"):
        connecting = asyncssh.connect(
            *("127.0.0.1", self.port),
            username=name,
            client_keys=[key] if key else None,
            client_factory=asyncssh.SSHClient,
            password="",  # Without one, it does not try the guests' way in.
            local_addr=(source, 0),
            config=None,
            known_hosts=None,
            agent_path=None,
            x509_trusted_certs=None,
            gss_host=None,
        )
        return await self.enter_async_context(connecting)

    async def window(self, command=(), name="ann", key=None, source="127.0.0.1", **options):
        connection = await self.connect(name, key, source)
        options = {"term_type": "xterm", "term_size": (80, 24), "encoding": None} | options
        _, window = await connection.create_session(Window, command, **options)
        window.connection = connection
        return window


@pytest.fixture
async def venue(tmp_path):
    async with serving(tmp_path / "server", trusted_proxies=("127.0.0.1",)) as running:
        yield running


@pytest.fixture
async def clients(venue, tmp_path):
    options = Options(venue.url, tmp_path / "ssh", port=0)
    async with (
        Gateway(options, address_group) as gateway,
        Clients(gateway.port, tmp_path, gateway) as it,
    ):
        yield it


def limit(clients, **options):
    clients.gateway.options = replace(clients.gateway.options, **options)


@asynccontextmanager
async def gateway_process(url, folder, port=0):
    """`solrace ssh`, with its log as far as the finding on the server's trust."""
    flags = "--server", url, "--data", folder / "ssh", "--port", port
    flags += "--public-url", "https://race.example.com"
    process = await asyncio.create_subprocess_exec(
        *SOLRACE, "ssh", *map(str, flags), stderr=subprocess.PIPE
    )
    try:
        log = b""
        while b"the server at" not in log:
            log += (line := await process.stderr.readline())
            assert line, f"the gateway did not start: {log.decode()}"
        port = int(re.search(rb"listening on \S+:(\d+)", log)[1])
        async with Clients(port, folder) as clients:
            yield process, clients, log.decode()
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


async def test_openssh_races_a_local_client_through_a_restart_of_the_gateway(venue, tmp_path):
    keys, game = keys_for("freecell", "ms-1", winning_line())
    key = new_key()
    async with AsyncExitStack() as stack:
        process, clients, log = await stack.enter_async_context(
            gateway_process(venue.url, tmp_path)
        )
        assert "trusts this gateway" in log
        ann = await clients.openssh("ann", "host", MS_1, key=key)
        code = (await ann.finds(r"solrace join https://race.example.com/(\w{8})"))[1]
        await ann.sees(f"ssh -t -p {clients.port} race.example.com join {code}")
        bob = await clients.process("join", f"{venue.url}/{code}", "--name", "bob")
        for each in ann, bob:
            await each.sees("2 racers")
            each.press(ENTER)
        for each in ann, bob:
            await each.sees("0/52 · 0 moves")

        process.terminate()
        assert (await ann.status(), ann.restored, await process.wait()) == (1, True, 0)
        assert "The gateway is stopping" in ann.last_words
        assert code not in (await process.stderr.read()).decode()
        # On the same port, where `ssh` would refuse a host key that had changed.
        _, again, _ = await stack.enter_async_context(
            gateway_process(venue.url, tmp_path, clients.port)
        )
        ann = await again.openssh("ann", "join", code, key=key)
        await ann.sees("0/52 · 0 moves")
        ann.press(keys)
        await ann.sees("● bob")
        bob.press(keys)
        for each in ann, bob:
            await each.finds(rf"1 +ann +solved too fast +\S+ +(-\S+ +)?{game.moves} +52/52")
            await each.finds(r"2 +bob +solved")
        ann.press(CTRL_C, "y")
        assert (await ann.status(), ann.last_words, ann.restored) == (0, "", True)
    assert {path.stat().st_mode & 0o777 for path in (tmp_path / "ssh").iterdir()} == {0o600}


@pytest.mark.parametrize("key", [new_key(), None], ids=["key", "guest"])
async def test_a_cut_connection_frees_all_that_it_held_and_can_resume(venue, clients, key):
    gateway, server = clients.gateway, venue.server
    ann = await clients.openssh("ann", "play", MS_1, "--bots", 1, key=key)
    await ann.sees("0 moves", "(bot)")
    [runner] = server.rooms
    ann.press("1a2s")
    await soon(lambda: runner.room.race.runs[0].moves == 2)
    await ann.sees("2 moves")
    table = [line[:62] for line in ann.lines[1:-1]]
    assert gateway.logged_in.total() == 1

    ann.process.kill()
    await soon(lambda: not (gateway.logins or gateway.tasks or server.connections))
    assert not gateway.logged_in
    running = [task.get_coro().cr_code.co_filename for task in asyncio.all_tasks()]
    assert not [path for path in running if "solrace_client" in path or "asyncssh" in path]

    ann = await clients.openssh("ann", key=key)
    await ann.sees(f"you still have a seat in {runner.room.code}")
    ann.press(ENTER)
    await ann.sees("2 moves")
    ann.press(BACKSPACE)
    await soon(lambda: runner.room.race.runs[0].moves == 3)
    ann.press("2s")
    await ann.until(lambda: [line[:62] for line in ann.lines[1:-1]] == table)


async def test_a_key_owns_a_name_and_a_guest_takes_none(venue, clients):
    guest = await clients.window(f"host {MS_1}")
    name = (await guest.finds(r"(ann guest-\w{4}) +host"))[1]
    assert not await venue.server.stores.accounts.owner("ann")

    owner = await clients.window(f"join {await guest.code()}", key=new_key())
    await owner.sees("2 racers", name)
    status, said = await (await clients.window(name="ANN", key=new_key())).parting()
    assert status == 1
    assert f"; pick another with ssh -t -p {clients.port} NAME@" in said
    namesake = await clients.window(f"join {await guest.code()}", source=elsewhere())
    await namesake.sees("3 racers")


async def test_keyless_namesakes_at_one_address_keep_their_own_seats(venue, clients, monkeypatch):
    first = await clients.window(f"host {MS_1}")
    code = await first.code()
    second = await clients.window(f"join {code}")
    await second.sees("2 racers")
    [runner] = venue.server.rooms
    names = list(runner.room.members)
    assert len(runner.audience.members) == 2

    # The second is back before anybody has noticed that its connection is dead.
    monkeypatch.setattr(guests, "PATIENCE", 0.5)
    silent = second.connection._transport
    silent.pause_reading()
    again = await clients.window(f"join {code}")
    await again.sees("2 racers")
    silent.abort()
    assert list(runner.room.members) == names and not first.channel.is_closing()


async def test_a_key_is_linked_to_a_name_and_links_another_device(venue, clients):
    ann, key = await venue.connect("ann"), new_key()
    assert "NAME@127.0.0.1 link CODE" in (await (await clients.window(key=key)).parting())[1]
    code = await code_from(ann)
    assert "needs an SSH key" in (await (await clients.window(f"link {code}")).parting())[1]
    window = await clients.window(f"link {code.lower().replace('-', ' ')} --ascii", key=key)
    await window.sees("Devices")
    window.press("v")
    await window.sees(f"SSH key {key.get_fingerprint()[:19]}", "this one")
    window.press("l")
    code = (await window.finds(r"identity link (\S+) --name ann"))[1]
    await log_in(venue, "ann", "phone", link_code=code)


async def test_members_only_holds_over_ssh(tmp_path):
    async with AsyncExitStack() as stack:
        club = await stack.enter_async_context(serving(tmp_path / "club", members_only=True))
        options = Options(club.url, tmp_path / "ssh", port=0)
        gateway = await stack.enter_async_context(Gateway(options, address_group))
        clients = await stack.enter_async_context(Clients(gateway.port, tmp_path, gateway))
        (made,), key = await operator(club, "invite"), new_key()
        for command, offered, complaint in [
            ((), key, "members only"),
            ("watch", key, "members only"),
            ((), None, "a member needs an SSH key"),
            (f"join {made['link']}", None, "needs an SSH key"),
        ]:
            assert complaint in (await (await clients.window(command, key=offered)).parting())[1]

        await (await clients.window(f"join {made['link']}", key=key)).sees("Public rooms")
        code = await (await clients.window(f"host {MS_1}", key=key)).code()
        await (await clients.window(f"watch {code}", key=key)).sees("guest #")
        (made,) = await operator(club, "invite", watch=True)
        link = made["link"].replace("/#", f"/{code}#")
        await (await clients.window(f"watch {link}", name="bob")).finds(r"guest #\d+, guest")


async def test_showing_somebodys_public_key_does_not_make_you_them(clients):
    key = new_key()
    await (await clients.window(key=key)).sees("Race bots now")
    [borrowed] = asyncssh.load_keypairs([new_key()])
    borrowed.public_data = key.public_data
    eve = await clients.window(key=borrowed)
    await eve.sees("ann guest-")


def test_a_secret_needs_the_gateways_own_key_and_outlives_its_host_key(tmp_path):
    key, ring = new_key(), Keyring(tmp_path / "one")
    (tmp_path / "one/host.key").unlink()
    assert Keyring(tmp_path / "one").holder("ann", key) == ring.holder("ann", key)
    assert Keyring(tmp_path / "two").holder("ann", key) != ring.holder("ann", key)


async def test_bans_and_limits_fall_on_the_users_own_address(venue, clients, tmp_path):
    here, there = elsewhere(2), elsewhere(3)
    limit(clients, connections=2, connections_per_address=1)
    ann = await clients.window(f"host {MS_1} --bots 1", source=here)
    await ann.sees("2 racers")
    assert {link.address for link in venue.server.connections if link.key} == {here}
    second = await clients.openssh("bob", source=here)
    assert await second.status() == 255
    assert "Your address has 1 connections (--connections-per-address)" in second.last_words
    bob = await clients.window(name="bob", source=there)
    await bob.sees("Race bots now")
    third = await clients.openssh("cat")
    await third.sees("The gateway is full at 2")

    await asyncio.to_thread(admin.request, tmp_path / "server", "ban", here)
    assert "You are banned" in (await ann.parting())[1]
    ann.connection.close()
    await soon(lambda: clients.gateway.logged_in.total() == 1)
    refused = await clients.window(source=here)
    assert await refused.parting() == (1, "Your address is banned from this server.\r\n")
    bob.press("y")
    await bob.loses("Race bots now")
    await bob.sees("History")


async def test_there_is_no_shell_file_transfer_or_forwarding(venue, clients, tmp_path):
    (tmp_path / "notes").write_text("private")
    for command, complaint in [
        ("sh", "There is no command 'sh'"),
        (f"scp -f {tmp_path}/notes", "There is no command 'scp'"),
        (f"replay {tmp_path}/notes", "is not an address"),
        (f"play freecell {tmp_path}/notes", "There is no game"),
        ("serve", "There is no command 'serve'"),
        (f"host --server {venue.url}", "unrecognized arguments: --server"),
        ("join --name bob", "unrecognized arguments: --name"),
        ("host --\x1b[2J", "unrecognized arguments: --\ufffd[2J"),
        ("join 'open", "left open"),
    ]:
        status, said = await (await clients.window(command)).parting()
        assert (status, said.count("\n")) == (1, 1)
        assert complaint in said
    assert "needs a terminal" in (await (await clients.window(term_type=None)).parting())[1]
    assert "at most 20" in (await (await clients.window(name="n" * 21)).parting())[1]

    connection = await clients.connect()
    with pytest.raises(asyncssh.ChannelOpenError):
        await connection.open_connection("127.0.0.1", venue.port)
    with pytest.raises(asyncssh.ChannelListenError):
        await connection.create_server(asyncssh.SSHTCPSession, "127.0.0.1", 0)
    with pytest.raises(asyncssh.ChannelListenError):
        await connection.create_unix_server(asyncssh.SSHUNIXSession, str(tmp_path / "socket"))
    with pytest.raises(asyncssh.ChannelOpenError):
        await connection.start_sftp_client()
    with pytest.raises(asyncssh.ChannelOpenError, match="Session refused"):
        await connection.create_session(Window)


async def test_a_link_to_another_server_is_looked_up_on_this_one(venue, clients, tmp_path):
    async with serving(tmp_path / "other") as other:
        [bob] = await other.lobby("bob")
        ann = await clients.window(f"solrace join {other.url}/{bob.lobby.code}")
        assert "No room has that code" in (await ann.parting())[1]
        assert len(other.server.connections) == 1


async def test_the_window_follows_a_resize_as_far_as_its_bound(clients):
    ann = await clients.openssh("ann")
    await ann.sees("Race bots now")
    ann.resize((1000, 120))
    ann.process.send_signal(signal.SIGWINCH)
    await ann.until(lambda: "quit" in ann.lines[99])
    assert ann.lines[0][:300].rstrip()[-10:-4] == "guest-"
    assert not "".join(ann.lines[100:]).strip()


@pytest.mark.parametrize(
    "endless",
    ["\x1b[200~" + "q" * 9000 + "\x1b[201~", "\x1b[" + "1" * 900 + "q"],
    ids=["paste", "key"],
)
async def test_a_very_long_paste_or_sequence_does_no_harm(clients, endless):
    ann = await clients.window()
    await ann.sees("Race bots now")
    ann.press(endless, "j", "\x1b[200~pasted\x1b[201~")
    await ann.sees("Paste the command", "pasted")


async def test_mouse_reports_cut_by_the_input_window_move_no_card(clients):
    ann = await clients.window(f"play {MS_1} --bots 0")
    await ann.sees("0 moves")
    ann.press("\x1b[<35;11;22M" * 600, "1a", "/", "done", ENTER)
    await ann.sees("ann guest", "done", "1 move ·")
    assert b"1003h" not in ann.output


async def test_a_locale_that_is_not_utf8_gets_ascii(clients):
    ann = await clients.window(f"play {MS_1} --bots 0", env={"LANG": "de_DE.ISO-8859-1"})
    await ann.sees("JD")
    assert ann.output.isascii()


async def test_an_idle_user_is_sent_away(clients):
    limit(clients, idle=0.3)
    ann = await clients.window()
    assert "idle too long" in (await ann.parting())[1]
    assert ann.restored


@pytest.mark.parametrize("stalled", ["channel", "socket"])
async def test_a_user_who_stops_reading_is_dropped(clients, monkeypatch, stalled):
    monkeypatch.setattr(session, "QUEUED_BYTES", 50_000)
    ann = await clients.window(
        term_size=(300, 100), window=1 << (15 if stalled == "channel" else 30)
    )
    await ann.until(lambda: ann.output)
    [login] = clients.gateway.logins
    if stalled == "channel":
        ann.channel.pause_reading()
    else:
        login.connection.pause_writing()  # As its socket says once the kernel's buffer is full.
    for _ in range(1000):
        if clients.gateway.logged_in and not ann.connection.is_closed():
            ann.press("\x0c")  # Ctrl-L draws the whole screen again.
            await asyncio.sleep(0.01)
    assert not clients.gateway.logged_in


async def test_the_operator_can_turn_bots_off(clients):
    ann = await clients.window(f"host {MS_1} --bots 15")
    await ann.sees("16 racers")
    ann.press("b", ENTER)
    await ann.sees("at most 15 built-in bots")
    limit(clients, bot_races=0)
    assert "has no bots" in (await (await clients.window("play", name="bob")).parting())[1]
    bob = await clients.window(f"host {MS_1}", name="bob")
    await bob.sees("1 racer", "o options")
    assert "b bot" not in bob.text


async def test_a_watch_link_and_a_deals_number_work_over_ssh(clients):
    ann = await clients.window("host freecell --seed '#1' --any-deal")
    await ann.sees("Microsoft deal 1")
    code_and_key = (await ann.watch_link()).split("/", 3)[3]
    cat = await clients.window(f"watch {code_and_key}", name="cat")
    await cat.sees("You are invited")
    ann.press("s")
    await cat.sees("● ann", "J♦")


async def test_an_ssh_racers_own_connection_counts_for_lag(venue, clients):
    game, round_trip = Game.deal("klondike", "lag"), 0.1
    async with bad_line(clients.port, round_trip) as line:
        clients.port = int(line.url.rpartition(":")[2])
        ann = await clients.openssh("ann", "host klondike --seed lag --any-deal")
        await ann.finds(r"host +\d{3}ms")
        ann.press("s")
        await ann.sees("0 moves")
        [runner] = venue.server.rooms
        for _ in range(4):
            await soon(lambda: runner.audience.feed._waits.measured)  # She takes a moment to react.
            game.play(DRAW)
            ann.press(" ")
            await ann.sees(label(game.now.piles[game.rules.waste][-1]))
    waits = runner.room.race.runs[0].waits
    assert {1, 2, 3} <= waits.keys()
    assert min(waits.values()) >= 1000 * round_trip - 1


async def test_a_review_is_worked_out_in_another_process(venue, clients):
    ann = await clients.window(f"play {MS_1} --bots 0")
    await ann.sees("0 moves")
    ann.press("1a", CTRL_G, "y")
    await ann.sees("review")
    ann.press("v")
    await ann.sees("Your game could still be won")


async def test_practice_has_hints_and_leads_to_a_challenge(clients):
    key = new_key()
    ann = await clients.window("practice klondike --any-deal", key=key)
    await ann.sees("0 moves")
    with patch.object(clients.gateway.reviews, "search", return_value=Future()):  # It is busy.
        ann.press(CTRL_T)
        await ann.sees("Hint: ")
    ann.press(CTRL_G, "y")
    await ann.sees("c challenge")
    ann.press("c")
    code = (await ann.finds(r"ssh -t .* join (\w{8})"))[1]
    bob = await clients.window(f"join {code}", name="bob", key=new_key())
    await bob.sees("ann challenges you")
    bob.press("y")
    await bob.sees("ann (ghost)")
    bob.press(CTRL_G, "y")
    await bob.sees("table and replays")
    await (await clients.window(key=key)).sees("bob answered")
    await (await clients.window("challenge", key=key)).sees("Your challenges", code)


async def test_the_operator_is_told_if_the_server_does_not_trust_the_gateway(tmp_path, caplog):
    async with (
        serving(tmp_path / "wary") as wary,
        Gateway(Options(wary.url, tmp_path / "ssh", port=0), address_group),
    ):
        await soon(lambda: "takes every SSH player for 127.0.0.1" in caplog.text)
    assert "trusted_proxies" in caplog.text


def test_without_the_extra_it_says_how_to_get_it(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "asyncssh", None)
    assert main(["ssh", "--server", "127.0.0.1"]) == 1
    assert capsys.readouterr().err == (
        "The gateway needs the ssh extra; in the clone, run: pip install '.[ssh]'.\n"
    )
