"""The server as it is deployed: behind Caddy, with TLS of its own, and watched by a monitor."""

import asyncio
import os
import re
import shlex
import socket
import ssl
import subprocess
import sys
from contextlib import AsyncExitStack

import pytest
from prometheus_client.parser import text_string_to_metric_families

from solrace.errors import BadInput
from solrace_client.session import Unreachable
from solrace_server.api import admin
from tests.e2e.outside import CADDY_OPTIONS, DEPLOY, elsewhere, free_port, get, program
from tests.lines import winning_line
from tests.serving import ServerProcess, Venue, play, reach, serving


async def race_to_a_result(venue):
    ann, bob = await venue.race("ann", "bob", seed="ms-1")
    await play(ann, winning_line())
    await play(bob, winning_line())
    await reach("results", ann, bob)
    assert [(each.label, each.place) for each in bob.race.results.standings] == [
        ("ann", 1),
        ("bob", 2),
    ]


@pytest.fixture
async def caddy(tmp_path, monkeypatch):
    """A venue whose URL is Caddy's, run on the shipped Caddyfile and the shipped settings."""
    command, port = program("caddy"), free_port()
    (tmp_path / "Caddyfile").write_text(CADDY_OPTIONS + (DEPLOY / "Caddyfile").read_text())
    monkeypatch.setenv("SOLRACE_COUNTDOWN", "0")
    with ServerProcess(tmp_path / "server", "--config", DEPLOY / "solrace.toml") as server:
        names = {"DOMAIN": f"https://127.0.0.1:{port}", "UPSTREAM": f"127.0.0.1:{server.port}"}
        process = await asyncio.create_subprocess_exec(
            command, "run", cwd=tmp_path, env=os.environ | names, stderr=subprocess.PIPE
        )
        try:
            await process.stderr.readuntil(b"certificate obtained successfully")
            root = tmp_path / "data/caddy/pki/authorities/local/root.crt"
            monkeypatch.setenv("SSL_CERT_FILE", str(root))
            async with asyncio.timeout(30):
                while not await answers(port):  # It logs the certificate before it serves it.
                    await asyncio.sleep(0.02)
            async with AsyncExitStack() as stack:
                venue = Venue(stack, port)
                venue.url = f"wss://127.0.0.1:{port}"
                yield venue
        finally:
            process.kill()
            await process.communicate()


async def answers(port):
    try:
        return await get(port, secure=True)
    except (ssl.SSLError, ConnectionError):
        return None


async def test_a_race_through_caddy_where_each_player_keeps_their_own_address(caddy, tmp_path):
    await race_to_a_result(caddy)

    player = elsewhere()
    assert await get(caddy.port, source=player, forwarded="127.0.0.9", secure=True) == (
        *(200, "ok\n"),
        player,
    )
    admin.request(tmp_path / "server", "ban", player)
    assert (await get(caddy.port, source=player, secure=True))[0] == 403
    assert (await get(caddy.port, source=elsewhere(3), secure=True))[0] == 200


async def test_a_race_over_the_servers_own_tls(tmp_path, monkeypatch):
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test"
    request += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    command = [program("openssl"), *request.split()]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "tls.toml").write_text('tls_cert = "cert.pem"\ntls_key = "key.pem"\ncountdown = 0')
    with ServerProcess(tmp_path / "server", "--config", tmp_path / "tls.toml") as server:
        async with AsyncExitStack() as stack:
            venue = Venue(stack, server.port)
            with pytest.raises(Unreachable):
                await venue.connect("ann")
            venue.url = server.url
            with pytest.raises(Unreachable, match=r"certificate .* is not valid"):
                await venue.connect("ann")
            monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
            await race_to_a_result(venue)


async def test_a_forwarded_address_counts_only_from_a_trusted_proxy(tmp_path, venue):
    stranger = elsewhere()
    assert await get(venue.port, forwarded="127.0.0.7") == (200, "ok\n", "127.0.0.1")
    async with serving(tmp_path / "proxied", trusted_proxies=("127.0.0.1", "127.0.1.0/24")) as it:
        for source, forwarded, counted in [
            ("127.0.0.1", "127.0.0.7", "127.0.0.7"),
            ("127.0.0.1", "127.0.0.8, 127.0.0.7", "127.0.0.7"),
            ("127.0.0.1", "127.0.0.7, 127.0.1.5", "127.0.0.7"),
            ("127.0.0.1", "2001:db8::7", "2001:db8::/64"),
            ("127.0.0.1", "nonsense", "127.0.0.1"),
            ("127.0.0.1", None, "127.0.0.1"),
            (stranger, "127.0.0.7", stranger),
        ]:
            assert (await get(it.port, source=source, forwarded=forwarded))[2] == counted


@pytest.mark.sqlite_only
async def test_metrics_are_on_a_port_of_their_own_and_as_the_manual_lists_them(tmp_path, venue):
    assert not venue.server.metrics_port
    async with serving(tmp_path / "watched", metrics_port=0) as watched:
        await race_to_a_result(watched)
        _, text, _ = await get(watched.server.metrics_port, "/metrics")
        assert "solrace_connections" not in (await get(watched.port, "/metrics"))[1]
    samples = [s for family in text_string_to_metric_families(text) for s in family.samples]
    values = {(s.name, *s.labels.values()): s.value for s in samples}
    assert values["solrace_connections",] == 2
    assert values["solrace_moves_total",] == 2 * len(winning_line())
    assert values["solrace_races_total",] == values["solrace_rooms", "results"] == 1
    assert values["solrace_store_failing",] == values["solrace_rooms", "running"] == 0
    manual = (DEPLOY.parent / "docs/hosting.md").read_text(encoding="utf-8")
    listed = set(re.findall(r"(?m)^\| `(solrace_\w+)`", manual))
    assert listed == {s.name for s in samples if s.name.startswith("solrace_")}


@pytest.mark.sqlite_only
async def test_health_and_metrics_show_a_journal_that_cannot_be_written(tmp_path):
    async with serving(tmp_path, metrics_port=0) as venue:
        server = venue.server
        for failing, status in (1, 503), (0, 200):
            server.journal._file._writer.execute(f"PRAGMA query_only = {failing}")
            server.commits.commit()
            await server.journal.sync()
            server.commits.commit()
            assert (await get(venue.port))[0] == status
            _, text, _ = await get(venue.server.metrics_port, "/metrics")
            assert f"solrace_store_failing {failing}.0" in text


async def test_a_metrics_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(BadInput, match="metrics_"):
        async with serving(tmp_path, metrics_port=taken.getsockname()[1]):
            pass


@pytest.mark.parametrize("name", ["solrace.service", "solrace-ssh.service", "solrace@.service"])
def test_a_unit_is_sound_and_confined(tmp_path, name):
    analyze, unit = program("systemd-analyze"), tmp_path / name
    installed = shlex.quote(sys.executable)
    unit.write_text((DEPLOY / name).read_text().replace("/opt/solrace/bin/solrace", installed))
    checked = subprocess.run([analyze, "verify", unit], capture_output=True, text=True)
    assert checked.returncode == 0
    assert name not in checked.stderr
    rating = [analyze, "security", "--offline=true", "--threshold=15", unit]
    subprocess.run(rating, check=True, capture_output=True)


def test_in_compose_a_port_that_takes_ipv6_is_on_a_network_that_has_it():
    """Docker's relay would otherwise stand in for every IPv6 client's address."""
    services, _, networks = (DEPLOY / "compose.yaml").read_text().partition("\nnetworks:\n")
    assert "enable_ipv6: true" in networks.partition("  outside:\n")[2]
    published = re.findall(r"(?m)^    ports: .*\n    networks: (.*)", services)
    assert published == ["[inside, outside]"] * 2
