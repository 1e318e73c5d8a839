"""The kinds of room. A new kind is a file here, and a name in `AnyPolicy`."""

from solrace_server.logic.policies.daily import Daily
from solrace_server.logic.policies.hosted import Hosted
from solrace_server.logic.policies.quick import Quick

AnyPolicy = Hosted | Quick | Daily

__all__ = ["AnyPolicy", "Daily", "Hosted", "Quick"]
