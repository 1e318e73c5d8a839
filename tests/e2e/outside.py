"""What tests of deployment need from the machine: other programs, and addresses of their own."""

import os
import shutil
import socket

import pytest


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
