"""Games judged by outside programs, for the tests that compare our rules with theirs."""

import gzip
import json
import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("SOLRACE_VECTORS", Path(__file__).parents[2] / "shared" / "vectors"))


def vectors(name):
    path = FOLDER / f"{name}.jsonl.gz"
    if not path.exists():
        pytest.skip(f"the outside test vectors ({path.name}) are absent; set SOLRACE_VECTORS")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def case(name):
    """The text of a file from another program or its players. They lie beside the vectors."""
    path = FOLDER.parent / "cases" / name
    if not path.exists():
        pytest.skip(f"the outside test case {name} is absent; set SOLRACE_VECTORS")
    return path.read_bytes().decode()
