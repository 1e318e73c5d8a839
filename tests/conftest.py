import pytest

import tests.serving
from tests.e2e.outside import lacking
from tests.postgres import PostgresProcess, programs
from tests.serving import serving


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="run every server on PostgreSQL")


def pytest_generate_tests(metafunc):
    marked = metafunc.definition.get_closest_marker
    if marked("sqlite_only"):
        return
    if metafunc.config.getoption("postgres"):
        metafunc.parametrize("database", ["postgres"], indirect=True)
    elif marked("both_databases"):
        metafunc.parametrize("database", ["sqlite", "postgres"], indirect=True)


@pytest.fixture(scope="session")
def postgres():
    if not programs():
        lacking("PostgreSQL's initdb")
    with PostgresProcess() as process:
        yield process


@pytest.fixture(autouse=True)
def database(request, monkeypatch):
    """The kind that this test's servers use."""
    kind = getattr(request, "param", "sqlite")
    if kind == "postgres":
        monkeypatch.setattr(tests.serving, "postgres", request.getfixturevalue("postgres"))
    return kind


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """No test reads or writes the real user's profile."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture
async def venue(tmp_path):
    async with serving(tmp_path / "server") as running:
        yield running
