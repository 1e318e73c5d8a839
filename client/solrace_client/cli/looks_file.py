"""Reading looks.toml, and saying how to put a slip in it right."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from solrace.errors import BadInput, quoted
from solrace.text import printable
from solrace_client.table import KEY_NAMES
from solrace_client.tui.looks import KEYBOARDS, Looks

_CHOICES = {"theme": ("dark", "light"), "keyboard": tuple(KEYBOARDS)}
_NAMED_KEYS = (
    "space",
    "backspace",
    "tab",
    "enter",
    "escape",
    "up",
    "down",
    "left",
    "right",
    "c-g",
    "c-p",
)
_KEY_ALIASES = KEY_NAMES | {
    "undo": "backspace",
    "draw": "space",
    "esc": "escape",
    "return": "enter",
}
_SWITCHES = [field.encode_name for field in msgspec.structs.fields(Looks) if field.type is bool]
_TRUTHS = dict.fromkeys(("true", "on", "yes"), "true") | dict.fromkeys(
    ("false", "off", "no"), "false"
)
_QUOTES = "\"'“”„\u2018’«»"
_SETTING = re.compile(r"\s*(.+?)\s*[=:]\s*(.+?)(?:\s+#.*)?\s*")


def read_looks(path: Path) -> Looks:
    if not path.exists():
        return Looks()
    try:
        text = path.read_text("utf-8-sig")
        rows = text.split("\n")
        try:
            settings = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise BadInput(_syntax_slip(rows, str(error))) from None
        return msgspec.convert(_tidy(settings, rows), Looks, strict=False)
    except UnicodeDecodeError:
        raise BadInput(f"{path} cannot be used: it is not UTF-8 text; save it as UTF-8") from None
    except (msgspec.ValidationError, BadInput) as error:
        raise BadInput(f"{path} cannot be used: {printable(str(error))}") from None


def _syntax_slip(rows: list[str], complaint: str) -> str:
    at = re.search(r"at line (\d+)", complaint)
    n = int(at[1]) - 1 if at else max(n for n, row in enumerate(rows) if row.strip())
    if complaint.startswith(("Cannot overwrite", "Cannot declare")):
        return _about_row(rows, n, "this is set twice; remove one")
    if not (setting := _SETTING.fullmatch(rows[n])):
        return _about_row(rows, n, 'a row is a setting such as theme = "light", or [keys]')
    name, value = (part.strip(_QUOTES) or part for part in setting.groups())
    return _about_row(rows, n, f"write it as {_written(name, value)}")


def _written(name: str, value: str) -> str:
    """A setting as TOML has it."""
    left = name if re.fullmatch(r"[\w-]+", name, re.ASCII) else json.dumps(name, ensure_ascii=False)
    return f"{left} = {_TRUTHS.get(value.lower()) or json.dumps(value, ensure_ascii=False)}"


def _about_row(rows: list[str], n: int, fix: str) -> str:
    return f"row {n + 1} is `{rows[n].strip()[:80]}`; {fix}"


@contextmanager
def _naming_row(rows: list[str], name: str) -> Iterator[None]:
    """Adds the row that sets `name` to an error."""
    try:
        yield
    except BadInput as error:
        sets_it = re.compile(rf"""\s*["']?{re.escape(name)}["']?\s*=""")
        found = [n for n, row in enumerate(rows) if sets_it.match(row)]
        raise BadInput(_about_row(rows, found[-1], str(error)) if found else str(error)) from None


def _tidy(settings: dict[str, Any], rows: list[str]) -> dict[str, Any]:
    """The settings in their standard spelling, from the ways in which people type them."""
    tidy: dict[str, Any] = {}
    for typed, value in settings.items():
        name = typed.lower().replace("_", "-").replace("color", "colour")
        with _naming_row(rows, typed):
            if name in tidy:
                raise BadInput(f"{name} is set twice")
            tidy[name] = _checked(name, value)
    keys = tidy.get("keys", {})
    for pressed, meant in keys.items():
        with _naming_row(rows, pressed):
            keys[pressed] = _bound_key(pressed, str(meant))
    return tidy


def _checked(name: str, value: object) -> object:
    text = str(value).strip().lower()
    if name not in Looks.__struct_encode_fields__:
        if len(name) == 1 or (len(text) == 1 and _is_key(_key_named(name))):
            pressed, meant = (name, text) if len(name) == 1 else (text, name)
            raise BadInput(f"put {_written(pressed, meant)} under a row that says [keys]")
        names = ", ".join(Looks.__struct_encode_fields__)
        raise BadInput(f"there is no setting {quoted(name)}; choose from {names}")
    if name in _CHOICES and text not in _CHOICES[name]:
        raise BadInput(f"{name} must be {' or '.join(_CHOICES[name])}")
    if name in _SWITCHES and text not in ("true", "false", "1", "0"):
        raise BadInput(f"write it as {name} = {_TRUTHS.get(text, 'true or false')}")
    if name == "keys" and not isinstance(value, dict):
        raise BadInput('write [keys] on a row of its own, and rows such as q = "a" under it')
    return value if name == "keys" else text


def _key_named(typed: str) -> str:
    key = "space" if typed == " " else typed.strip().lower().replace("ctrl-", "c-")
    return _KEY_ALIASES.get(key, key)


def _is_key(key: str) -> bool:
    return len(key) <= 1 or key in _NAMED_KEYS


def _bound_key(pressed: str, typed: str) -> str:
    if len(pressed) > 1 and len(typed) == 1 and _is_key(_key_named(pressed)):
        raise BadInput(f"the key that you press comes first: {_written(typed, pressed)}")
    if len(pressed) != 1:
        raise BadInput(
            f"under [keys], {quoted(pressed)} is not one character; other settings go above [keys]"
        )
    if not _is_key(meant := _key_named(typed)):
        names = ", ".join([*_NAMED_KEYS, "undo", "draw"]).replace("c-", "ctrl-")
        raise BadInput(
            f"{quoted(pressed)} is bound to {quoted(typed)}, which is not a key; "
            f"use one character, or {names}"
        )
    return meant
