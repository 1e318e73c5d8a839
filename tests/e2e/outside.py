"""What tests of deployment need from the machine: other programs, and addresses of their own."""

import asyncio
import os
import shutil
import socket
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path

import pytest

DEPLOY = Path(__file__).parents[2] / "deploy"

# Caddy on loopback alone, with a CA that it keeps to itself.
CADDY_OPTIONS = """{
    admin off
    local_certs
    skip_install_trust
    auto_https disable_redirects
    ocsp_stapling off
    default_bind 127.0.0.1
}
"""


def lacking(what):
    """A developer need not have everything, but CI must."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this test needs {what}")


def program(name):
    return shutil.which(name) or lacking(f"{name} on the PATH")


def free_port(address="127.0.0.1"):
    with socket.create_server((address, 0)) as probe:
        return probe.getsockname()[1]


def elsewhere(n=2):
    """A loopback address that is not the proxy's, for a player to come from."""
    address = f"127.0.0.{n}"
    try:
        free_port(address)
    except OSError:
        lacking(f"the loopback address {address}")
    return address


async def get(port, path="/healthz", source="127.0.0.1", forwarded=None, secure=False):
    def fetch():
        kind = HTTPSConnection if secure else HTTPConnection
        with closing(kind("127.0.0.1", port, timeout=20, source_address=(source, 0))) as line:
            line.request("GET", path, headers={"X-Forwarded-For": forwarded} if forwarded else {})
            response = line.getresponse()
            return response.status, response.read().decode(), response.getheader("X-Client-Address")

    return await asyncio.to_thread(fetch)
