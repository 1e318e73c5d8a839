"""A server for members only: invitations, and who gets in."""

import asyncio

import pytest

from solrace import protocol as p
from solrace.errors import BadInput
from tests.server.test_devices import (
    code_from,
    devices_of,
    in_the_store,
    log_in,
    operator,
    pass_time,
    refusal,
)
from tests.serving import serving

both_databases = pytest.mark.both_databases


@pytest.fixture
async def club(tmp_path):
    async with serving(tmp_path, members_only=True) as running:
        yield running


async def invite(venue, *note, **terms):
    """Its id and its code."""
    (made,) = await operator(venue, "invite", *note, **terms)
    return made["id"], made["link"].partition("#invite=")[2]


async def members(venue):
    return [each["name"] for each in await operator(venue, "members")]


@both_databases
async def test_an_invitation_lets_in_one_name_on_all_its_devices(club):
    _, code = await invite(club, "Ann")
    ann = await club.connect("ann", invitation=code.lower())
    await club.connect("ann", invitation=code)
    await log_in(club, "ann", "phone", link_code=await code_from(ann))
    assert (await log_in(club, "", "phone")).name.startswith("guest #")

    refusals = [
        await refusal(attempt)
        for attempt in [
            club.connect(),
            club.connect("eve"),
            log_in(club, "ann", "eve"),
            log_in(club, "scout", "ann"),
            log_in(club, "scout", "ann", bot=True),
        ]
    ]
    assert len({(each.code, str(each)) for each in refusals}) == 1
    assert refusals[0].code == "not_allowed" and "members only" in str(refusals[0])
    assert "used up" in str(await refusal(club.connect("scout", invitation=code)))
    assert await members(club) == ["ann"]
    assert not await club.server.stores.accounts.owner("scout")


@both_databases
async def test_a_link_for_several_is_used_exactly_so_often(club):
    id, code = await invite(club, uses=3)
    await club.connect("ann", invitation=code)
    assert (await refusal(log_in(club, "ann", "eve", invitation=code))).code == "name"
    assert "another name" in str(await refusal(log_in(club, "scout", "ann", invitation=code)))
    assert "pick a name" in str(await refusal(club.connect(invitation=code)))
    (listed,) = await operator(club, "invitations")
    assert (listed["id"], listed["uses_left"]) == (id, 2)

    rush = [club.connect(name, invitation=code) for name in ("bob", "cat", "dan", "eve")]
    answers = await asyncio.gather(*rush, return_exceptions=True)
    assert sum(isinstance(each, p.Rejected) for each in answers) == 2
    assert len(await members(club)) == 3
    assert await operator(club, "invitations") == []


@both_databases
async def test_revoking_expelling_and_time_shut_people_out(club):
    id, code = await invite(club, uses=9)
    ann, overlay = await club.connect("ann", invitation=code), await log_in(club, "", "ann")
    assert "Still members, unless you add --all: ann" in await operator(club, "revoke", id.lower())
    await refusal(club.connect("bob", invitation=code))
    await code_from(ann)
    await operator(club, "revoke", id, all=True)
    for each in ann, overlay:
        await each.until(lambda each=each: each.ended)
        assert "no longer a member" in each.ended

    _, code = await invite(club, uses=9)
    await club.connect("ann", invitation=code)
    await operator(club, "expel", "ANN")
    for name in "ann", "troll":
        await refusal(club.connect(name, invitation=code))

    _, code = await invite(club, days=2)
    pass_time(club, days=2)
    assert "out of date" in str(await refusal(club.connect("cat", invitation=code)))
    assert await members(club) == []
    await invite(club, "the only one left")
    notes = await in_the_store(club, lambda db: db.column("SELECT note FROM invitations"))
    assert notes == ["the only one left"]


async def test_two_servers_share_codes_and_disconnect_together(tmp_path, postgres):
    settings = {"database": postgres.url(tmp_path), "members_only": True}
    async with (
        serving(tmp_path / "1", **settings) as one,
        serving(tmp_path / "2", **settings) as two,
    ):
        laptop = await two.connect("ann", invitation=(await invite(one))[1])
        code = await code_from(laptop)
        phone, again = [await log_in(each, "ann", "phone", link_code=code) for each in (one, two)]
        await phone.ask(p.DropDevice((await devices_of(phone))[""].id), p.DeviceList)
        await laptop.until(lambda: laptop.ended)
        await operator(one, "expel", "ann")
        await again.until(lambda: again.ended)


@both_databases
async def test_a_link_for_watching_lets_in_guests_until_it_is_revoked(club):
    id, code = await invite(club, watch=True)
    overlay, _ = [await club.connect(invitation=code) for _ in range(2)]
    await overlay.ask(p.GetTop(), p.Forms)
    await refusal(overlay.enter(p.Daily("freecell")))
    assert "only for watching" in str(await refusal(club.connect("eve", invitation=code)))
    await operator(club, "revoke", id)
    await overlay.until(lambda: overlay.ended)
    await refusal(club.connect(invitation=code))


@both_databases
async def test_switching_it_on_keeps_names_but_makes_no_members(tmp_path):
    async with serving(tmp_path) as venue:
        for name in "ann", "bob", "cat", "scout":
            await venue.connect(name)
        await operator(venue, "admit", "Ann")
        await venue.connect("bob", invitation=(await invite(venue))[1])
        await venue.connect("dan", invitation="no such thing")
    async with serving(tmp_path, members_only=True) as venue:
        assert await members(venue) == ["ann", "bob"]
        await refusal(venue.connect("cat"))
        await venue.connect("cat", invitation=(await invite(venue))[1])
        await refusal(venue.connect("scout"))
        assert "2 are new" in await operator(venue, "admit", all=True)
        await venue.connect("scout")


async def test_a_bot_is_a_member_like_anybody_and_a_freed_name_is_none(club):
    await club.connect("greedy", bot=True, invitation=(await invite(club))[1])
    await club.connect("greedy", bot=True)
    overlay = await log_in(club, "", "greedy")
    await operator(club, "free", "greedy")
    await overlay.until(lambda: overlay.ended)
    await refusal(club.connect("greedy", bot=True))


async def test_the_operators_slips_are_named(club):
    for words, options, complaint in [
        (["invite"], {"uses": 0}, "--uses is from 1"),
        (["invite"], {"days": 10**9}, "--days from 1"),
        (["invite"], {"watch": True, "uses": 2}, "leave out --uses"),
        (["admit"], {}, "needs a NAME"),
        (["admit", "eve"], {}, "Nobody owns"),
        (["recover", "eve"], {}, "Nobody owns"),
        (["expel", "eve"], {}, "not a member"),
        (["revoke", "eve"], {}, "No invitation"),
    ]:
        with pytest.raises(BadInput, match=complaint):
            await operator(club, *words, **options)
