"""One name on several devices: link codes, dropping a device, and the operator's recovery code."""

import asyncio
import re
from datetime import timedelta
from pathlib import Path

import pytest

from solrace import protocol as p
from solrace_client.session import Session
from solrace_server.api import admin, devices
from solrace_server.store.accounts import remove_name, rename_name
from solrace_server.store.sqlite import SqliteConnection
from tests.serving import play, secret_of, serving

both_databases = pytest.mark.both_databases


async def log_in(venue, name, device, **hello):
    """`device` is a word that stands for a secret."""
    session = Session(venue.url, name, secret_of(device), device=device, **hello)
    return await venue.stack.enter_async_context(session)


async def refusal(attempt):
    with pytest.raises(p.Rejected) as caught:
        await attempt
    return caught.value


async def operator(venue, *words, **options):
    return await asyncio.to_thread(admin.request, Path(venue.server.config.data), *words, **options)


async def code_from(session):
    return (await session.ask(p.LinkDevice(), p.LinkCode)).code


async def devices_of(session):
    listed = await session.ask(p.GetDevices(), p.DeviceList)
    return {each.label: each for each in listed.devices}


def pass_time(venue, **span):
    later = venue.server.clock.utc() + timedelta(**span)
    venue.server.clock.utc = lambda: later


async def in_the_store(venue, change, *args):
    def work(db):
        with db.transaction():
            return change(db, *args)

    return await venue.server.stores.accounts.run(work)


@both_databases
async def test_a_linked_device_takes_up_the_seat_of_one_that_it_drops(venue):
    laptop, _ = await venue.race("ann", "bob")
    await play(laptop, ["t1-c"])
    taken = await refusal(log_in(venue, "ann", "phone"))
    assert taken.code == "name" and "link code" in str(taken)

    code = await code_from(laptop)
    assert (await refusal(log_in(venue, "bob", "phone", link_code=code))).code == "not_found"
    typed = f" {code.lower().replace('-', ' ')}\r\n"
    # Twice at once, and then again, as a client that is sent on to another server does.
    await asyncio.gather(*(log_in(venue, "Ann", "phone", link_code=typed) for _ in range(2)))
    phone = await log_in(venue, "Ann", "phone", link_code=typed)
    assert (await refusal(log_in(venue, "ann", "thief", link_code=code))).code == "not_found"

    listed = await devices_of(phone)
    assert {label: each.current for label, each in listed.items()} == {"": False, "phone": True}
    spare = await code_from(laptop)
    await phone.ask(p.DropDevice(listed[""].id.lower()), p.DeviceList)
    await laptop.until(lambda: laptop.ended)
    assert "dropped" in laptop.ended
    assert (await refusal(venue.connect("ann"))).code == "name"
    assert (await refusal(venue.connect("ann", link_code=spare))).code == "not_found"
    await phone.enter(p.Join(*phone.seats))
    assert phone.hand.moves == 1
    only = await refusal(phone.ask(p.DropDevice(listed["phone"].id), p.DeviceList))
    assert "only device" in str(only)


@both_databases
async def test_a_code_ends_with_time_and_with_guesses_from_many_addresses(tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "MOST_MISSES", 5)
    limits = {"wrong_codes_per_minute": 2}
    async with serving(tmp_path, limits, trusted_proxies=("127.0.0.1",)) as venue:

        def attempt(code, address, device="phone"):
            headers = {"X-Forwarded-For": f"192.0.2.{address}"}
            return log_in(venue, "ann", device, link_code=code, headers=headers)

        ann = await venue.connect("ann")
        code = await code_from(ann)
        answers = [(await refusal(attempt("AAAA-AAAA", 1))).code for _ in range(6)]
        assert answers == 2 * ["not_found"] + 4 * ["limit"]
        await attempt(code, 2, "tablet")

        code = await code_from(ann)
        for address in range(10, 15):
            await refusal(attempt("AAAA-AAAA", address))
        assert (await refusal(attempt(code, 3))).code == "not_found"

        code = await code_from(ann)
        pass_time(venue, minutes=10)
        assert (await refusal(attempt(code, 4))).code == "not_found"
        await attempt(await code_from(ann), 5)


@both_databases
async def test_a_recovery_code_outlasts_a_restart_and_shuts_out_a_thief(tmp_path):
    async with serving(tmp_path) as venue:
        await log_in(venue, "ann", "stolen")
        code = re.search(r"\w{4}-\w{4}-\w{4}", await operator(venue, "recover", "ANN"))[0]
    async with serving(tmp_path) as venue:
        thief = await log_in(venue, "ann", "stolen")
        await log_in(venue, "ann", "spare", link_code=await code_from(thief))
        kept_back = await code_from(thief)
        ann = await log_in(venue, "ann", "new", link_code=code)
        await thief.until(lambda: thief.ended)
        assert list(await devices_of(ann)) == ["new"]
        for used in kept_back, code:
            await refusal(log_in(venue, "ann", "stolen", link_code=used))
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("*.db*"))
    assert code.replace("-", "").encode() not in stored


@both_databases
async def test_names_that_were_made_with_one_secret_stay_apart(venue):
    ann, bea = await log_in(venue, "ann", "key"), await log_in(venue, "bea", "key")
    phone = await log_in(venue, "ann", "phone", link_code=await code_from(ann))
    assert list(await devices_of(bea)) == ["key"]
    await refusal(log_in(venue, "bea", "phone"))
    beas = (await devices_of(bea))["key"].id
    assert (await refusal(phone.ask(p.DropDevice(beas), p.DeviceList))).code == "not_found"

    await phone.ask(p.DropDevice((await devices_of(phone))["key"].id), p.DeviceList)
    await log_in(venue, "bea", "key")
    await log_in(venue, "cat", "key")
    await log_in(venue, "robot", "key", bot=True)
    tokens = {each.key: each.token for each in venue.server.connections if each.token}
    assert len(set(tokens.values())) == len(tokens) == 4


@both_databases
async def test_a_renamed_player_is_welcomed_under_the_new_name(venue):
    await venue.connect("ann")
    for old, new in ("ann", "Bea"), ("bea", "Cat"):
        await in_the_store(venue, rename_name, old, new)
    assert (await log_in(venue, "ann", "stranger")).name == "ann"
    assert [(await log_in(venue, name, "ann")).name for name in ("ann", "bea")] == ["Cat", "Cat"]


@both_databases
async def test_removing_a_name_leaves_nothing_of_it(venue):
    (made,) = await operator(venue, "invite", "Ann from work")
    ann = await venue.connect("ann", invitation=made["link"].partition("=")[2])
    await code_from(ann)
    await in_the_store(venue, rename_name, "ann", "Bea")
    assert await in_the_store(venue, remove_name, "bea")

    def left(db):
        tables = "names", "skeletons", "former_names", "devices", "link_codes", "members"
        rows = [db.one(f"SELECT * FROM {table}") for table in tables]
        return [*filter(None, [*rows, *db.column("SELECT note FROM invitations")])]

    assert await in_the_store(venue, left) == []


@pytest.mark.sqlite_only
async def test_a_returning_players_hello_is_one_read(tmp_path, monkeypatch):
    async with serving(tmp_path, members_only=True) as venue:
        (made,) = await operator(venue, "invite")
        invitation = made["link"].partition("=")[2]
        await venue.connect("ann", invitation=invitation)
        statements, execute = [], SqliteConnection.execute

        def traced(db, sql, values=()):
            statements.append(sql)
            return execute(db, sql, values)

        monkeypatch.setattr(SqliteConnection, "execute", traced)
        await venue.connect("ann", invitation=invitation)
        assert [each.split()[0] for each in statements] == ["SELECT"]


async def test_a_name_has_a_bounded_number_of_devices(venue, monkeypatch):
    monkeypatch.setattr(devices, "MOST_DEVICES", 2)
    ann = await venue.connect("ann")
    await log_in(venue, "ann", "\x1b[2J" + "x" * 99, link_code=await code_from(ann))
    assert set(await devices_of(ann)) == {"", "\ufffd[2J" + "x" * 36}
    assert (await refusal(code_from(ann))).code == "limit"
