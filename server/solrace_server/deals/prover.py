"""The dealer's worker process: for each line of JSON on its input, one attempt at a proof."""

import os
import signal
import sys

from msgspec import json

from solrace.games import rules_for
from solrace.solver import prove, solve
from solrace_server.deals.dealer import fresh_seed
from solrace_server.logic.deal import Deal

_SECONDS_FOR_A_CHOSEN_SEED = 4


def attempt(game: str, chosen: str) -> Deal:
    rules, seed = rules_for(game), chosen or fresh_seed()
    if chosen:
        line = solve(rules, rules.deal(seed), _SECONDS_FOR_A_CHOSEN_SEED).moves
    else:
        line = prove(rules, seed) or []
    return Deal(game, seed, "proven" if line else "unproven", [*map(str, line)])


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends us.
    if sys.platform != "win32":
        os.nice(10)
    for line in sys.stdin.buffer:
        sys.stdout.buffer.write(json.encode(attempt(*json.decode(line))) + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
