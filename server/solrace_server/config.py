"""The server's settings: a TOML file, overridden by the environment, overridden by flags."""

import ipaddress
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import msgspec
import platformdirs
from msgspec import Meta, Struct, field

from solrace.errors import BadInput, quoted
from solrace.protocol import DEFAULT_PORT

Count = Annotated[int, Meta(ge=1)]
Port = Annotated[int, Meta(ge=0, le=65535)]
Seconds = Annotated[float, Meta(ge=0, le=3600)]
Text = Annotated[str, Meta(min_length=1)]  # An empty host would mean every address.


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """docs/hosting.md says what each one guards."""

    message_bytes: Annotated[int, Meta(ge=256)] = 8192
    messages_per_second: Count = 100
    moves_per_game: Count = 10_000
    connections: Count = 20_000
    connections_per_address: Count = 200
    connects_per_minute: Count = 1200
    hello_seconds: Annotated[float, Meta(gt=0, le=3600)] = 10
    ping_seconds: Annotated[float, Meta(gt=0, le=3600)] = 20
    queued_bytes: Count = 1 << 20
    racers: Annotated[int, Meta(ge=1, le=64)] = 64
    races_per_player: Count = 5
    races_per_address: Count = 100
    fixtures_per_player: Annotated[int, Meta(ge=0)] = 5
    race_minutes: Annotated[int, Meta(ge=0)] = 180
    idle_minutes: Count = 30
    wrong_codes_per_minute: Count = 30
    new_names_per_hour: Count = 200
    commands_per_minute: Count = 1200
    queries_per_minute: Count = 240
    chat_length: Count = 300
    chat_per_minute: Count = 30


def _own_folder() -> str:
    return str(platformdirs.user_data_path("solrace", appauthor=False) / "server")


class Config(Struct, frozen=True, forbid_unknown_fields=True):
    host: Text = "127.0.0.1"
    port: Port = DEFAULT_PORT
    data: Text = field(default_factory=_own_folder)
    database: str = ""
    node_url: str = ""
    lease_seconds: Annotated[float, Meta(ge=0.5, le=600)] = 4
    tls_cert: str = ""
    tls_key: str = ""
    trusted_proxies: tuple[str, ...] = ()
    origins: tuple[str, ...] = ()
    casters: tuple[str, ...] = ()
    members_only: bool = False
    keep_days: Annotated[int, Meta(ge=0, le=36_500)] = 0
    ssh_command: Annotated[str, Meta(max_length=200)] = ""
    public_url: str = ""
    webhook: str = ""
    metrics_host: Text = "127.0.0.1"
    metrics_port: Port | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    countdown: Seconds = 3
    intermission: Seconds = 15
    gathering: Seconds = 5
    limits: Limits = Limits()

    def own_url(self, scheme: str, host: str, port: int) -> str:
        """`scheme` is ws or http. It gains its s if this server has TLS."""
        host = f"[{host}]" if ":" in host else host
        return f"{scheme}{'s' if self.tls_cert else ''}://{host}:{port}"

    def __post_init__(self) -> None:
        if self.database and not self.database.startswith(("postgresql://", "postgres://")):
            raise ValueError("Expected a URL that begins with postgresql:// - at `database`")
        if self.node_url and not re.fullmatch(r"wss?://[^/\s@]+(/\S*)?", self.node_url):
            text = f"{quoted(self.node_url)} is not a URL such as wss://example.com/node/1"
            raise ValueError(f"{text} - at `node_url`")
        for network in self.trusted_proxies:
            try:
                ipaddress.ip_network(network, strict=False)
            except ValueError:
                text = f"{quoted(network)} is not an IP address or a network such as 10.0.0.0/24"
                raise ValueError(f"{text} - at `trusted_proxies`") from None
        for origin in self.origins:
            if not re.fullmatch(r"https?://[^/\s]+", origin):
                text = f"{quoted(origin)} is not a site such as https://example.com"
                raise ValueError(f"{text} - at `origins`")
        if self.public_url and not re.fullmatch(r"https?://[\w.:\[\]-]+", self.public_url):
            text = f"{quoted(self.public_url)} is not a site such as https://example.com"
            raise ValueError(f"{text} - at `public_url`")
        if self.webhook and not is_webhook(self.webhook):
            raise ValueError(f"{NOT_A_WEBHOOK} - at `webhook`")

    @property
    def other_origins(self) -> tuple[str, ...]:
        """A tunnel may change the Host header, so that our own page seems to be another site's."""
        return (*self.origins, self.public_url) if self.public_url else self.origins


NOT_A_WEBHOOK = "A webhook's address is the whole https:// link that Discord or Slack gave you"
"""It does not quote the address, which is a secret."""


def is_webhook(url: str) -> bool:
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
        plain = bool(re.fullmatch("[!-~]{1,1000}", url)) and "@" not in parts.netloc
        return plain and parts.scheme in ("http", "https") and bool(host) and parts.port != 0
    except ValueError:
        return False


_SETTINGS = [
    *(name for name in Config.__struct_fields__ if name != "limits"),
    *(f"limits.{name}" for name in Limits.__struct_fields__),
]
_VARIABLES = {f"SOLRACE_{name.upper().replace('.', '_')}": name for name in _SETTINGS}
_LISTS = "trusted_proxies", "origins", "casters"
_PATHS = "data", "tls_cert", "tls_key"
_BACKSLASH_IN_DOUBLE_QUOTES = re.compile(r'(?m)^[^#\n]*=\s*"[^"\n]*(?<!\\)\\(?!\\)')
_QUOTE_PATHS = r"Put a path with backslashes in single quotes, like this: data = 'C:\Solrace'"


def load_config(
    file: Path | None = None, defaults: Mapping[str, object] | None = None, **flags: object
) -> Config:
    """Each source is checked as it is laid on, so that an error can say where the fault is."""
    given = {name: value for name, value in flags.items() if value is not None}
    sources = [(f"In {file}", _read(file))] if file else []
    sources += [*_environment(), ("In the flags", given)]
    values: dict[str, Any] = dict(defaults or {})
    for where, source in sources:
        values |= {name: _tidy(name, value) for name, value in source.items()}
        config = _convert(values, where)
    if config.tls_key and not config.tls_cert:
        raise BadInput("tls_key is set, so tls_cert must be too")
    return config


def _read(file: Path) -> dict[str, Any]:
    text = file.read_text(encoding="utf-8-sig")
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        if _BACKSLASH_IN_DOUBLE_QUOTES.search(text):
            raise BadInput(f"{file} is not valid TOML: {error}. {_QUOTE_PATHS}") from None
        raise BadInput(f"{file} is not valid TOML: {error}") from None
    if not isinstance(limits := values.pop("limits", {}), dict):
        raise BadInput(f"In {file}: limits is a table; start it with the line [limits]")
    values |= {f"limits.{name}": value for name, value in limits.items()}
    for name, value in values.items():
        if name not in _SETTINGS:
            raise BadInput(f"In {file}: there is no setting {quoted(name)}{_hint(name)}")
        # So that `serve` and `admin` mean the same folder, wherever each is run.
        if name in _PATHS and value and isinstance(value, str):
            if any(letter < " " for letter in value):  # As in "C:\temp", where \t is a tab.
                raise BadInput(f"In {file}: {name} has a control character. {_QUOTE_PATHS}")
            values[name] = str(file.parent / os.path.expanduser(value))
    return values


def _hint(unknown: str) -> str:
    bare = unknown.rpartition(".")[2]
    if bare in _SETTINGS:
        return f"; {bare} goes at the top, before any [table]"
    if f"limits.{bare}" in _SETTINGS:
        return f"; {bare} goes under [limits]"
    close = get_close_matches(unknown.lower(), _SETTINGS, 1)
    return f"; the nearest is {close[0]}" if close else ""


def _environment() -> Iterator[tuple[str, dict[str, Any]]]:
    for variable, text in sorted(os.environ.items()):
        if name := _VARIABLES.get(variable):
            if text.strip():
                items = [item.strip() for item in text.split(",") if item.strip()]
                yield f"In {variable}", {name: items if name in _LISTS else text.strip()}
        # Others use the prefix too, so only what looks meant for us is an error.
        elif variable.startswith("SOLRACE_"):
            close = get_close_matches(variable, _VARIABLES, 1, cutoff=0.85)
            if close or variable.startswith("SOLRACE_LIMITS_"):
                hint = f"; the nearest is {close[0]}" if close else ""
                raise BadInput(f"In the environment: there is no setting {variable}{hint}")


def _tidy(name: str, value: object) -> object:
    if name == "log_level" and isinstance(value, str):
        return value.lower()
    if name == "node_url" and isinstance(value, str):
        return re.sub(r"(?i)^(?:http|ws)(s?)://", lambda m: f"ws{m[1].lower()}://", value.strip())
    if name == "webhook" and isinstance(value, str):
        return value.strip()
    if name == "public_url" and isinstance(value, str):  # As a browser sends it for an origin.
        return re.sub(r"^(https://.*):443$|^(http://.*):80$", r"\1\2", value.lower().strip(" /"))
    if name == "origins" and isinstance(value, list):  # As a browser sends them.
        return [str(origin).lower().rstrip("/") for origin in value]
    return value


def _convert(values: Mapping[str, Any], where: str) -> Config:
    nested: dict[str, Any] = {"limits": {}}
    for name, value in values.items():
        table, _, key = name.rpartition(".")
        (nested[table] if table else nested)[key] = value
    try:
        return msgspec.convert(nested, Config, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"{where}: {str(error).replace('$.', '')}") from None
