"""The page of a room: who gets the boards, what outlasts the room, overlays and phones."""

import re
from datetime import datetime

import pytest
from playwright.async_api import expect

from solrace import protocol as p
from solrace.lag import allowance
from solrace_server.api import downloads
from tests.e2e.pages import DESK, PHONE, STRAYS, board, forgive, link, shows_hand, watch_link
from tests.lines import winning_line
from tests.serving import play, reach, serving

pytestmark = pytest.mark.asyncio(loop_scope="session")

SIDEWAYS = {"width": 932, "height": 380}
IN_VIEW = """(rows) => rows.filter((row) => {
    const { left, top, bottom, width } = row.getBoundingClientRect();
    const at = (y) => document.elementFromPoint(left + width / 2, y);
    return [top + 2, bottom - 2].every((y) => row.contains(at(y)));
}).map((row) => row.querySelector("bdi").textContent)"""


async def give_up(*racers):
    for racer in racers:
        racer.send(p.GiveUp())
    await reach("results", *racers)


async def guest_name(page):
    return await page.locator(".sealed b").inner_text()


async def test_a_watcher_is_let_in_keeps_the_boards_and_is_turned_out(page, site):
    ann, _ = await site.race("ann", "bob", seed="ms-1")
    old_link, code_link = watch_link(site, ann), link(site, ann.lobby.code)
    await page.goto(code_link)
    await expect(page.locator(".sealed")).to_have_text("You get the boards when the race ends.")
    await page.get_by_role("button", name="Just watch").click()
    await expect(page.locator(".sealed")).to_contain_text("ask ann for the watch link")
    await expect(page.locator(".card")).to_have_count(0)

    name = await guest_name(page)
    ann.send(p.LetIn(name))
    await shows_hand(page, ann)
    await expect(page.locator(".viewers")).to_have_text(f"Boards shown to {name}")

    await site.watcher(ann, "cat")
    ann.send(p.TurnOut("cat"))
    await ann.until(lambda: watch_link(site, ann) != old_link)
    await page.wait_for_function("(key) => history.state.key === key", arg=ann.lobby.watch_key)
    await page.reload()
    await shows_hand(page, ann)
    for watcher in list(site.server.rooms.with_code(ann.lobby.code).audience.watchers):
        watcher.transport.abort()
    await play(ann, winning_line()[:3])
    await shows_hand(page, ann)
    assert page.url == code_link

    ann.send(p.TurnOut())
    await expect(page.locator(".sealed")).to_contain_text("The host has taken the boards away")
    await expect(page.locator(".card:visible")).to_have_count(0)
    await page.goto(old_link)
    await expect(page.locator(".sealed")).to_contain_text("This watch link is out of date")
    forgive(page, "WebSocket conn")


async def test_a_match_stays_at_its_link_after_its_racers_leave(page, tmp_path):
    async with serving(tmp_path, intermission=0) as site:
        ann, bob = await site.race("ann", "bob", games=("poker-squares",), rounds=2)
        await page.goto(watch_link(site, ann))
        for round in 1, 2:
            await ann.until(lambda n=round: ann.race and ann.race.info.id.endswith(f"-{n}"))
            await bob.until(lambda: bob.race and bob.race.info.id == ann.race.info.id)
            await play(ann, ["s-p1"])
            for racer in ann, bob:
                racer.send(p.GiveUp())
        await ann.until(lambda: ann.lobby.verdict)
        headline, last_round = ann.lobby.verdict.headline, ann.race.results.verdict.headline
        code = ann.lobby.code

        async def shows_the_match():
            await expect(page.locator(".results h2")).to_have_text(headline)
            await expect(page.locator(".match tbody tr")).to_have_text(["ann2", "bob0"])
            await expect(page.locator(".match .winner")).to_have_text(["ann"])
            await expect(page.locator(".rounds .dim")).to_have_text([last_round] * 2)

        await shows_the_match()
        await ann.leave()
        await bob.leave()
        await expect(page.get_by_role("status")).to_contain_text("Everybody has left")
        await shows_the_match()
        await page.reload()
        await shows_the_match()
        await page.locator(".rounds a").first.click()
        await expect(page.locator(".results .second")).to_have_text(f"Match: {headline}")
        assert page.url == link(site, f"{code}-1")


async def test_a_replay_has_its_date_ratings_teams_and_lag(page, site):
    ann, bob = await site.race("ann", "bob", games=("poker-squares",), teams=2, rated=True)
    await play(ann, [f"s-p{n}" for n in range(1, 25)])
    run = site.room(ann).race.runs[0]
    run.waits[24] = 200  # As the server notes when a card was slow to arrive.
    site.server.clock._offset += 30_000
    await play(ann, ["s-p25"])
    await give_up(bob)
    await page.goto(link(site, bob.race.info.id))
    await expect(page.locator(".results")).to_contain_text(str(datetime.now().year))
    await expect(page.locator(".match tbody tr")).to_have_text(["team 11", "team 20"])
    assert allowance(run.times, run.waits) == 200
    notes = re.compile(rf"lag −0.2 s{bob.race.results.ratings[0].after} \(\+\d+\) provisional")
    await expect(page.locator(".standing .notes").first).to_have_text(notes)
    await page.get_by_label("Timeline").press("End")
    await shows_hand(page, ann)


async def test_a_long_replay_arrives_in_parts(page, site):
    (ann,) = await site.race("ann", games=("klondike",))
    race = site.room(ann).race
    draw = race.rules.notation.parse("d")
    for _ in range(downloads._PART_BYTES // 20):
        race.make(0, draw, 1)
    site.server.clock._offset += 10
    await give_up(ann)
    parts = []
    page.on("websocket", lambda socket: socket.on("framereceived", parts.append))
    await page.goto(link(site, race.id))
    await page.get_by_label("Timeline").press("Home")
    await page.keyboard.press("End")
    await expect(page.locator(".standing")).to_contain_text(f"{race.runs[0].moves} moves")
    assert any('"replay_part"' in part for part in parts)
    await page.get_by_label("Timeline").fill("0")
    await page.keyboard.press("ArrowRight")
    await expect(page.locator(".standing .detail")).to_have_text("1 move")


async def test_no_link_is_a_dead_end(page, site):
    (ann,) = await site.race("ann")
    code, status = ann.lobby.code, page.get_by_role("status")
    await page.goto(watch_link(site, ann, ")."))
    await shows_hand(page, ann)
    await page.goto(link(site, f"{code}-1"))
    await page.wait_for_url(link(site, code))
    await page.goto(link(site, f"{code}-2"))
    await expect(status).to_have_text("That race has not been played yet. Watch its room")
    await page.goto(link(site, code[:-1]))
    await expect(status).to_contain_text("A code is 8 letters and digits")
    forgive(page, "404")

    (bob,) = await site.lobby("bob", public=True, watch="off")
    await status.get_by_role("link").click()
    await page.locator(".listing", has_text="hosted by bob").click()
    await expect(page.get_by_role("button", name="Race", exact=True)).to_be_visible()
    assert page.url == link(site, bob.lobby.code)
    await page.go_back()
    await page.get_by_label("Race code or link").fill(f" {watch_link(site, ann).lower()}. ")
    await page.keyboard.press("Enter")
    await shows_hand(page, ann)


async def test_a_refused_chat_message_stays_in_its_box(page, site):
    (ann,) = await site.lobby("ann")
    await page.goto(link(site, ann.lobby.code))
    box = page.get_by_label("Say something")
    await box.fill("a" * 301)
    await box.press("Enter")
    await expect(page.locator(".chat .warning")).to_contain_text("at most 300")
    await expect(box).to_have_value("a" * 301)


async def test_a_click_on_a_racer_who_moves_meanwhile_counts(page, site):
    ann, bob = await site.race("ann", "bob", seed="ms-1")
    await page.goto(watch_link(site, ann))
    row = page.locator(".standing", has_text="bob")
    await row.get_by_text("0 moves").hover(force=True)
    await page.mouse.down()
    await play(bob, winning_line()[:1])
    await expect(row).to_contain_text("1 move")
    await page.mouse.up()
    await expect(page.locator(".board.focus .name")).to_have_text("bob")


async def test_an_overlay_shows_a_whole_match_but_never_the_code(page, tmp_path):
    names = [f"A rather long name {n}" for n in range(10)]
    async with serving(tmp_path, countdown=1) as site:
        racers = await site.lobby(*names, games=("poker-squares",), rounds=2)
        host = racers[0]
        secrets = re.compile(f"{host.lobby.code}|{host.lobby.watch_key}")
        await page.clock.install()
        await page.set_viewport_size({"width": 700, "height": 560})
        await page.goto(watch_link(site, host, "?overlay=standings"))
        await expect(page.locator(".lobby h2")).to_be_visible()
        assert not secrets.search(await page.content())
        host.send(p.Start())
        await expect(page.locator(".countdown")).to_be_visible()
        await reach("running", *racers)
        await play(host, ["s-p1"])
        await give_up(*racers)
        await expect(page.locator(".results h2")).to_be_in_viewport()
        await expect(page.locator(".match tbody tr")).to_have_count(10)
        await expect(page.locator(".who").first).to_have_text(names[0])
        assert await page.locator(".who").first.evaluate(
            """(label) => { const own = label.getBoundingClientRect();
            const chart = label.closest(".chart").getBoundingClientRect();
            return own.top >= chart.top && own.right <= chart.right; }"""
        )
        # Rows glide to their final places in real time, which the page's clock does not skip.
        await page.evaluate("document.getAnimations().forEach((each) => each.cancel())")
        for rows in ".match tbody tr", ".standing":
            seen = set()
            for _ in range(12):
                seen.update(await page.locator(rows).evaluate_all(IN_VIEW))
                await page.clock.fast_forward(6000)
            assert seen == set(names), rows
        assert not secrets.search(await page.content())

        await page.set_viewport_size({"width": 1366, "height": 680})
        await page.goto(link(site, host.lobby.code))
        await expect(page.locator(".match tbody tr")).to_have_count(10)
        assert len(await page.locator(".match tbody tr").evaluate_all(IN_VIEW)) == 10
        cut = "(names) => names.filter((name) => name.scrollWidth > name.clientWidth).length"
        assert await page.locator("aside :is(.name, bdi)").evaluate_all(cut) == 0

        await page.goto(link(site, "22222222?overlay"))
        await expect(page.get_by_role("status")).to_be_visible()
        assert "22222222" not in await page.content()
        await page.goto(watch_link(site, host, "?overlay=board"))
        await expect(page.locator(".board")).to_be_visible()
    await expect(page.get_by_text("Reconnecting…")).to_be_visible()
    await page.goto("about:blank")
    forgive(page, "WebSocket conn")


async def test_a_phone_gives_a_long_column_the_screen(page, site):
    (ann,) = await site.race("ann", games=("spider",))
    run = site.room(ann).race.runs[0]
    column = next(n for n, pile in enumerate(run.rules.piles) if pile.fan == "down")
    piles = list(run.now.piles)
    piles[column] = bytes(1 + n % 13 for n in range(22))
    run.now = run.now._replace(piles=tuple(piles))
    await page.set_viewport_size(PHONE)
    await page.goto(watch_link(site, ann))
    cards = page.locator(f'.card[aria-label^="{run.rules.piles[column].name} "]')
    await expect(cards).to_have_count(22)
    tops = await cards.evaluate_all("(cards) => cards.map((c) => c.getBoundingClientRect().top)")
    assert (max(tops) - min(tops)) / 21 >= 12
    assert not await page.evaluate(STRAYS)


async def test_a_phone_held_sideways_shows_every_racer_and_score(page, site):
    racers = await site.race("ann", "bob", "cat", games=("poker-squares",), seed="sideways")
    await play(racers[0], [f"s-p{n}" for n in range(1, 25)])
    await page.set_viewport_size(SIDEWAYS)
    await page.goto(watch_link(site, racers[0]))
    await shows_hand(page, racers[0])
    await expect(page.locator(".board")).to_have_count(3)
    assert await page.locator(".order").evaluate("(list) => list.scrollHeight <= list.clientHeight")
    covered = """(board) => [...board.querySelectorAll(".caption")].filter((caption) => {
        const range = new Range();
        range.selectNodeContents(caption);
        const text = range.getBoundingClientRect();
        return [...board.querySelectorAll(".card")].map((card) => card.getBoundingClientRect())
            .some((card) => card.left < text.right - 1 && text.left < card.right - 1
                && card.top < text.bottom - 1 && text.top < card.bottom - 1);
    }).map((caption) => caption.textContent)"""
    for size in SIDEWAYS, PHONE, DESK:
        await page.set_viewport_size(size)
        await page.wait_for_function(f"() => !({STRAYS})()")
        assert await board(page, "ann").evaluate(covered) == []
