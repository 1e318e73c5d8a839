"""Plain HTTP answers."""

from collections.abc import Mapping
from http import HTTPStatus

from websockets.datastructures import Headers
from websockets.http11 import Request, Response


def response(
    status: int,
    body: bytes | str,
    content_type: str = "text/plain; charset=utf-8",
    headers: Mapping[str, str] | None = None,
) -> Response:
    body = f"{body}\n".encode() if isinstance(body, str) else body
    fields = {
        "Connection": "close",
        "Content-Type": content_type,
        "Content-Length": str(len(body)),
        "X-Content-Type-Options": "nosniff",
        **(headers or {}),
    }
    return Response(status, HTTPStatus(status).phrase, Headers(fields), body)


def wants_websocket(request: Request) -> bool:
    """Any other upgrade, such as curl's to HTTP/2, is only an offer, and gets a plain answer."""
    return any("websocket" in offer.lower() for offer in request.headers.get_all("Upgrade"))
