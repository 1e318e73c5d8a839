"""`serve`, `backup` and `restore`."""

import argparse
import asyncio
import gc
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO

from solrace.errors import BadInput
from solrace_server.config import Config, load_config
from solrace_server.service import serve
from solrace_server.store.database import StoreError


def add_data_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", metavar="DIR", help="the server's data folder")
    parser.add_argument("--config", metavar="FILE", type=Path, help="the server's TOML settings")


def data_folder(args: argparse.Namespace) -> Path:
    return Path(load_config(args.config, data=args.data).data).expanduser()


def _add_database_option(parser: argparse.ArgumentParser) -> None:
    about = "postgresql://..., which several servers can share"
    parser.add_argument("--database", metavar="URL", help=about)


def _database(args: argparse.Namespace) -> str:
    return load_config(args.config, database=args.database).database


def serve_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", help="the address to listen on (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, help=f"default: {Config().port}; 0 for any free port")
    parser.add_argument("--node-url", metavar="URL", help="how clients reach this one of several")
    add_data_options(parser)
    _add_database_option(parser)


def serve_command(args: argparse.Namespace) -> int:
    flags = {name: vars(args)[name] for name in ("host", "port", "data", "database", "node_url")}
    config = load_config(args.config, **flags)
    logging.basicConfig(
        level=config.log_level.upper(), format="%(asctime)s %(levelname)s %(message)s"
    )
    # Keeps the event loop from waiting long for a thread that is building a record or a replay.
    sys.setswitchinterval(0.0005)
    if sys.platform == "win32":
        asyncio.run(_serve(config))
    else:
        import resource

        import uvloop

        _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = config.limits.connections + 1000
        unlimited = most_files == resource.RLIM_INFINITY
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (wanted if unlimited else min(wanted, most_files), most_files)
        )
        uvloop.run(_serve(config))
    return 0


async def _serve(config: Config) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    # Racers would feel a long collection: keep the young ones short, and the full ones rare.
    gc.set_threshold(4000, 0, 250)
    await serve(config, stop, on_start=gc.freeze)


def backup_arguments(parser: argparse.ArgumentParser) -> None:
    about = "a new folder, which can then serve as --data; or - for a tar file on standard output"
    parser.add_argument("folder", help=about)
    add_data_options(parser)
    _add_database_option(parser)


def backup_command(args: argparse.Namespace) -> int:
    from solrace_server.store.backups import back_up

    with _backup_at(args.folder, sys.stdout) as target:
        back_up(data_folder(args), target, _database(args))
    if isinstance(target, Path):
        print(f"Copied to {target}, and checked.")
    return 0


def restore_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("backup", help="its folder or tar file; or - for standard input")
    add_data_options(parser)
    _add_database_option(parser)


def restore_command(args: argparse.Namespace) -> int:
    from solrace_server.store.backups import restore, restore_to_database

    data = data_folder(args)
    with _backup_at(args.backup, sys.stdin) as source:
        if url := _database(args):
            holds = restore_to_database(source, data, url)
            print(f"Checked it, and copied it into PostgreSQL. It has {holds}.")
            return 0
        holds, kept = restore(source, data)
    print(f"Checked the backup, and restored it to {data.resolve()}. It has {holds}.")
    if kept:
        print(f"The files that it replaced are in {kept}.")
    return 0


@contextmanager
def _backup_at(name: str, standard: TextIO) -> Iterator[Path | IO[bytes]]:
    if name == "-" and standard.isatty():
        raise BadInput("With -, the backup is a tar file; redirect it with > or <")
    try:
        yield standard.buffer if name == "-" else Path(name).expanduser()
    except StoreError as error:
        raise BadInput(f"Cannot copy {error}") from None


COMMANDS = {
    "serve": (serve_arguments, serve_command),
    "backup": (backup_arguments, backup_command),
    "restore": (restore_arguments, restore_command),
}
