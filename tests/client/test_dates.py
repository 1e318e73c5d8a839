"""Times as people type them."""

import time
from datetime import UTC, datetime

import pytest

from solrace import BadInput
from solrace.schedule import Schedule
from solrace_client.arguments import parse_command
from solrace_client.text.dates import own_zone, read_repeat, read_when
from solrace_client.tui import Looks

MONDAY = datetime(2027, 1, 4, 17, 0, tzinfo=UTC)


@pytest.mark.parametrize(
    ("texts", "at"),
    [
        (
            "thu 20:00|Thursday 8pm|THURS 8 P.M.|8pm on Thursday|thursdays at 20.00|next thu 20h|"
            " thu,\t20:00 |7 jan 20:00|Jan 7th, 8:00pm|Thu 7 January 2027 20:00|2027-01-07T20:00|"
            "2027-1-7 20:00:00|the 7th of Jan at 8pm",
            "2027-01-07T20:00",
        ),
        ("20:30|8:30pm|tonight 8:30|today 20h30|mon 20:30|in 150 min", "2027-01-04T20:30"),
        ("noon|tomorrow 12pm|tue midday|in 18 hours", "2027-01-05T12:00"),
        ("12am|tomorrow 0:00", "2027-01-05T00:00"),
        ("mon 17:30|next monday 5:30pm", "2027-01-11T17:30"),
        ("3 jan 9am", "2028-01-03T09:00"),
        ("29 feb 9:00", "2028-02-29T09:00"),
    ],
)
def test_a_time_is_the_next_that_fits(texts, at):
    for text in texts.split("|"):
        assert read_when(text, "Europe/Paris", 7, MONDAY) == Schedule(at, "Europe/Paris", 7), text


def test_a_zone_in_the_text_decides_what_today_is():
    for zone in "Pacific/Auckland", "auckland", "Auckland time":
        schedule = read_when(f"today 8pm {zone}", "Europe/Paris", now=MONDAY)
        assert schedule == Schedule("2027-01-05T20:00", "Pacific/Auckland")


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("thu", "needs a time of day"),
        ("thu 8", "needs a time of day"),
        ("thu 25:00", "not a time of day"),
        ("7/1 20:00", "not a date such as"),
        ("30 feb 20:00", "is not a date"),
        ("today 9:00", "has passed"),
        ("fri 7 jan 20:00", "7 January 2027 is a Thursday"),
        ("tomorrow fri 20:00", "is a Tuesday"),
        ("thu 8pm EST", "America/New_York"),
    ],
)
def test_a_doubtful_time_is_refused(text, why):
    with pytest.raises(BadInput, match=why):
        read_when(text, "UTC", now=MONDAY)


def test_repeats():
    texts = "day", "Daily", "3 days", "week", "every week", "weekly", "2 weeks", "fortnight", "4w"
    assert [*map(read_repeat, texts)] == [1, 1, 3, 7, 7, 7, 14, 14, 28]
    for text in "month", "0 days", "5 weeks", "":
        with pytest.raises(BadInput, match="up to 4 weeks"):
            read_repeat(text)


def test_over_ssh_a_time_needs_a_zone_and_no_quotes():
    def plan(text, server="ws://club:7654"):
        return parse_command(text.split(), server, Looks())[0]

    for text in (
        "golf --at thu 8pm new york --every 2 weeks",
        "--every 2 weeks golf --at thu 8pm New_York",
    ):
        made = plan(f"host {text}")
        assert (made.settings.rules(1).name, made.schedule.zone, made.schedule.every) == (
            "golf",
            "America/New_York",
            14,
        )
    for text, why in (
        ("--at thu 8pm", "Add your time zone"),
        ("--every week", "needs the first date"),
    ):
        with pytest.raises(BadInput, match=why):
            plan(f"host {text}")
    with pytest.raises(BadInput, match="server that stays up"):
        plan("host --at thu 8pm UTC", server="")


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="TZ sets the zone only on Unix")
@pytest.mark.parametrize(("setting", "zone"), [("Asia/Tokyo", "Asia/Tokyo"), ("XYZ-3", "")])
def test_this_computers_zone_is_used_only_if_it_has_a_name(setting, zone, monkeypatch):
    pytest.importorskip("tzlocal")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", setting)
        patch.setattr("tzlocal.unix._cache_tz_name", None)
        time.tzset()
        found = own_zone()
    time.tzset()
    assert found == zone
