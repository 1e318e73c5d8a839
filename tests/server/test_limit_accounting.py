"""What counts against a limit, and when it stops counting."""

import pytest

from solrace import protocol as p
from solrace_client.session import Session
from tests.raw import Raw, only
from tests.serving import reach, serving
from tests.trials.tools import eventually


async def test_a_closed_room_no_longer_counts_against_its_address(tmp_path):
    async with serving(tmp_path, {"races_per_address": 1}) as venue:
        (ann,) = await venue.lobby("ann")
        with pytest.raises(p.Rejected, match="races_per_address"):
            await venue.lobby("bob")
        await ann.leave()
        (bob,) = await venue.lobby("bob")
        assert bob.lobby.host == "bob"


async def test_a_closed_connection_no_longer_counts_against_its_address(tmp_path):
    async with serving(tmp_path, {"connections_per_address": 1}) as venue:
        for _ in range(3):
            async with Session(venue.url, "", "") as guest:
                assert guest.connected
            await eventually(lambda: not venue.server.connections)


async def test_a_record_that_is_found_is_not_a_wrong_code(tmp_path):
    async with serving(tmp_path, {"wrong_codes_per_minute": 1}) as venue:
        (ann,) = await venue.race("ann")
        ann.send(p.GiveUp())
        await reach("results", ann)
        for _ in range(3):
            await ann.ask(p.GetRecord(ann.race.info.id), p.RecordText)
        for refusal in "No finished race", "wrong_codes_per_minute":
            with pytest.raises(p.Rejected, match=refusal):
                await ann.ask(p.GetRecord("NOSUCH"), p.RecordText)


@pytest.mark.parametrize("seconds", [301, 0])
async def test_new_settings_cannot_make_a_race_longer_than_the_server_allows(tmp_path, seconds):
    async with serving(tmp_path, {"race_minutes": 5}) as venue:
        ann = await Raw.connect(venue, "ann")
        await ann.say("open", settings={"games": ["memory"]})
        answer = await ann.say("configure", settings={"games": ["memory"], "limit": seconds})
        assert "limits.race_minutes" in str(only(answer, "problem"))
        answer = await ann.say("configure", settings={"games": ["memory"], "limit": 300})
        assert not only(answer, "problem")
