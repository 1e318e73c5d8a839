"""All that a server knows of its rooms, in a form that can be compared."""

import msgspec


def _race(race):
    boards = [(run.now, run.outcome, [*map(str, run.log)], [*run.times]) for run in race.runs]
    return race.terms, race.ends, boards


def room_state(room):
    state = msgspec.to_builtins(room, enc_hook=_race, order="deterministic")
    for seat in state["race"][0]["seats"] if room.race else ():
        del seat["last"]  # A refused move uses up its number.
    return state


def hub_state(hub):
    return {
        code: (room_state(channel.room), [link.key for link in channel.everybody()])
        for code, channel in hub.channels.items()
    }
