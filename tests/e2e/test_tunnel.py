"""The manual's recipe for friends outside the network, through a real `ssh -R`."""

import asyncio
import re
import shlex
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from urllib.parse import urlencode

import asyncssh
import pytest
from playwright.async_api import expect
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from solrace import protocol as p
from solrace_client.session import Session
from solrace_client.target import parse_target
from solrace_server.api.web.qr import qr_code
from tests.e2e.outside import elsewhere, free_port, get, program
from tests.e2e.pages import forgive
from tests.e2e.touch import give_name
from tests.serving import play, reach, secret_of, serving
from tests.terminal import ESC, Process

pytestmark = pytest.mark.asyncio(loop_scope="session")

MANUAL = Path(__file__).parents[2] / "docs" / "hosting.md"


@asynccontextmanager
async def far_machine():
    """An SSH server on loopback that forwards ports. Gives its port."""

    class Forwarder(asyncssh.SSHServer):
        def begin_auth(self, username):
            return False

        def server_requested(self, listen_host, listen_port):
            return listen_host == elsewhere()

    key = asyncssh.generate_private_key("ssh-ed25519")
    async with asyncssh.listen(
        "127.0.0.1", 0, server_factory=Forwarder, server_host_keys=[key]
    ) as far:
        yield far.get_port()


@asynccontextmanager
async def tunnel(command, port, folder):
    options = f"UserKnownHostsFile={folder}/known", "StrictHostKeyChecking=no", "IdentityAgent=none"
    own = ["-v", "-F", "none", "-p", str(port), *(f"-o{option}" for option in options)]
    ssh = await asyncio.create_subprocess_exec(
        program("ssh"), *own, *shlex.split(command)[1:], stderr=asyncio.subprocess.PIPE
    )
    try:
        await ssh.stderr.readuntil(b"remote forward success")
        yield
    finally:
        ssh.kill()
        await ssh.communicate()


async def test_friends_race_through_the_tunnel_in_the_manual(phone, tmp_path):
    ssh, host = re.search(r"(?m)^(ssh -N .*)\n(solrace host .*)$", MANUAL.read_text()).groups()
    port, public = free_port(), f"{elsewhere()}:{free_port(elsewhere())}"
    ssh = ssh.replace("0.0.0.0:7654:127.0.0.1:7654", f"{public}:127.0.0.1:{port}")
    ssh = ssh.replace("far.example.com", "127.0.0.1")
    host = shlex.split(host.replace("far.example.com:7654", public))[1:]
    own = "--port", port, "--name", "ann", "--any-deal"
    async with (
        far_machine() as ssh_port,
        Process(*host, *own, SOLRACE_HOST="127.0.0.1", SOLRACE_COUNTDOWN="0") as ann,
        AsyncExitStack() as stack,
    ):
        async with tunnel(ssh, ssh_port, tmp_path):
            code = await ann.code()
            link = f"http://{public}/{code}"
            await ann.sees(f"solrace join {public}/{code}", f"browser  {link}", f"{link}/")
            assert str(port) not in ann.text
            ann.press("i")
            await ann.sees("Scan to race", link)
            ann.press(ESC)

            await phone.goto(link)
            await give_name(phone, "Pat")
            await expect(phone.locator(".invitation")).to_contain_text(f"join {public}/{code}")
            picture = await phone.get_by_alt_text("QR code").get_attribute("src")
            assert await (await phone.request.get(f"http://{public}{picture}")).body() == qr_code(
                link
            )

            url = parse_target(f"solrace join {public}/{code}").url
            bob = await stack.enter_async_context(Session(url, "bob", secret_of("bob")))
            await bob.enter(p.Join(code))
            await ann.sees("3 racers")
            ann.press("s")
            await reach("running", bob)
        await bob.until(lambda: not bob.connected)
        async with tunnel(ssh, ssh_port, tmp_path):
            await play(bob, ["t1-c"])
            assert bob.hand.moves == 1
            await phone.goto("about:blank")
    forgive(phone, "WebSocket conn")


async def test_the_page_works_where_a_tunnel_changes_the_host_header(tmp_path):
    site = "https://far.example.com"
    async with serving(tmp_path, public_url=site) as venue:
        async with connect(venue.url, origin=site, subprotocols=[p.JSON], proxy=None):
            pass
        with pytest.raises(InvalidStatus, match="403"):
            await connect(venue.url, origin=f"{site}.net", subprotocols=[p.JSON], proxy=None)
        for path, fields in ("qr.svg", {}), ("fixture.ics", {"at": "2030-01-01T20:00"}):
            for start, status in (site, 200), (f"{site}.net", 400):
                query = urlencode(fields | {"link": f"{start}/ABCD2345"})
                assert (await get(venue.port, f"/{path}?{query}"))[0] == status
        assert (await venue.connect()).public_url == "wss://far.example.com:443"
