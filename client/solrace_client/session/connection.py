"""Opening one websocket, and saying in plain words why it would not open."""

import socket
import ssl
from collections.abc import Mapping

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.typing import Subprotocol

from solrace.protocol import MSGPACK
from solrace.text import printable
from solrace_client.target import Target

_LARGEST_MESSAGE = 128 << 20  # The replay of a long race between 64 people.


class Unreachable(ConnectionError):
    """The server cannot be reached, or has ended the connection. The text is for the player."""

    def __init__(self, text: str, final: bool = False) -> None:
        super().__init__(text)
        self.final = final
        """Whether trying again is pointless."""


class _Direct(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        return exc  # Following it would hand the player's secret to another server.


async def open_connection(url: str, headers: Mapping[str, str]) -> ClientConnection:
    where = Target(url)
    not_solrace = f"{where} is not a Solrace server; check the address and the port"
    try:
        connection = await _Direct(
            url,
            subprotocols=[Subprotocol(MSGPACK)],
            additional_headers=headers,
            compression=None,
            proxy=None if where.is_loopback or url.startswith("ws:") else True,
            open_timeout=8,
            ping_interval=5,
            ping_timeout=8,
            close_timeout=1,
            max_size=_LARGEST_MESSAGE,
        )
    except ssl.SSLCertVerificationError as error:
        text = (
            f"The certificate of {where} is not valid ({error.verify_message}); tell its operator"
        )
        raise Unreachable(text, final=True) from None
    except socket.gaierror:
        raise Unreachable(f"No computer is called {where}; check the address") from None
    except OSError:
        text = f"Nothing answers at {where}; check the address, and that the server is running"
        raise Unreachable(text) from None
    except InvalidStatus as error:
        status, body = error.response.status_code, error.response.body.decode(errors="replace")
        if status in (403, 429, 503) and body and "<" not in body:
            raise Unreachable(printable(body.strip()[:200]), final=status == 403) from None
        if 300 <= status < 400:
            raise Unreachable(f"{where} redirects elsewhere; try its https:// address") from None
        raise Unreachable(not_solrace) from None
    except WebSocketException:
        raise Unreachable(not_solrace) from None
    if connection.subprotocol != MSGPACK:
        await connection.close()
        raise Unreachable(not_solrace, final=True)
    return connection
