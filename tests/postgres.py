"""A real PostgreSQL on loopback, in a folder of its own."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import zlib
from contextlib import suppress
from pathlib import Path

import psycopg


def programs():
    """The folder that has `initdb` and `postgres`. Debian keeps it off the PATH."""
    found = [
        shutil.which("initdb"),
        *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))[::-1],
    ]
    return next((Path(each).resolve().parent for each in found if each), None)


class PostgresProcess:
    def __init__(self, durable=False):
        """Unless it is `durable` it never waits for the disk, which only a power cut would show."""
        self.folder, self._durable = Path(tempfile.mkdtemp(prefix="solrace-postgres-")), durable
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(self.folder, self._user)
        options = ["-U", "solrace", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        assert self._run("initdb", *options, stdout=subprocess.DEVNULL).wait() == 0
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.crash()
        shutil.rmtree(self.folder)

    def _run(self, program, *options, **popen):
        command = [programs() / program, "-D", self.folder, *options]
        return subprocess.Popen(command, user=self._user, cwd=self.folder, **popen)

    def start(self):
        options = (
            f"-h 127.0.0.1 -p {self.port} -c unix_socket_directories= -c fsync={self._durable}"
        )
        with (self.folder / "log").open("a") as log:
            self.process = self._run("postgres", *options.split(), stderr=log)
        while self.process.poll() is None:
            with suppress(psycopg.OperationalError):
                return self.sql("SELECT 1")
            time.sleep(0.02)
        raise RuntimeError((self.folder / "log").read_text())

    def crash(self):
        """It stops at once, and recovers at its next start."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def url(self, name="", port=None):
        """Each name has a schema to itself, which is quicker to make than a database."""
        schema = f"s{zlib.crc32(str(name).encode())}"
        self.sql(f"CREATE SCHEMA IF NOT EXISTS {schema}")
        return f"{self._address(port or self.port)}?options=-csearch_path%3D{schema}"

    def sql(self, statement, *values, name=None):
        url = self._address(self.port) if name is None else self.url(name)
        with psycopg.connect(url, autocommit=True, connect_timeout=5) as db:
            cursor = db.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else None

    @staticmethod
    def _address(port):
        return f"postgresql://solrace:a-password@127.0.0.1:{port}/postgres"
