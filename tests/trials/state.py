"""All that a server knows of its rooms, in a form that can be compared."""

import msgspec


def _race(race):
    boards = [(run.now, run.outcome, [*map(str, run.log)], [*run.times]) for run in race.runs]
    return race.state, race.terms, race.ends, boards


def room_state(room):
    state = msgspec.to_builtins(room, enc_hook=_race, order="deterministic")
    for seat in state["race"][0]["seats"] if room.race else ():
        del seat["last"]  # A refused move uses up its number.
    return state


def server_state(server):
    return {
        runner.room.code: (room_state(runner.room), [c.key for c in runner.audience.everybody()])
        for runner in server.rooms
    }
