"""The operator's say over the record: all of history, voids, renames and erasures."""

from collections.abc import Awaitable, Callable
from functools import partial

from solrace.errors import BadInput, quoted
from solrace.text import clean_code, clean_name, clean_text, name_key, room_code
from solrace_server.api.admin.audit import Change
from solrace_server.api.admin.channel import Action, Order
from solrace_server.api.corrections import Corrector
from solrace_server.api.names import check_new
from solrace_server.rooms.registry import Registry
from solrace_server.store.corrections import Target
from solrace_server.store.figures import game_lock
from solrace_server.store.stores import Stores

_MOST_ROWS = 500
"""In one answer, which the event loop must encode. The command asks again for more."""
_LONGEST_REASON = 200


class RecordAdmin:
    def __init__(self, stores: Stores, rooms: Registry, corrector: Corrector) -> None:
        self._rooms = rooms
        self._stores, self._store, self._corrector = stores, stores.corrections, corrector
        self.actions: dict[str, Action] = {
            "history": self._history,
            "void": self._void,
            "unvoid": self._unvoid,
            "rename": self._rename,
            "erase": self._erase,
            "audit": self._audit,
        }

    async def _history(self, order: Order) -> object:
        return await self._store.history(name_key(order.subject), *_page(order))

    async def _audit(self, order: Order) -> object:
        return await self._stores.audit.entries(*_page(order))

    async def _void(self, order: Order) -> Change:
        race = await self._find("".join(order.words[:1]))
        words = [*order.words[1:], order.options.get("reason", "")]
        reason = clean_text(" ".join(words), "A reason", _LONGEST_REASON)
        if race.void and not reason:
            raise BadInput(f"{race.id} is void already; give a reason to change the one it has")
        if race.match_goes_on and await self._rooms.find(room_code(race.id)):
            raise BadInput(
                f"{race.id} is a round of a match that is under way; "
                "have its host void the round first, or wait for the match to end"
            )
        await self._store.set_void(race, reason)
        done = f"Voided {race.id}; 'solrace admin unvoid {race.id}' undoes that"
        return Change(done, f"{race.id} {reason}".strip(), self._rebuild(race))

    async def _unvoid(self, order: Order) -> Change:
        if not (race := await self._find(order.subject)).void:
            raise BadInput(f"{race.id} is not void")
        await self._store.set_void(race, None)
        return Change(f"{race.id} counts again", race.id, self._rebuild(race))

    def _rebuild(self, race: Target) -> Callable[[], Awaitable[None]]:
        return partial(self._corrector.finish, game_lock(race.game))

    async def _find(self, id: str) -> Target:
        if not (races := await self._store.find(clean_code(id))):
            raise BadInput(f"No race has the id {quoted(id)}; 'solrace admin history' lists them")
        if len(races) > 1:
            raise BadInput(
                f"That room has had several races, {races[0].id} to {races[-1].id}; name one"
            )
        return races[0]

    async def _rename(self, order: Order) -> Change:
        if len(order.words) != 2:
            raise BadInput(
                "Give the old name and the new one, with quotes round one that has spaces"
            )
        old, new = map(clean_name, order.words)
        check_new(new, None)
        await self._corrector.rename(name_key(old), new)
        return Change(f"Renamed {old} to {new}", f"{old} to {new}", self._corrector.finish_names)

    async def _erase(self, order: Order) -> Change:
        change = await self._corrector.erase(name_key(name := clean_name(order.subject)))
        done = f"Erased {name}; their races now show '{change.new}'"
        if step := self._store.database.after_scrubbing():
            done += f". To clear the last traces from the database's files, {step}"
        return Change(done, change.new, self._corrector.finish_names)


def _page(order: Order) -> tuple[int, int]:
    """The number that the rows come before, and how many there are."""
    return order.options.get("before", 2**62), min(
        order.options.get("count", _MOST_ROWS), _MOST_ROWS
    )
