"""The kinds of room. A new kind is a file here, and a name in `AnyPolicy`."""

from solrace_server.logic.policies.challenge import Challenge
from solrace_server.logic.policies.daily import Daily
from solrace_server.logic.policies.hosted import Hosted
from solrace_server.logic.policies.practice import Practice
from solrace_server.logic.policies.quick import Quick

AnyAttempt = Daily | Challenge | Practice
AnyPolicy = Hosted | Quick | AnyAttempt

__all__ = ["AnyAttempt", "AnyPolicy", "Challenge", "Daily", "Hosted", "Practice", "Quick"]
