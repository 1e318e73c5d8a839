"""A fixture's date on the screen, the questions that set it, and the list of one's own."""

from datetime import datetime, timedelta
from urllib.parse import urlencode

from msgspec.structs import asdict, replace

from solrace import protocol as p
from solrace.schedule import Schedule
from solrace_client.session import Session
from solrace_client.target import Target
from solrace_client.text.dates import date_in_words, own_zone, read_when
from solrace_client.text.rows import clip, grid
from solrace_client.tui.app import App
from solrace_client.tui.screens.dialogs import ask, choose

REPEATS = {0: "no", **{days: Schedule("", every=days).repeat for days in (1, 7, 14, 28)}}


def shown_date(app: App, fixture: p.FixtureDate) -> str:
    """In the reader's zone. A gateway does not know that, so there it is the fixture's own."""
    zone = "" if app.environment.local else fixture.schedule.zone
    return date_in_words(datetime.fromisoformat(fixture.starts), zone)


def calendar_link(room: Target, schedule: Schedule) -> str:
    query = urlencode({"link": room.link, **asdict(schedule)})
    return f"{Target(room.url).link}fixture.ics?{query}"


async def ask_when(app: App, old: Schedule | None) -> Schedule | None:
    """The zone and the repeat stay those of the `old` schedule, unless a zone is typed."""
    zone = old.zone if old else own_zone() if app.environment.local else ""
    about = "Such as thu 20:00, tomorrow 8pm or 14 jan 19:30. "
    if zone:
        about += f"The zone is {zone}, unless you add another."
    else:
        about += "Add your time zone or its city, such as London."
    return await ask(
        app, "When", about, lambda text: read_when(text, zone, old.every if old else 0)
    )


async def ask_repeat(app: App, fixture: p.FixtureDate) -> Schedule | None:
    """The new repeat counts from the date that the fixture is at."""
    n = await choose(app, "Repeat", grid(["repeat"], ([each] for each in REPEATS.values())), "use")
    if n is None:
        return None
    starts = datetime.fromisoformat(fixture.starts)
    current = fixture.schedule.after(starts - timedelta(seconds=1)) or fixture.schedule
    return replace(current, every=[*REPEATS][n])


async def pick_fixture(app: App, session: Session, public_url: str) -> str | None:
    """The code of one of the player's own."""
    fixtures = (await app.wait("Fetching", session.ask(p.GetFixtures(), p.Fixtures))).fixtures
    rows = [
        [
            "under way now" if each.fixture.begun else shown_date(app, each.fixture),
            each.fixture.schedule.repeat,
            clip(each.title, 12),
            Target(public_url, each.code).link,
        ]
        for each in fixtures
        if each.fixture
    ]
    empty = "You have no fixture on this server. Make one with: host --at 'thu 20:00' --every week"
    table = grid(["next date", "", "game", "link"], rows)
    n = await choose(app, "Your fixtures", table, "open, to race or to change it", empty)
    return None if n is None else fixtures[n].code
