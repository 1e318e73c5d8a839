"""One person's only attempt at the day's deal."""

from solrace.rules import Rules
from solrace.settings import Settings
from solrace_server.logic.policies.attempt import Attempt


class Daily(Attempt, frozen=True, tag="daily"):
    purpose = "daily"
    embargoed = True

    @staticmethod
    def settings(rules: Rules) -> Settings:
        return Settings((rules.spec,), watch="sealed")
