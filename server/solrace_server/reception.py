"""How a connection gets a name, and finds its way into a room and out again."""

import asyncio
import hashlib
import hmac
import secrets
from datetime import UTC, datetime

from solrace import protocol as p
from solrace.games import rules_for
from solrace.protocol import Rejected
from solrace.scoring import Player
from solrace.settings import Settings
from solrace.text import clean_code, clean_name, name_key
from solrace_server.channel import Channel
from solrace_server.dealer import Order
from solrace_server.gateway.link import Link
from solrace_server.hub import Hub
from solrace_server.logic.commands import obey
from solrace_server.logic.race import Deal
from solrace_server.logic.room import PATIENCE, fresh_seed

_GHOSTS = 12
_GUEST = "guest #"


def token_of(secret: str) -> bytes:
    """Secrets are long and random, so a plain hash keeps them."""
    return hashlib.sha256(secret.encode()).digest()


def today() -> str:
    return datetime.now(UTC).date().isoformat()


def greet(hub: Hub, link: Link, hello: p.Hello) -> p.Welcome:
    if hello.version != p.VERSION:
        fix = "upgrade Solrace" if hello.version < p.VERSION else "ask its operator to upgrade"
        text = f"The server speaks protocol {p.VERSION} and you speak {hello.version}; {fix}"
        raise Rejected("version", text)
    if not hello.name.strip():
        link.player = Player(f"{_GUEST}{secrets.randbelow(10**6):06}")
        link.key = name_key(link.player.name)
        return p.Welcome(link.player.name, [])
    name = clean_name(hello.name)
    key, token = name_key(name), token_of(hello.secret)
    if len(hello.secret) < 16:
        raise Rejected("bad_request", "A secret is at least 16 characters long")
    if key.startswith(_GUEST) or key.endswith("(bot)"):
        raise Rejected("name", f"The name {name} is kept for the server's use; pick another")
    if f"name:{key}" in hub.doorman.bans:
        raise Rejected("banned", f"The name {name} is banned from this server")
    # On a player's own server a name is held only while it is in use, and so is a bot's anywhere.
    owner = None if hub.owner else hub.journal.owner(key)
    if owner and not hmac.compare_digest(owner, token):
        raise Rejected("name", f"The name {name} is taken on this server; pick another")
    if not (owner or hub.owner or hello.bot):
        hub.doorman.new_names.spend(link.address)
        hub.journal.claim(key, token)
    link.player, link.key, link.token = Player(name, hello.bot), key, token
    link.caster = key in hub.casters
    return p.Welcome(name, sorted(channel.room.code for channel in _places(hub, link)))


def _places(hub: Hub, link: Link) -> list[Channel]:
    channels = hub.places.get(link.key, ())
    return [each for each in channels if each.room.members[link.key].token == link.token]


def enter(hub: Hub, link: Link, entry: p.Open | p.Join | p.Watch | p.Quick) -> None:
    _check_free(link, racing=not isinstance(entry, p.Watch))
    own = (channel.room.code for channel in _places(hub, link))
    if not (isinstance(entry, p.Join) and clean_code(entry.code) in own):
        hub.doorman.commands.spend(link.address)
    match entry:
        case p.Watch():
            _watch(link, _find(hub, link, entry.code))
        case p.Join():
            _join(hub, link, _find(hub, link, entry.code))
        case p.Open():
            settings = _vetted(hub, entry.settings)
            _check_may_open(hub, link)
            _join(hub, link, hub.open(settings, "race", link.address))
        case p.Quick():
            _join(hub, link, _queue(hub, link, entry.game))


def _check_free(link: Link, racing: bool) -> None:
    if link.channel:
        raise Rejected("not_allowed", "Leave the race that you are in first")
    if racing and not link.token:
        raise Rejected("not_allowed", "A guest can only watch; say hello with a name to race")


def _check_may_open(hub: Hub, link: Link) -> None:
    if hub.owner and link.token != hub.owner:
        raise Rejected("not_allowed", "Only its host can open races on this server")
    if hub.opened[link.address] >= (most := hub.config.limits.races_per_address):
        raise Rejected("limit", f"Your address has opened {most} races (limits.races_per_address)")


def _vetted(hub: Hub, settings: Settings) -> Settings:
    most = hub.config.limits.race_minutes
    if most and settings.limit is not None and not 0 < settings.limit <= 60 * most:
        raise Rejected("limit", f"A race here lasts at most {most} minutes (limits.race_minutes)")
    return settings.checked()


def _find(hub: Hub, link: Link, code: str) -> Channel:
    channel = hub.channels.get(clean_code(code))
    # Somebody else's guessing from the same address must not keep a racer from their seat.
    if channel not in _places(hub, link):
        hub.doorman.wrong_codes.check(link.address)
    if channel is None:
        hub.doorman.wrong_codes.spend(link.address)
        raise Rejected("not_found", "No race has that code; check it, or it may have ended")
    if link.key in channel.room.barred:
        raise Rejected("not_allowed", "The host removed you from this race")
    return channel


def _watch(link: Link, channel: Channel) -> None:
    room = channel.room
    if room.settings.watch_mode == "off":
        raise Rejected("not_allowed", "This race is closed to watchers")
    if link.key in room.members:
        raise Rejected("name", "You are racing there; join it, or watch under another name")
    channel.attach(link, watcher=True)


def _join(hub: Hub, link: Link, channel: Channel) -> None:
    room, limits = channel.room, hub.config.limits
    try:
        if link.key not in room.members:
            if link.caster and room.settings.watch_mode != "live":
                raise Rejected("not_allowed", "A caster cannot enter a sealed race")
            if len(_places(hub, link)) >= limits.races_per_player:
                text = f"You are in {limits.races_per_player} races (limits.races_per_player)"
                raise Rejected("limit", text)
        room.admit(link.player, link.token, limits.racers, hub.clock.now())
    finally:
        hub.act(channel)  # A new room that nobody got into closes here.
    if room.code in hub.channels:
        channel.attach(link, watcher=False)


def _queue(hub: Hub, link: Link, game: str) -> Channel:
    rules = rules_for(game)
    for channel in hub.channels.values():
        room = channel.room
        if room.kind == "quick" and room.phase == "lobby" and room.rules is rules:
            bots = any(member.player.bot for member in room.members.values())
            if link.key in room.members or not (bots or len(room.members) >= link.limits.racers):
                return channel
    _check_may_open(hub, link)
    settings = Settings((rules.spec,), public=True, rated=rules.has_choices)
    return hub.open(settings, "quick", link.address)


async def enter_daily(hub: Hub, link: Link, game: str) -> None:
    _check_free(link, racing=True)
    spec, day = rules_for(game).spec, today()
    for channel in _places(hub, link):
        room = channel.room
        if room.day and room.rules.spec == spec and room.phase != "results":
            return _join(hub, link, channel)
    if link.player.bot:
        raise Rejected("not_allowed", "The daily deal is for people")
    _check_may_open(hub, link)
    archive = hub.archive
    deal = await archive.daily_deal(day, spec) or await archive.daily_deal(
        day, spec, await _new_deal(hub, spec, link.address)
    )
    _, ghosts, _ = await archive.daily_table(day, spec)
    if not await archive.begin_attempt(day, spec, link.key):
        raise Rejected("not_allowed", f"You have had today's {spec}; a new deal comes at 00:00 UTC")
    if day != today():  # Midnight came while we waited, and that day's records may be open.
        await archive.cancel_attempt(day, spec, link.key)
        return await enter_daily(hub, link, game)
    channel = hub.open(Settings((spec,), watch="sealed"), "daily", link.address)
    room = channel.room
    room.day, room.attempt, room.deal, room.starting = day, link.key, deal, True
    room.ghosts = ghosts[:_GHOSTS]
    # Closing the empty room gives back the attempt of somebody who did not wait.
    return _join(hub, link, channel) if link.open and not link.channel else hub.act(channel)


async def _new_deal(hub: Hub, game: str, address: str) -> Deal:
    if not rules_for(game).needs_proof:
        return Deal(game, fresh_seed(), "needless")
    if deal := hub.dealer.take(game):
        return deal
    found: asyncio.Future[Deal] = asyncio.Future()
    order = Order(game, "", address, found.set_result)
    hub.dealer.order(order)
    try:
        await asyncio.wait([found], timeout=2 * PATIENCE / 1000)  # A whole day depends on it.
    finally:
        hub.dealer.cancel(order)
    return found.result() if found.done() else Deal(game, fresh_seed())


def command(hub: Hub, link: Link, channel: Channel, message: p.Command) -> None:
    room = channel.room
    if link in channel.watchers:
        raise Rejected("not_allowed", "A watcher cannot do that")
    if not (isinstance(message, p.GiveUp) and room.race and room.race.is_in(link.key)):
        hub.doorman.commands.spend(link.address)
    if isinstance(message, p.Configure):
        message = p.Configure(_vetted(hub, message.settings))
        if message.settings.watch_mode != "live" and hub.casters & room.members.keys():
            raise Rejected("not_allowed", "A race with a caster in it cannot be sealed")
    if isinstance(message, p.Kick):
        victim = name_key(message.name)
        if victim not in room.members and all(each.key != victim for each in channel.watchers):
            raise Rejected("not_found", "Nobody here has that name")
    obey(room, link.key, message, hub.clock.now())
    if isinstance(message, p.Kick | p.Configure):
        for watcher in list(channel.watchers):
            if watcher.key in room.barred or room.settings.watch_mode == "off":
                channel.evict(watcher, "The host has closed the race to you")
    hub.settle(channel)


def leave(hub: Hub, link: Link, for_good: bool) -> None:
    """A dropped line keeps its place for a while; leaving gives it up."""
    if not (channel := link.channel):
        return
    watcher = link in channel.watchers
    channel.detach(link)
    room, now = channel.room, hub.clock.now()
    if not watcher:
        if for_good:
            room.remove(link.key, now)
        elif link.key in room.members:
            room.members[link.key].away_since = now
        hub.act(channel)
