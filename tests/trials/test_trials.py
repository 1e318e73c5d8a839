"""Every trial, small."""

import pytest

from tests.e2e.outside import program
from tests.trials import (
    faults,
    fuzz_gateway,
    fuzz_messages,
    fuzz_parsers,
    growth,
    kills,
    marathon,
    million,
    siege,
    slow_disk,
    tools,
)

pytestmark = [tools.linux_only, pytest.mark.sqlite_only]


async def test_kills_lose_and_double_nothing(tmp_path):
    await kills.trial(tmp_path, kills=3, rooms=3)


async def test_three_servers_outlast_a_kill_a_pause_and_a_database_restart(tmp_path, postgres):
    kinds = faults.Faults.kill, faults.Faults.pause, faults.Faults.database_restart
    await faults.trial(tmp_path, faults=3, rooms=2, lease_ms=1000, kinds=kinds)


async def test_damaged_bytes_harm_nobody(tmp_path):
    await fuzz_gateway.trial(tmp_path, inputs=1000)


async def test_a_refused_message_changes_nothing(tmp_path):
    await fuzz_messages.trial(tmp_path, inputs=750)


def test_damaged_text_is_refused_or_usable(tmp_path):
    fuzz_parsers.trial(tmp_path, inputs=1500)


async def test_a_race_outlasts_a_siege(tmp_path):
    await siege.trial(tmp_path, seconds=1, clients=3, boards=2, moves=50)


async def test_a_race_on_a_slow_disk(tmp_path):
    program("cc")
    await slow_disk.trial(tmp_path, moves=3, ms=5)


async def test_races_leave_nothing_behind(tmp_path):
    await marathon.trial(tmp_path, races=30, starts=1)


async def test_a_large_archive_answers_beside_a_race(tmp_path):
    await million.trial(tmp_path, races=2000, rounds=2, starts=1)


def test_costs_grow_linearly(tmp_path):
    growth.trial(tmp_path, racers=2, moves=100, repeats=1)
