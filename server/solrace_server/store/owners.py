"""Who owns which name, and who is banned. Changes are written by the journal's next commit."""

from typing import Any, NamedTuple

from solrace.text import name_key
from solrace_server.store.database import Damaged, store_errors
from solrace_server.store.journal_file import JournalFile
from solrace_server.store.skeletons import all_skeletons, usual_skeletons


class _Recent(NamedTuple):
    token: bytes | None
    commit: int


class Owners:
    def __init__(self, file: JournalFile, changes: list[tuple[Any, ...]]) -> None:
        self._file, self._changes = file, changes
        self.damage: Damaged | None = None
        # Names that have changed hands since the last sync, which SQLite does not know yet.
        self._recent: dict[str, _Recent] = {}
        self._recent_skeletons: dict[str, str] = {}

    def owner(self, key: str) -> bytes | None:
        if recent := self._recent.get(key):
            return recent.token
        rows = self._rows("SELECT token FROM names WHERE key = ?", key)
        return rows[0] if rows else None

    def lookalike(self, name: str) -> str | None:
        """The key of another owned name that this one could be taken for."""
        own = name_key(name)
        for skeleton in sorted(all_skeletons(name, self._starts_a_skeleton)):
            keys = self._rows("SELECT key FROM skeletons WHERE skeleton = ?", skeleton)
            for key in self._recent_skeletons.get(skeleton, own), *keys:
                if key != own and self.owner(key):
                    return key
        return None

    def _starts_a_skeleton(self, start: str) -> bool:
        after = self._rows("SELECT skeleton FROM skeletons WHERE skeleton >= ? LIMIT 1", start)
        return any(each.startswith(start) for each in (*after, *self._recent_skeletons))

    def claim(self, name: str, token: bytes) -> None:
        key = name_key(name)
        self._recent[key] = _Recent(token, self._file.last_id + 1)
        self._changes.append(("claim name", key, token))
        for skeleton in usual_skeletons(name):
            self._recent_skeletons[skeleton] = key
            self._changes.append(("add skeleton", skeleton, key))

    def free(self, key: str) -> None:
        self._recent[key] = _Recent(None, self._file.last_id + 1)
        self._changes += ("free name", key), ("drop skeletons", key)

    def forget_synced(self) -> None:
        synced = self._file.last_id - len(self._file.unsynced)
        self._recent = {key: each for key, each in self._recent.items() if each.commit > synced}
        self._recent_skeletons = {
            skeleton: key for skeleton, key in self._recent_skeletons.items() if key in self._recent
        }

    def bans(self) -> set[str]:
        """As they were when the journal was opened."""
        return set(self._rows("SELECT banned FROM bans"))

    def ban(self, banned: str) -> None:
        self._changes.append(("ban", banned))

    def unban(self, banned: str) -> None:
        self._changes.append(("unban", banned))

    def _rows(self, sql: str, *values: object) -> list[Any]:
        try:
            with store_errors(self._file.path):
                return [value for (value,) in self._file.read(sql, *values)]
        except Damaged as damage:
            self.damage = damage
            raise
