"""`make platforms`: the tests on newer Pythons, and a race on Windows Python under Wine.

Needs Linux, micromamba and wine. What it installs is kept in a folder outside the clone.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
CACHE = Path(os.environ.get("PLATFORMS_CACHE") or Path(tempfile.gettempdir(), "solrace-platforms"))
PYTHONS, WINDOWS_PYTHON = ("3.12", "3.13", "3.14"), "3.12"
INSTALL = "-m", "pip", "install", "--quiet", "--disable-pip-version-check"


def conda_python(name, *specs):
    if not (CACHE / name).exists():
        create = "micromamba", "create", "-yq", "-p", CACHE / name, "-c", "conda-forge"
        subprocess.check_call([*create, *specs])
    return CACHE / name


def linux(version, pytest_options):
    python = conda_python(f"python-{version}", f"python={version}", "pip") / "bin/python"
    subprocess.check_call([python, *INSTALL, "--editable", f"{ROOT}[dev]"])
    return subprocess.call([python, "-m", "pytest", *pytest_options], cwd=ROOT)


def windows():
    home = conda_python("windows", "--platform", "win-64", f"python={WINDOWS_PYTHON}")
    # pip would read the markers as Linux, whatever --platform says.
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needed = [
        f"{each.name}{each.specifier}"
        for each in map(Requirement, project["dependencies"])
        if not each.marker or each.marker.evaluate({"sys_platform": "win32"})
    ]
    options = "--platform", "win_amd64", "--python-version", WINDOWS_PYTHON, "--only-binary=:all:"
    target = "--upgrade", "--target", home / "Lib/site-packages"
    for packages in needed, ["--no-deps", ROOT]:
        subprocess.check_call([sys.executable, *INSTALL, *options, *target, *packages])

    settings = {"WINEPREFIX": str(CACHE / "wine"), "WINEDEBUG": "-all", "PYTHONPATH": ""}
    command = ["wine", home / "python.exe", "-m", "tests.platforms.windows_race"]
    # Python under Wine starts only if each standard stream is a pipe or a console.
    pipes = {"input": b"", "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    race = subprocess.run(command, cwd=ROOT, env=os.environ | settings, timeout=600, **pipes)
    print(race.stdout.decode(errors="replace"))
    return race.returncode


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to pytest.")
    everything = [*PYTHONS, "windows"]
    parser.add_argument("--only", action="append", choices=everything)
    args, pytest_options = parser.parse_known_args()
    chosen = args.only or everything
    for program in ("micromamba", "wine") if "windows" in chosen else ("micromamba",):
        if not shutil.which(program):
            sys.exit(f"This needs {program} on the PATH")
    pytest_options = pytest_options or ["-n", "4", "--dist", "worksteal"]
    statuses = {
        name: windows() if name == "windows" else linux(name, pytest_options) for name in chosen
    }
    for name, status in statuses.items():
        print(f"{name}: {'FAILED' if status else 'passed'}")
    sys.exit(any(statuses.values()))


if __name__ == "__main__":
    main()
