"""The server's settings: a TOML file, overridden by the environment, overridden by flags."""

import ipaddress
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs
from msgspec import Meta, Struct

from solrace.errors import BadInput
from solrace.protocol import DEFAULT_PORT

Count = Annotated[int, Meta(ge=1)]
Port = Annotated[int, Meta(ge=0, le=65535)]
Seconds = Annotated[float, Meta(ge=0, le=3600)]


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """docs/hosting.md says what each one guards."""

    message_bytes: Count = 8192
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
    race_minutes: Annotated[int, Meta(ge=0)] = 180
    idle_minutes: Count = 30
    wrong_codes_per_minute: Count = 30
    new_names_per_hour: Count = 200
    queries_per_minute: Count = 240
    chat_length: Count = 300
    chat_per_minute: Count = 30


class Config(Struct, frozen=True, forbid_unknown_fields=True):
    host: str = "127.0.0.1"
    port: Port = DEFAULT_PORT
    data: str = str(platformdirs.user_data_path("solrace", appauthor=False) / "server")
    tls_cert: str = ""
    tls_key: str = ""
    trusted_proxies: tuple[str, ...] = ()
    origins: tuple[str, ...] = ()
    casters: tuple[str, ...] = ()
    metrics_host: str = "127.0.0.1"
    metrics_port: Port | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    countdown: Seconds = 3
    intermission: Seconds = 15
    gathering: Seconds = 5
    limits: Limits = Limits()

    def __post_init__(self) -> None:
        for network in self.trusted_proxies:
            ipaddress.ip_network(network, strict=False)
        if self.tls_key and not self.tls_cert:
            raise ValueError("tls_key needs tls_cert")


def load_config(file: Path | None = None, **flags: object) -> Config:
    try:
        values = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file else {}
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{file} is not valid TOML: {error}") from None
    _convert(values, f"In {file}")
    limits = values.get("limits", {}) | _environment("SOLRACE_LIMITS_")
    known = _environment("SOLRACE_").items()
    values |= {key: value for key, value in known if key in Config.__struct_fields__}
    values |= {key: value for key, value in flags.items() if value is not None}
    return _convert(values | {"limits": limits}, "In the environment or flags")


def _environment(prefix: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in os.environ.items():
        if name.startswith(prefix):
            key = name.removeprefix(prefix).lower()
            listed = key in ("trusted_proxies", "origins", "casters")
            items = [item.strip() for item in value.split(",") if item.strip()]
            found[key] = items if listed else value.strip()
    return found


def _convert(values: Mapping[str, Any], where: str) -> Config:
    try:
        return msgspec.convert(values, Config, strict=False)
    except msgspec.ValidationError as error:
        fault = str(error).replace("Object contains unknown field", "there is no setting")
        raise BadInput(f"{where}: {fault.replace('$.', '')}") from None
