"""Settings from their three sources, and the manual that lists them."""

import os
import re
from pathlib import Path

import pytest
from msgspec.structs import asdict

from solrace.errors import BadInput
from solrace_server.config import Config, Limits, load_config

ROOT = Path(__file__).parents[2]


@pytest.fixture
def load(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith("SOLRACE_"):
            monkeypatch.delenv(name)

    def load(text="", environment=(), **flags):
        (tmp_path / "solrace.toml").write_bytes(text.encode())
        for name, value in dict(environment).items():
            monkeypatch.setenv(f"SOLRACE_{name}", value)
        return load_config(tmp_path / "solrace.toml", **flags)

    return load


def test_by_default_it_is_private_and_trusts_nobody(load):
    config = load()
    assert config == load_config() == Config()
    assert (config.host, config.metrics_port, config.trusted_proxies) == ("127.0.0.1", None, ())


def test_flags_beat_the_environment_which_beats_the_file(load):
    text = 'host = "file"\nport = 1\ncountdown = 1\n[limits]\nracers = 1\nchat_length = 1'
    environment = {"HOST": "environment", "PORT": "2", "LIMITS_RACERS": "2"}
    config = load(text, environment, host=None, port=0)
    assert (config.countdown, config.host, config.port) == (1, "environment", 0)
    assert config.limits == Limits(racers=2, chat_length=1)


def test_values_work_as_people_write_them(load):
    text = '\ufefflog_level = "INFO"\r\n\r\nport = "80"\r\norigins = ["https://Example.com/"]\r\n'
    environment = {"TRUSTED_PROXIES": " 10.0.0.0/8, ::1,", "HOST": "", "VECTORS": "not ours"}
    assert load(text, environment) == Config(
        port=80, origins=("https://example.com",), trusted_proxies=("10.0.0.0/8", "::1")
    )


def test_a_path_in_the_file_is_taken_from_the_files_folder(load, tmp_path):
    config = load('data = "races"\ntls_key = "~/tls/key"', {"TLS_CERT": "cert"})
    assert (config.data, config.tls_key) == (str(tmp_path / "races"), str(tmp_path / "tls/key"))
    assert config.tls_cert == "cert"


@pytest.mark.parametrize(
    ("text", "environment", "complaint"),
    [
        ("prot = 1", {}, r"solrace.toml: there is no setting 'prot'; the nearest is port"),
        ("[limits]\nracer = 2", {}, "no setting 'limits.racer'; the nearest is limits.racers"),
        ("[limits]\nport = 1", {}, "port goes at the top"),
        ("racers = 2", {}, r"racers goes under \[limits\]"),
        ("[server]\nport = 1", {}, "no setting 'server'"),
        ("limits = 3", {}, "limits is a table"),
        ("port = ", {}, "not valid TOML.*"),
        ("port = 70000", {"PORT": "1"}, "solrace.toml: .*65535.*`port`"),
        ("[limits]\nracers = 0", {}, "`limits.racers`"),
        ('host = ""', {}, "`host`"),
        ('trusted_proxies = "::1"', {}, "`array`.*`trusted_proxies`"),
        ('trusted_proxies = ["caddy"]', {}, "'caddy' is not an IP address.*`trusted_proxies`"),
        ('origins = ["example.com"]', {}, "'example.com' is not a site"),
        ('tls_key = "key.pem"', {}, "tls_cert must be too"),
        ("", {"PORT": "many"}, "In SOLRACE_PORT: Expected `int`"),
        ("", {"TRUSTED_PROXY": "::1"}, "SOLRACE_TRUSTED_PROXY; .* SOLRACE_TRUSTED_PROXIES"),
        ("", {"LIMITS_OF_ALL_KINDS": "1"}, "no setting SOLRACE_LIMITS_OF_ALL_KINDS"),
    ],
)
def test_a_fault_is_named_with_its_source(load, text, environment, complaint):
    with pytest.raises(BadInput, match=complaint):
        load(text, environment)


def test_every_line_of_the_example_is_a_setting_and_shows_a_true_default(load):
    text = re.sub(r"(?m)^# (?=\w+ = )", "", (ROOT / "deploy/solrace.toml").read_text())
    assert all(re.search(rf"(?m)^\[?{name}\b", text) for name in Config.__struct_fields__)
    changed = {k for k, v in asdict(load(text)).items() if v != getattr(Config(), k)}
    examples = {"tls_cert", "tls_key", "origins", "casters", "ssh_command", "metrics_port"}
    examples |= {"public_url", "webhook"}
    assert changed == {"data", "database", "node_url", "trusted_proxies"} | examples


def table(heading):
    """The manual's settings under a heading, each with its default."""
    page = (ROOT / "docs/hosting.md").read_text(encoding="utf-8")
    section = page.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return dict(re.findall(r"(?m)^\| `(\w+)` \| (.*?) \|", section))


def test_the_manual_has_every_limit_with_its_default():
    assert table("Limits") == {name: f"{value:,}" for name, value in asdict(Limits()).items()}


def test_the_manual_has_every_setting_with_its_default():
    listed, defaults = table("Settings"), asdict(Config())
    del defaults["limits"]
    assert listed.keys() == defaults.keys()
    del defaults["data"]  # It depends on the user.
    for name, value in defaults.items():
        assert listed[name] == (f"`{value}`" if value else "none")


@pytest.mark.parametrize("path", [r"C:\Users\ann\solrace", r"D:\solrace", r"C:\temp\new", "C:\\"])
def test_a_windows_path_in_double_quotes_is_told_the_fix(load, path):
    with pytest.raises(BadInput, match="in single quotes"):
        load(f'data = "{path}"')
    assert load(f"data = '{path}'").data.endswith(path)
    with pytest.raises(BadInput, match=r"not valid TOML: [^.]*$"):
        load('data = "C:\\\\solrace"\nport = ')
