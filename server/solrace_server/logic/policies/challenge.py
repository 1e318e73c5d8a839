"""One person's only attempt at a deal that somebody else has played and sent."""

from solrace_server.logic.policies.attempt import Attempt


class Challenge(Attempt, frozen=True, tag="challenge"):
    purpose = "challenge"

    @property
    def deal_is_known(self) -> bool:
        return True
