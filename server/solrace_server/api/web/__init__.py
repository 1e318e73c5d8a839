"""The page for watching in a browser: a fixed set of files, which then connect as any watcher."""

import hashlib
import json
import re
from functools import cache
from importlib.resources import files

from websockets.http11 import Request, Response

from solrace.difficulty import difficulties
from solrace.games import PRESETS, rules_for
from solrace.text import CODE_LENGTH
from solrace.words import game_title
from solrace_server.net.http import response

_PAGE = re.compile(rf"/([0-9A-Za-z]{{{CODE_LENGTH}}}(-[0-9]+|/[0-9A-Za-z]+)?(\W|%[0-9A-F]{{2}})*)?")
"""A link that was copied from a sentence may end in punctuation."""
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)


def page(request: Request) -> Response:
    if request.method not in ("GET", "HEAD"):
        return response(405, "Only GET and HEAD work here", headers={"Allow": "GET, HEAD"})
    return _find(request.path.partition("?")[0])


def _find(path: str) -> Response:
    """A wrong address gets the page too, which says what is wrong and leads on."""
    is_page = path not in _site() or not path.startswith("/")
    name = "index.html" if is_page else path
    status = 404 if is_page and not _PAGE.fullmatch(path) else 200
    headers = {
        "Cache-Control": "no-cache" if is_page else "max-age=31536000, immutable",
        "Content-Security-Policy": _POLICY,
        # A private race's address is its key.
        "Referrer-Policy": "no-referrer",
        "X-Robots-Tag": "noindex",
    }
    kind = _TYPES[name.rpartition(".")[2]]
    return response(status, _site()[name], f"{kind}; charset=utf-8", headers)


@cache
def _site() -> dict[str, bytes]:
    """The files by path. Their folder is named after their contents, so browsers can keep them."""
    found = {
        file.name: file.read_bytes()
        for file in sorted((files(__name__) / "static").iterdir(), key=str)
        if file.name.rpartition(".")[2] in _TYPES
    }
    found["games.js"] = _games().encode()
    folder = f"/static/{hashlib.sha256(b''.join(found.values())).hexdigest()[:12]}/"
    index = found.pop("index.html").replace(b"/static/", folder.encode())
    return {"index.html": index} | {folder + name: body for name, body in found.items()}


def _games() -> str:
    """A module that names the games, so that a new one needs no JavaScript."""
    presets = {
        rules.spec: {
            "title": game_title(rules),
            "scores": rules.scores,
            "rated": rules.has_choices,
            "difficulties": difficulties(rules),
        }
        for rules in map(rules_for, PRESETS)
    }
    return f"export const presets = {json.dumps(presets)};\n"
