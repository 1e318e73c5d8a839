"""The page for watching in a browser."""

from websockets.http11 import Request, Response

from solrace_server.gateway.http import response


def page(request: Request) -> Response:
    return response(404, "Nothing is here")
