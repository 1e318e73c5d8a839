"""Everything that a client needs but a screen. docs/bots.md shows it in use."""

from solrace_client.session.connection import Unreachable
from solrace_client.session.hand import Hand
from solrace_client.session.race import RaceView
from solrace_client.session.session import Session

__all__ = ["Hand", "RaceView", "Session", "Unreachable"]
