"""A guest who has only a phone: joining, racing and coming back."""

import pytest
from playwright.async_api import expect

from solrace import Game
from solrace import protocol as p
from tests.e2e.pages import forgive, link, shows_own, watch_link
from tests.e2e.touch import (
    Finger,
    give_name,
    give_up,
    keys_along,
    keys_for,
    own_run,
    press,
    seated,
    sit_down,
    type_keys,
    wait_until,
)
from tests.lines import winning_line
from tests.proxy import bad_line
from tests.serving import play, reach, secret_of, serving

pytestmark = pytest.mark.asyncio(loop_scope="session")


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
    await type_keys(phone, [typed])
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

    ace = phone.locator('.felt [aria-label$="A♣"]')
    black = await ace.evaluate("(card) => card.style.backgroundImage")
    await press(phone, "Menu")
    await phone.get_by_label("Four-colour deck").check()
    await press(phone, "Close")
    assert await ace.evaluate("(card) => card.style.backgroundImage") != black

    ann.send(p.Say("good luck"))
    await expect(message).to_have_text("ann good luck")
    await press(phone, "Chat")
    await phone.get_by_label("Say something").fill("you too")
    await phone.keyboard.press("Enter")
    await ann.until(lambda: "you too" in [chat.text for chat in ann.chat])


async def test_a_burst_of_keys_wins_without_waiting_for_any_answer(phone, site):
    (ann,) = await site.lobby("ann", seed="ms-1")
    frames = []
    phone.on("websocket", lambda socket: socket.on("framesent", lambda text: frames.append(text)))
    await sit_down(phone, ann, "Zed", link(site, ann.lobby.code))
    game, run = Game.deal("freecell", "ms-1"), own_run(site, ann, "Zed")
    keys = list(keys_along(game, winning_line()))
    await type_keys(phone, ["".join(keys)])
    await wait_until(lambda: run.outcome == "won")
    assert run.line[: len(keys)] == game.line
    assert sum(">" in text for text in frames) > 0.8 * len(keys)


async def test_safe_cards_go_home_between_the_moves_of_a_burst(phone, site):
    (ann,) = await site.lobby("ann", seed="ms-1")
    await phone.add_init_script("localStorage.setItem('auto home', 'true')")
    await sit_down(phone, ann, "Hom", link(site, ann.lobby.code))
    run = own_run(site, ann, "Hom")
    await type_keys(phone, ["6a6s1du"])
    await wait_until(lambda: run.moves == 7)
    assert [*map(str, run.log[2:])] == ["t6-f", "t6-f", "c2-f", "t1-c3", "u"]


async def test_a_wrong_key_that_was_sent_ahead_locks_and_cancels_what_follows(phone, site):
    (ann,) = await site.lobby("ann", games=("black-hole",), any_deal=False, seed="lock")
    await sit_down(phone, ann, "Lok", link(site, ann.lobby.code))
    run, line = own_run(site, ann, "Lok"), site.room(ann).race.state.deal.solution
    game = Game(run.rules, run.now)
    first = "".join(keys_along(game, line[:2]))
    legal = [keys_for(game.rules, game.now, move) for move in game.legal_moves()]
    wrong = next(pile.key for pile in game.rules.piles if pile.key and pile.key not in legal)
    await type_keys(phone, [first + wrong + legal[0]])
    await expect(phone.locator(".message")).to_contain_text("locked for a second")
    await shows_own(phone, game.rules, game.now)
    assert run.now == game.now


async def test_chat_outlasts_a_reload_and_leaving_the_daily_deal_warns(phone, site):
    (ann,) = await site.lobby("ann")
    await phone.goto(link(site, ann.lobby.code))
    await expect(phone.locator(".racers")).to_contain_text("ann")
    ann.send(p.Say("hello"))
    await expect(phone.get_by_role("log")).to_have_text("ann hello")
    await phone.reload()
    await expect(phone.get_by_role("log")).to_have_text("ann hello")

    await phone.goto(link(site))
    await phone.get_by_role("button", name="Daily deal").first.tap()
    await give_name(phone, "Day", "Continue")
    await seated(phone)
    await press(phone, "Menu")
    await press(phone, "Leave the room")
    await expect(phone.get_by_role("dialog")).to_contain_text("your only try at today’s deal")
    await press(phone, "Leave")
    await phone.get_by_role("button", name="Daily deal").first.tap()
    await expect(phone.get_by_role("link", name="Today’s table")).to_be_visible()


async def test_a_very_long_column_can_be_read_and_tapped_on_a_phone_held_sideways(phone, site):
    (ann,) = await site.lobby("ann", games=("spider-gigantic",))
    await sit_down(phone, ann, "Gig", link(site, ann.lobby.code))
    run = own_run(site, ann, "Gig")
    piles, column = list(run.now.piles), run.rules.columns[0]
    piles[column] = bytes(13 - n % 13 for n in range(36))
    run.now = run.now._replace(piles=tuple(piles))
    await phone.set_viewport_size({"width": 844, "height": 390})
    await phone.reload()
    await shows_own(phone, run.rules, run.now)
    boxes = await phone.locator('.felt .half[aria-label^="t1 "]').evaluate_all(
        "(cards) => cards.map((card) => card.getBoundingClientRect().toJSON())"
    )
    assert len(boxes) == 35
    assert min(b["y"] - a["y"] for a, b in zip(boxes, boxes[2:], strict=False)) >= 12
    await phone.mouse.move(boxes[-3]["x"] + 12, boxes[-3]["y"] + 8)
    await phone.mouse.down()
    await phone.mouse.move(400, 200)
    await expect(phone.locator(".dragged")).to_have_count(4)


async def test_own_cards_glide_unless_motion_is_reduced(phone, site):
    (ann,) = await site.lobby("ann", seed="ms-1")
    await sit_down(phone, ann, "Gil", link(site, ann.lobby.code))
    await phone.evaluate("addEventListener('transitionrun', (e) => e.target.dataset.glided = '')")
    await phone.keyboard.type("1a")
    await expect(phone.locator(".time-taken")).to_contain_text("1 move")
    await phone.emulate_media(reduced_motion="no-preference")
    await phone.keyboard.type("2s")
    await expect(phone.locator(".card[data-glided]")).to_have_attribute("aria-label", "c2 9♣")


async def test_a_team_shares_a_board_between_a_phone_and_a_terminal(phone, site):
    ann, bob = await site.lobby("ann", "bob", seed="ms-1", coop=True)
    bob.send(p.Ready())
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
    bob.send(p.GiveUp())
    await expect(phone.locator(".message")).to_contain_text("bob gave up")
    await give_up(phone)
    await expect(phone.locator(".message")).to_contain_text("until your teammates do too")
    await ann.until(
        lambda: [each.name for each in ann.lobby.racers if each.gave_up] == ["bob", "Cleo"]
    )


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


async def test_a_racer_sees_their_own_progress_and_then_the_solution(phone, site):
    (ann,) = await site.lobby("ann", games=("golf",), any_deal=False)
    await sit_down(phone, ann, "Sol", link(site, ann.lobby.code))
    run, line = own_run(site, ann, "Sol"), site.room(ann).race.state.deal.solution
    finger, game = await Finger.on(phone), Game(run.rules, run.now)
    while not game.rules.progress(game.now):
        await finger.play(game, line[game.moves])
        await shows_own(phone, game.rules, game.now)
    await expect(phone.locator(".rival.own")).to_contain_text("1/35")
    await press(phone, "Chat")  # There, the count of a rival's moves would be out of date.
    await expect(phone.locator(".standing", has_text="Sol")).to_contain_text("move")
    await expect(phone.locator(".standing", has_text="ann")).not_to_contain_text("move")
    await press(phone, "Back to the game")
    ann.send(p.GiveUp())
    await give_up(phone)
    await phone.get_by_role("link", name="Solution").tap()
    await expect(phone.locator(".results h2")).to_contain_text("The solution, in")
    await phone.get_by_label("Timeline").press("End")
    await expect(phone.locator('.card[aria-label^="t"]')).to_have_count(0)
    await expect(phone.locator(".standing")).to_contain_text("solved")


async def test_no_press_is_lost_in_silence_while_the_connection_is_down(phone, site):
    (ann,) = await site.lobby("ann", seed="ms-1")
    async with bad_line(site.port, round_trip=0) as line:

        async def cut():
            line.down = True
            line.cut()
            await expect(phone.get_by_text("Reconnecting…")).to_be_visible()

        await sit_down(phone, ann, "Ida", f"{line.url.replace('ws', 'http')}/{ann.lobby.code}")
        ann.send(p.GiveUp())
        await cut()
        await give_up(phone)
        line.down = False
        await expect(phone.locator(".results h2")).to_be_visible()
        await cut()
        await press(phone, "Rematch")
        await expect(phone.locator(".toast")).to_contain_text("Not connected")
        await phone.goto("about:blank")
    forgive(phone, "WebSocket conn")


async def test_the_results_show_every_place_and_who_is_ready(phone, site):
    ann, bob = await site.lobby("ann", "bob", seed="ms-1")
    bob.send(p.Ready())
    await sit_down(phone, ann, "Rae", link(site, ann.lobby.code))
    for racer in ann, bob:
        racer.send(p.GiveUp())
    await give_up(phone)
    await expect(phone.locator(".board").first).to_be_visible()
    await expect(phone.locator(".standings")).to_be_in_viewport(ratio=1)
    ann.send(p.Ready())
    await expect(phone.locator(".readiness")).to_have_text("Ready for a rematch: ann")
    await press(phone, "Rematch")
    await expect(phone.locator(".readiness")).to_have_text("Waiting for bob")


async def test_a_visitor_with_a_racers_name_can_still_watch(phone, tmp_path):
    async with serving(tmp_path, owner=secret_of("ann")) as site:
        (ann,) = await site.lobby("ann")
        await phone.goto(link(site, ann.lobby.code))
        await expect(phone.locator(".racers")).to_contain_text("ann")
        await expect(phone.locator(".access")).to_have_count(0)
        await give_name(phone, "Ann", "Race")
        await expect(phone.locator(".toast")).to_contain_text("pick another name")
        await press(phone, "Just watch")
        await expect(phone.locator(".access")).to_contain_text("let in guest #")
        name = await phone.locator(".access b").inner_text()
        await phone.reload()
        await expect(phone.locator(".access b")).to_have_text(name)
        await phone.goto("about:blank")


async def test_a_racer_who_opens_the_watch_link_gets_no_boards(phone, site):
    (ann,) = await site.lobby("ann", seed="ms-1")
    await sit_down(phone, ann, "Spy", link(site, ann.lobby.code))
    await phone.goto(watch_link(site, ann))
    await expect(phone.get_by_text("You are racing there")).to_be_visible()
    await expect(phone.locator(".card")).to_have_count(0)


async def test_a_challenge_says_why_it_refuses_a_name(phone, site):
    (ann,) = await site.race("ann", seed="ms-1")
    ann.send(p.GiveUp())
    await ann.until(lambda: ann.race.results)
    challenge = await ann.ask(p.Challenge(ann.race.info.id), p.Challenged)
    await phone.goto(link(site, challenge.code))
    await expect(phone.get_by_label("Your name")).to_be_visible()
    heard = []
    phone.on("websocket", lambda socket: socket.on("framereceived", heard.append))
    await give_name(phone, "ann", "Accept")
    await wait_until(lambda: any('"challenge_table"' in message for message in heard))
    await phone.evaluate("new Promise(requestAnimationFrame)")
    await expect(phone.locator(".challenge .warning")).to_contain_text("ann")


async def test_a_phone_held_sideways_fits_the_chat_and_the_results(phone, site):
    ann, bob = await site.lobby("ann", "bob", seed="ms-1")
    bob.send(p.Ready())
    await phone.set_viewport_size({"width": 844, "height": 390})
    await sit_down(phone, ann, "Sid", link(site, ann.lobby.code))
    await press(phone, "Chat")
    for part in ".side-close", ".standings", ".chat input >> nth=0":
        await expect(phone.locator(part)).to_be_in_viewport(ratio=1)
    await press(phone, "Back to the game")
    await give_up(phone)
    await expect(phone.locator(".own-result")).to_contain_text("Your game is over: gave up")
    for racer in ann, bob:
        racer.send(p.GiveUp())
    await expect(phone.locator(".results h2")).to_be_visible()
    await expect(phone.locator(".standings")).to_be_in_viewport(ratio=1)


async def test_a_latecomer_gets_ready_and_a_question_ends_with_its_game(phone, site):
    (ann,) = await site.lobby("ann", seed="ms-1")
    ann.send(p.Start())
    await reach("running", ann)
    await phone.goto(link(site, ann.lobby.code))
    await give_name(phone, "Lat")
    await expect(phone.get_by_text("You have a place for when it is over")).to_be_visible()
    ann.send(p.GiveUp())
    await press(phone, "I’m ready")
    ann.send(p.Ready())
    await seated(phone)
    await press(phone, "Menu")
    await press(phone, "Give up")
    ann.send(p.Kick("Lat"))
    await expect(phone.get_by_role("dialog")).to_have_count(0)


async def test_a_screen_readers_button_moves_the_run_that_its_card_now_heads(phone, site):
    home = [" ".join(rank + suit for rank in "A23456789") for suit in "CDHS"]
    columns = "KS JS", "KH QH", "KC TH", "TC JC QC", "TD JD QD KD", "TS JH QS"
    rows = [f"f{n}: {cards}" for n, cards in enumerate(home, 1)]
    rows += [f"t{n}: {cards}" for n, cards in enumerate(columns, 1)]
    board = "\n".join(["game: freecell", *rows])
    (ann,) = await site.lobby("ann", games=("freecell",), board=board)
    await sit_down(phone, ann, "Eve", link(site, ann.lobby.code))
    moves, piles = phone.get_by_role("group", name="Moves"), phone.get_by_label("Piles")
    for name, shown in (
        ("10 of hearts from column 3 to column 1", "jack of spades, 10 of hearts"),
        ("jack of spades from column 1 to column 2", "queen of hearts, jack of spades, 10 of"),
    ):
        await moves.get_by_role("button", name=name).dispatch_event("click")
        await expect(piles).to_contain_text(shown)
