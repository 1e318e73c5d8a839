"""Installs the two Node peers in a cache folder, outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

HERE = Path(__file__).parent
CACHE = Path(os.environ.get("PEERS_CACHE") or platformdirs.user_cache_path("freecell-race-peers"))


def start(script, port):
    CACHE.mkdir(parents=True, exist_ok=True)
    for source in [*HERE.glob("*.js"), *HERE.glob("*.json")]:
        shutil.copyfile(source, CACHE / source.name)
    path = f"{CACHE / 'node' / 'bin'}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": CACHE, "stdout": sys.stderr}
    options["env"] = os.environ | {"PATH": path, "NODE_ENV": "production"}

    recent = "process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)"
    if not shutil.which("node", path=path) or subprocess.call(["node", "-e", recent], **options):
        if not shutil.which("micromamba"):
            sys.exit("The peers need Node 22 or later, or micromamba to fetch it with")
        fetch = ["micromamba", "create", "-yq", "-p", CACHE / "node", "-c", "conda-forge"]
        subprocess.check_call([*fetch, "nodejs=22"], **options)
    wanted, installed = (HERE / "package.json").read_text(), CACHE / "installed"
    if not installed.exists() or installed.read_text() != wanted:
        subprocess.check_call(["npm", "install", "--ignore-scripts", "--no-audit"], **options)
        installed.write_text(wanted)
    return subprocess.Popen(["node", script, str(port)], **options)
