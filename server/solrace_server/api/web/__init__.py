"""The page for racing and watching in a browser. It connects as any other client does."""

import re
from urllib.parse import parse_qs

from websockets.http11 import Request, Response

from solrace.text import CODE_LENGTH
from solrace_server.api.web.calendar import calendar_file
from solrace_server.api.web.files import INDEX, site
from solrace_server.api.web.qr import qr_code
from solrace_server.net.http import response

_CODE = rf"[0-9A-Za-z]{{{CODE_LENGTH}}}"
_PAGE = re.compile(rf"/season(/[^/]*)?|/({_CODE}(-[0-9]+|/[0-9A-Za-z]+)?(\W|%[0-9A-F]{{2}})*)?")
"""A link that was copied from a sentence may end in punctuation."""
_INVITATION = re.compile(rf"https?://(?P<host>[^/]{{1,100}})/{_CODE}(/[0-9A-Za-z]{{1,32}})?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    # A private race's address is its key.
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex",
}


def page(request: Request, public_url: str) -> Response:
    if request.method not in ("GET", "HEAD"):
        return response(405, "Only GET and HEAD work here", headers={"Allow": "GET, HEAD"})
    path, _, query = request.path.partition("?")
    hosts = [*request.headers.get_all("Host")[:1], public_url.partition("://")[2]]
    if path == "/fixture.ics":
        return calendar_file(query, hosts)
    return _qr_code(query, hosts) if path == "/qr.svg" else _file(request, path)


def _file(request: Request, path: str) -> Response:
    """A wrong address gets the page too, which says what is wrong and leads on."""
    is_page = path not in site() or path == INDEX
    file = site()[INDEX if is_page else path]
    status = 404 if is_page and not _PAGE.fullmatch(path) else 200
    headers = _HEADERS | {
        "Cache-Control": "no-cache" if is_page else "max-age=31536000, immutable",
        "Vary": "Accept-Encoding",
    }
    if any("gzip" in offer for offer in request.headers.get_all("Accept-Encoding")):
        return response(status, file.gzipped, file.type, headers | {"Content-Encoding": "gzip"})
    return response(status, file.body, file.type, headers)


def _qr_code(query: str, hosts: list[str]) -> Response:
    """The page sends the whole link, since a server behind a proxy does not know its scheme."""
    link = _INVITATION.fullmatch(parse_qs(query).get("link", [""])[0])
    if not link or link["host"] not in hosts:
        return response(400, "A QR code is made only for a link to a room on this server")
    headers = _HEADERS | {"Cache-Control": "private, max-age=86400"}
    return response(200, qr_code(link[0]), "image/svg+xml", headers)
