"""Every action that changes something goes in the audit log, as the operator typed it."""

import re
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import NamedTuple

from solrace.text import printable
from solrace_server.api.admin.channel import Action, Order
from solrace_server.rooms.services import Services


class Change(NamedTuple):
    """What an action gives, if a sentence alone will not do."""

    answer: object
    details: str
    """For the log, in place of what was typed."""
    finish: Callable[[], Awaitable[None]] | None = None
    """Slow work that follows from the change. The answer waits for it, and the log does not."""


def audited(actions: Mapping[str, Action], services: Services) -> dict[str, Action]:
    """Lists and refusals change nothing. Answers stay out of the log, since some hold secrets."""

    async def carry_out(name: str, order: Order) -> object:
        done = await actions[name](order)
        if isinstance(done, str):
            done = Change(done, _as_typed(order))
        if not isinstance(done, Change):
            return done
        await services.stores.audit.add(services.clock.timestamp(), "operator", name, done.details)
        if done.finish:
            await done.finish()
        return done.answer

    return {name: partial(carry_out, name) for name in actions}


def _as_typed(order: Order) -> str:
    words = order.words.copy()
    for name, value in order.options.items():
        if name == "hosts" and value is not None:
            words += [f"--host {each}" for each in value] or ["--any-host"]
        elif value is not None:
            words.append(f"--{name}" if value is True else f"--{name} {value}")
    # The path of a webhook's address is its secret.
    return printable(re.sub(r"(://)(?:[^/\s]*@)?([^/?\s]*)\S*", r"\1\2/…", " ".join(words)))
