"""One of any number of attempts at a deal, with no countdown, and with help if it is wanted."""

from solrace_server.logic.policies.attempt import Attempt
from solrace_server.logic.policies.base import Timing


class Practice(Attempt, frozen=True, tag="practice"):
    purpose = "practice"
    allows_help = True

    def timing(self, usual: Timing) -> Timing:
        return usual._replace(countdown=0)
