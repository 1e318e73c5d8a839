"""Answers about races past and present. None of them holds up a race."""

import asyncio
from datetime import date
from heapq import nsmallest

from solrace import protocol as p
from solrace.broadcast import replay
from solrace.errors import quoted
from solrace.games import rules_for
from solrace.protocol import Rejected
from solrace.record import read_record
from solrace.text import clean_code, name_key
from solrace_server.gateway.link import Link
from solrace_server.hub import Hub
from solrace_server.reception import today
from solrace_server.store.archive import Stored

_MOST_LISTED = 200


def public_races(hub: Hub) -> p.Races:
    """Open lobbies first, and then the most watched."""
    public = (channel for channel in hub.channels.values() if channel.room.settings.public)
    best = nsmallest(
        _MOST_LISTED, public, key=lambda c: (c.room.phase != "lobby", -len(c.watchers))
    )
    return p.Races([channel.listing() for channel in best])


async def answer(hub: Hub, link: Link, query: p.Query) -> bytes:
    """The answer, framed."""
    archive = hub.archive
    match query:
        case p.GetHistory():
            count = max(1, min(query.count, _MOST_LISTED))
            return link.pack(p.History(await archive.history(_reader(hub, link), count)))
        case p.GetRecord():
            stored = await _record(hub, link, query.id)
            return link.pack(p.RecordText(stored.id, stored.text))
        case p.GetReplay():
            return await _replay(hub, link, await _record(hub, link, query.id))
        case p.GetTop():
            return link.pack(p.Forms(await archive.top(rules_for(query.game).spec, query.by)))
        case p.GetStats():
            return link.pack(p.Forms(await archive.stats(name_key(query.name))))
        case p.GetDaily():
            rules, day = rules_for(query.game), _day(query.day)
            count, standings, records = await archive.daily_table(day, rules.spec)
            shown = [] if _in_play(hub, day, rules.spec) else records
            return link.pack(
                p.DailyTable(rules.spec, day, rules.scores[0], count, standings, shown)
            )


def _reader(hub: Hub, link: Link) -> str | None:
    """Whose private races a connection may list; None for everybody's."""
    if hub.owner:  # Names prove nothing on a player's own server.
        return None if link.token == hub.owner else ""
    return link.key if link.token and not link.player.bot else ""


async def _record(hub: Hub, link: Link, id: str) -> Stored:
    id, reader = clean_code(id), _reader(hub, link)
    if link.channel and link.seat is not None and id.startswith(link.channel.room.code):
        reader = link.key
    # Paid for in advance, or a burst of guesses would all be looked up before the first failed.
    hub.doorman.wrong_codes.spend(link.address)
    stored = await hub.archive.record(id, reader)
    if stored is None:
        raise Rejected("not_found", "No finished race has that id; 'solrace history' lists them")
    hub.doorman.wrong_codes.refund(link.address)
    if stored.day and _in_play(hub, stored.day, stored.game):
        raise Rejected(
            "not_allowed", "A daily deal stays closed until its day and last attempt end"
        )
    return stored


async def _replay(hub: Hub, link: Link, stored: Stored) -> bytes:
    """A whole audience asks for the same replay at once, so the latest few are shared."""
    key, made = (stored.id, link.pack), hub.replays
    if key not in made:
        job = asyncio.to_thread(lambda: link.pack(replay(read_record(stored.text))))
        made[key] = asyncio.ensure_future(job)
        if len(made) > 4:
            del made[next(iter(made))]
    return await asyncio.shield(made[key])


def _in_play(hub: Hub, day: str, game: str) -> bool:
    rooms = (channel.room for channel in hub.channels.values())
    return day >= today() or any(
        room.day == day and room.rules.spec == game and room.phase != "results" for room in rooms
    )


def _day(text: str) -> str:
    try:
        return date.fromisoformat(text.strip() or today()).isoformat()
    except ValueError:
        raise Rejected("bad_request", f"{quoted(text)} is not a day such as 2027-01-31") from None
