"""The page's files as they are served: one script, one style sheet and the icon.

A file for each module would cost a guest dozens of connections, which is slow on a phone and, for
a crowd behind one address, runs into `limits.connects_per_minute`.
"""

import gzip
import hashlib
import re
from collections.abc import Mapping
from functools import cache
from graphlib import TopologicalSorter
from importlib.resources import files
from typing import NamedTuple

from solrace_server.api.web.games import games_module

INDEX = "index.html"

_STYLES = "page.css", "stage.css", "room.css", "board.css", "play.css"
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function|class|const) (\w+))", re.MULTILINE)


class File(NamedTuple):
    type: str
    body: bytes
    gzipped: bytes


@cache
def site() -> dict[str, File]:
    """The files by path. Their folder is named after their contents, so browsers can keep them."""
    sources = {
        file.name: file.read_text("utf-8")
        for file in sorted((files(__package__) / "static").iterdir(), key=str)
        if file.name.endswith((".html", ".css", ".js", ".svg"))
    }
    modules = {name[:-3]: text for name, text in sources.items() if name.endswith(".js")}
    served = {
        "main.js": _file("text/javascript", _joined(modules | {"games": games_module()})),
        "page.css": _file("text/css", "\n".join(sources[name] for name in _STYLES)),
        "icon.svg": _file("image/svg+xml", sources["icon.svg"]),
    }
    digest = hashlib.sha256(b"".join(file.body for file in served.values())).hexdigest()
    folder = f"/static/{digest[:12]}/"
    index = _file("text/html", sources[INDEX].replace("/static/", folder))
    return {INDEX: index} | {folder + name: file for name, file in served.items()}


def _file(kind: str, text: str) -> File:
    return File(f"{kind}; charset=utf-8", text.encode(), gzip.compress(text.encode(), mtime=0))


def _joined(modules: Mapping[str, str]) -> str:
    """One module, which exports `dom.js` as `dom_js` and so on. Each keeps a scope of its own."""
    imports = {name: [used for _, used in _IMPORT.findall(text)] for name, text in modules.items()}
    scopes = []
    for name in TopologicalSorter(imports).static_order():
        exports = ", ".join(export for _, export in _EXPORT.findall(modules[name]))
        body = _EXPORT.sub(r"\1", _IMPORT.sub(r"const \1 = \2_js;", modules[name]))
        scopes.append(f"export const {name}_js = (() => {{\n{body}return {{ {exports} }};\n}})();")
    return "\n\n".join(scopes)
