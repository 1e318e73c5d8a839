"""Asking about seasons."""

from solrace import protocol as p
from solrace.errors import BadInput
from solrace_client.session.session import Session


async def fetch_seasons(session: Session) -> list[p.SeasonListing]:
    """None from a server that is too old to have any."""
    try:
        return (await session.ask(p.GetSeasons(), p.Seasons)).seasons
    except p.Rejected as error:
        if error.code != "bad_request":
            raise
        return []


async def fetch_season(session: Session, name: str) -> p.SeasonTable:
    """With all of its nights. If one ends while they are coming, they are fetched again."""
    try:
        season = await session.ask(p.GetSeason(name), p.SeasonTable)
    except p.Rejected as error:
        if error.code != "bad_request":
            raise
        raise BadInput("This server is too old for seasons; ask its operator to upgrade") from None
    while len(season.nights) < season.played:
        more = await session.ask(p.GetSeason(name, len(season.nights)), p.SeasonTable)
        if more.table != season.table or not more.nights:
            return await fetch_season(session, name)
        season.nights += more.nights
    return season
