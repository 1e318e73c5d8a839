"""One name everywhere, from the terminal: codes, invitations, a second address and a new name."""

import asyncio
import json
import re
import shlex
from contextlib import AsyncExitStack

import pytest
from websockets.asyncio.server import serve

from solrace import protocol as p
from solrace_client import profile, tui
from solrace_client.arguments import parse_command
from solrace_client.cli import main
from solrace_client.session.login import Connector
from solrace_client.target import invitation_in, parse_target
from solrace_server.store.accounts import rename_name
from tests.proxy import bad_line
from tests.server.test_devices import code_from, in_the_store, log_in, operator, refusal
from tests.serving import serving
from tests.terminal import CTRL_U, ENTER, ESC, Terminals, _guest


@pytest.fixture
def solrace(capsys):
    async def run(*words, status=0):
        assert await asyncio.to_thread(main, [*words]) == status
        return capsys.readouterr()[status]

    return run


@pytest.fixture
async def connector():
    async with AsyncExitStack() as stack:
        yield Connector(stack, profile)


class Computer:
    remember = staticmethod(profile.remember)

    def has_interrupted_game(self, name):
        return False


@pytest.fixture
async def terminal():
    """The client with the config folder, as `solrace` runs it."""
    async with Terminals() as terminals:

        async def open_client(url, name, *words):
            environment = tui.Environment(
                *(name, profile.secret, profile.has_secret),
                *(profile.adopt_secret, profile.addresses, profile.welcomed),
                server=url,
                local=Computer(),
                first=parse_command(words, url, tui.Looks())[0],
            )
            return await terminals.enter_async_context(_guest(environment, (80, 24)))

        yield open_client


async def test_the_printed_command_links_another_computer(
    venue, solrace, connector, tmp_path, monkeypatch
):
    first = await connector.as_name(venue.url, "Ann Lee")
    said = await solrace("identity", "link", "--name", "ann lee", "--server", venue.url)
    command = shlex.split(re.search("solrace (identity link .*)", said)[1])

    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "other computer"))
    assert "not a code" in await solrace(*command[:2], "K7M", *command[3:], status=1)
    assert "You are now ann lee" in await solrace(*command)
    listed = json.loads(await solrace("identity", "devices", "--json"))
    (old,) = (each for each in listed if not each["this_one"])
    assert old["device"].startswith("terminal on ")
    assert old["id"] not in await solrace("identity", "drop", old["id"].lower())
    await first.until(lambda: first.ended)


async def test_a_recovery_shuts_out_a_copy_of_this_computers_secret(venue, solrace, connector):
    await connector.as_name(venue.url, "ann")
    copied, who = profile.secret(venue.url, "ann"), ("--name", "ann", "--server", venue.url)
    await solrace("identity", "link", "AAAA-AAAA-AAAA", *who, status=1)
    assert profile.secret(venue.url, "ann") == copied

    code = re.search(r"\w{4}-\w{4}-\w{4}", await operator(venue, "recover", "ann"))[0]
    await solrace("identity", "link", *code.split("-"), *who)
    await connector.as_name(venue.url, "ann")
    await refusal(connector.with_secret(venue.url, "ann", copied))


async def test_a_second_address_leads_to_the_first(tmp_path, solrace, connector):
    async with serving(tmp_path, members_only=True) as club, bad_line(club.port, 0) as second:
        (made,) = await operator(club, "invite")
        await connector.as_name(club.url, "ann", invitation_in(made["link"]))
        profile.remember("ann")
        await solrace("top", "--server", second.url)
        assert (await connector.as_name(second.url, "ann")).url == club.url


async def test_a_server_that_copies_anothers_id_gets_no_secret_of_it(venue, connector):
    await connector.as_name(venue.url, "ann")
    heard, id = [], await venue.server.stores.accounts.server_id()

    async def refuse(connection):
        async for message in connection:
            heard.append(message)
            await connection.send(p.SERVER_CODECS[p.MSGPACK].encode(p.Problem("name", "Taken")))

    def copy_id(connection, request, response):
        response.headers[p.SERVER_ID_HEADER] = id

    async with serve(
        refuse, "127.0.0.1", 0, subprotocols=[p.MSGPACK], process_response=copy_id
    ) as other:
        await connector.as_name(f"ws://127.0.0.1:{other.sockets[0].getsockname()[1]}", "ann")
    assert len(heard) == 1 and profile.secret(venue.url, "ann").encode() not in heard[0]


async def test_a_name_that_is_taken_on_another_server_stays_taken(venue, connector, tmp_path):
    await connector.as_name(venue.url, "ann")
    async with serving(tmp_path / "other") as other:
        await other.connect("ann")
        assert (await refusal(connector.as_name(other.url, "ann"))).code == "name"


async def test_the_client_follows_a_new_name(venue, connector, terminal):
    await connector.as_name(venue.url, "ann")
    profile.remember("ann")
    await in_the_store(venue, rename_name, "ann", "Bea")
    await (await terminal(venue.url, "ann", "host")).sees("renamed you from ann to Bea")
    assert profile.last_name() == "Bea"
    assert (await connector.as_name(venue.url, "bea")).seats


async def test_the_menu_takes_a_code_and_drops_a_device(venue, terminal):
    phone = await log_in(venue, "ann", "phone")
    ann = await terminal(venue.url, "ann")
    await ann.sees("Devices")
    ann.press("v")
    await ann.sees("Type a link code")
    ann.press(await code_from(phone), ENTER)
    await ann.sees("phone", "this one")
    ann.click("phone")
    ann.press("d")
    await ann.sees("Drop phone?")
    ann.press("y")
    await phone.until(lambda: phone.ended)
    await ann.sees("this one")
    ann.press(ESC)
    await ann.sees("Race bots now")


async def test_an_invitation_asks_which_name_to_spend_it_on(tmp_path, terminal, solrace):
    async with serving(tmp_path / "club", members_only=True) as club:
        said = await solrace("admin", "invite", "Ann", "--data", str(tmp_path / "club"))
        link = re.search(r"http\S+", said)[0]
        ann = await terminal(club.url, "root", "join", link)
        await ann.sees("Which name")
        ann.press(CTRL_U, "Ann", ENTER)
        await ann.sees("Public rooms")
        assert [each["name"] for each in await operator(club, "members")] == ["Ann"]
        assert profile.last_name() == "Ann"


@pytest.mark.parametrize("form", ["{}", "<{}>", " solrace join {}.\r\n", "'{}'"])
@pytest.mark.parametrize("room", ["", "K7MQ2XAB"])
def test_an_invitation_is_read_as_people_paste_it(form, room):
    text = form.format(f"https://example.com/{room}#invite=7KQ2M9XAW4TD9HRC")
    assert parse_target(text) == ("wss://example.com:443", room, "")
    assert invitation_in(text) == "7KQ2M9XAW4TD9HRC"
