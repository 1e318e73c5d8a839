"""A class's name says which class it is."""

import re
from collections import Counter
from pathlib import Path

import pytest


@pytest.mark.parametrize("package", ["shared", "server", "client"])
def test_no_two_classes_in_a_package_share_a_name(package):
    files = (Path(__file__).parents[1] / package).rglob("*.py")
    source = "\n".join(file.read_text(encoding="utf-8") for file in files)
    counts = Counter(re.findall(r"^class (\w+)", source, re.MULTILINE))
    assert counts and [name for name, count in counts.items() if count > 1] == []
