"""A guest who has only a phone: joining, racing, hosting, and coming back."""

import json
from base64 import urlsafe_b64encode

import pytest
from playwright.async_api import expect

from solrace import Game
from solrace import protocol as p
from tests.e2e.pages import forgive, link, shows_own
from tests.e2e.touch import Finger, give_name, give_up, own_run, press, seated, sit_down, wait_until
from tests.lines import winning_line
from tests.proxy import bad_line
from tests.serving import play, secret_of, serving, start

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_a_phone_keeps_its_moves_through_a_lost_connection_and_a_reload(phone, site):
    (ann,) = await site.lobby("ann", seed="ms-1")
    async with bad_line(site.port, round_trip=0.15) as slow:
        await sit_down(phone, ann, "Pat", f"{slow.url.replace('ws', 'http')}/{ann.lobby.code}")
        finger, game = await Finger.on(phone), Game.deal("freecell", "ms-1")
        run = own_run(site, ann, "Pat")
        for count, text in enumerate(winning_line()[:4]):
            await expect(phone.locator(".time-taken .dim")).to_contain_text(f"{count} move")
            if count == 1:
                slow.down = True
                slow.cut()
            await finger.play(game, text)
            await shows_own(phone, game.rules, game.now)
            slow.down = False
            await wait_until(lambda: run.now == game.now)
            if count == 2:
                await phone.reload()
                await shows_own(phone, game.rules, game.now)
        assert run.moves == 4
        ann.send(p.GiveUp())
        await give_up(phone)
        await press(phone, "Rematch")
        ann.send(p.Ready())
        await seated(phone)
        await phone.goto("about:blank")
    forgive(phone, "WebSocket conn")


async def test_keys_typed_ahead_wait_their_turn_and_a_refusal_says_why(phone, site):
    (ann,) = await site.lobby("ann", seed="ms-1")
    await sit_down(phone, ann, "Kim", link(site, ann.lobby.code))
    run, message = own_run(site, ann, "Kim"), phone.locator(".message")
    opening, cells = run.now, [pile.key for pile in run.rules.piles if pile.role == "cell"]
    await phone.keyboard.type("12")
    await expect(message).to_contain_text("6♠")

    typed = f"6{cells[0]}6{cells[1]}"
    await phone.evaluate(
        """(keys) => [...keys].forEach((key) =>
            document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })))""",
        typed,
    )
    await expect(phone.locator(".time-taken")).to_contain_text("2 moves")
    before_tab = run.now
    await press(phone, "Home")
    await expect(phone.locator(".time-taken")).to_contain_text("5 moves")
    await press(phone, "Undo")
    await shows_own(phone, run.rules, before_tab)
    await phone.keyboard.type("uu")
    await shows_own(phone, run.rules, opening)

    await expect(phone.get_by_label("Piles")).to_contain_text("column 1: jack of diamonds, king of")
    move = phone.get_by_role("button", name="6 of spades from column 1 to cell 1")
    await move.dispatch_event("click")
    await expect(phone.locator('.felt [aria-label="c1 6♠"]')).to_be_visible()

    ann.send(p.Say("good luck"))
    await expect(message).to_have_text("ann good luck")
    await press(phone, "Chat")
    await phone.get_by_label("Say something").fill("you too")
    await phone.keyboard.press("Enter")
    await ann.until(lambda: "you too" in [chat.text for chat in ann.chat])


async def test_a_team_shares_a_board_between_a_phone_and_a_terminal(phone, site):
    (ann,) = await site.lobby("ann", seed="ms-1", coop=True)
    await sit_down(phone, ann, "Cleo", link(site, ann.lobby.code))
    finger, game = await Finger.on(phone), Game.deal("freecell", "ms-1")
    for count, text in enumerate(winning_line()[:4]):
        if count % 2:
            await finger.play(game, text)
        else:
            await play(ann, [text])
            game.play(text)
        await ann.until(lambda: ann.hand.position == game.now)
        await shows_own(phone, game.rules, game.now)


async def test_a_host_sets_up_a_race_and_challenges_a_friend(phone, site):
    await site.connect("Taken")
    await phone.goto(link(site))
    await phone.get_by_label("What to race").select_option("golf")
    await phone.get_by_role("button", name="Host a race").tap()
    await give_name(phone, "taken", "Continue")
    await expect(phone.get_by_role("dialog")).to_contain_text("is taken on this server")
    await give_name(phone, "Hal", "Continue")
    await expect(phone.get_by_alt_text("QR code")).not_to_have_js_property("naturalWidth", 0)
    code = phone.url.rpartition("/")[2]

    bob, cat = await site.connect("bob"), await site.connect("cat")
    await bob.enter(p.Join(code))
    await cat.enter(p.Watch(code))
    await press(phone, "Options")
    await phone.get_by_label("Game", exact=True).select_option("poker-squares")
    await phone.get_by_label("Teams").fill("2")
    await phone.get_by_label("Knockout").check()
    await press(phone, "Use these options")
    await expect(phone.get_by_role("dialog")).to_contain_text("A knockout is for single racers")
    await phone.get_by_label("Knockout").uncheck()
    await press(phone, "Use these options")
    await press(phone, "Join team 2")
    await bob.until(lambda: bob.lobby.game == "poker-squares" and bob.lobby.racers[0].team == 2)

    await press(phone, "People (1 to let in)")
    await press(phone, "Let in")
    await cat.until(lambda: cat.lobby.watch_key)
    await phone.locator(".person", has_text="bob").get_by_text("Remove").tap()
    await expect(phone.locator(".person")).to_have_count(1)
    await press(phone, "Close")
    await press(phone, "Start")
    await seated(phone)
    await (await Finger.on(phone)).stroke(["p13", 1])
    await give_up(phone)
    await press(phone, "Challenge a friend")
    address = await phone.get_by_role("dialog").locator("code").first.inner_text()

    await phone.evaluate("localStorage.clear()")
    await phone.goto(address)
    await expect(phone.locator(".challenge h2")).to_contain_text("Hal challenges you")
    await give_name(phone, "Fay", "Accept")
    await expect(phone.locator(".rival .name")).to_contain_text(["Hal"])
    await give_up(phone)
    await phone.get_by_role("link", name="The challenge’s table").tap()
    await expect(phone.locator(".challenge tbody bdi")).to_have_text(["Hal", "Fay"])


async def test_bots_the_daily_deal_and_a_quick_race_start_from_the_front_page(phone, site):
    async def choose(way):
        await phone.get_by_label("What to race").select_option("cribbage-squares")
        await phone.get_by_role("button", name=way).tap()

    await phone.goto(link(site))
    await choose("Daily deal")
    await give_name(phone, "Dee", "Continue")
    await seated(phone)
    await phone.goto(link(site))
    await phone.get_by_role("link", name="Back to your room").tap()
    await give_up(phone)
    await press(phone, "Leave")
    await choose("Daily deal")
    await expect(phone.get_by_role("status")).to_contain_text("You have had today")
    await phone.get_by_role("link", name="All races").last.tap()

    await choose("Race bots")
    await expect(phone.locator(".rival")).to_have_count(4)
    for label in "Menu", "Leave the room", "Leave":
        await press(phone, label)
    await choose("Quick race")
    await expect(phone.get_by_role("button", name="Race bots instead")).to_be_visible()
    await (await site.connect("bob")).enter(p.Quick("cribbage-squares"))
    await expect(phone.locator(".rival .name")).to_have_text(["Dee", "bob"])


async def test_a_caster_brings_a_name_from_the_terminal_and_gets_sealed_boards(phone, site):
    await site.connect("Cass")
    site.server._names.casters.add("cass")
    packed = urlsafe_b64encode(json.dumps([site.url, "Cass", secret_of("Cass")]).encode())
    identity = f"solrace-identity:{packed.decode()}"
    (ann,) = await site.lobby("ann", watch="sealed")
    await start(ann)
    await phone.goto(link(site, f"{ann.lobby.code}?overlay#{identity}"))
    await expect(phone.locator(".board .card").first).to_be_visible()

    await phone.goto(link(site))
    await press(phone, "Choose a name")
    await phone.get_by_text("several devices").tap()
    await phone.get_by_label("Identity").fill(identity)
    await press(phone, "Use it")
    await expect(phone.get_by_role("button", name="Cass")).to_be_visible()
    await phone.goto(link(site, ann.lobby.code))
    await press(phone, "Just watch")
    await expect(phone.locator(".board .card").first).to_be_visible()
    assert [racer.name for racer in ann.lobby.racers] == ["ann"]


async def test_a_players_own_server_offers_only_its_room(phone, tmp_path):
    ssh = "ssh -t -p 2222 race.example.com"
    async with serving(tmp_path, owner=secret_of("ann"), ssh_command=ssh) as site:
        (ann,) = await site.lobby("ann")
        await phone.goto(link(site))
        await expect(phone.get_by_text("one player’s own server")).to_be_visible()
        await expect(phone.get_by_role("button", name="Host a race")).to_have_count(0)
        await phone.goto(link(site, ann.lobby.code))
        await expect(phone.get_by_text(f"{ssh} join {ann.lobby.code}")).to_be_visible()
        await phone.goto("about:blank")
