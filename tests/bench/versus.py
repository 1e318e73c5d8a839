"""Solrace against Colyseus, alternately. Ends with the median ratios, theirs over ours."""

import json
import subprocess
import sys
from statistics import median

RUNS, TRIES = 3, 4
DISTURBED = 0.1
"""The share of a core that other programs may take during a run."""


def run(server, workload):
    command = [sys.executable, "-m", "tests.bench.load", server, workload]
    for _ in range(TRIES):
        output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        figures = json.loads(output)
        if not figures["missed_moves"] and figures["others_busy"] <= DISTURBED:
            print(output, end="", flush=True)
            return figures
        print(f"discarded, since it missed moves or was disturbed: {output}", end="", flush=True)
    return sys.exit("No run was clean; try again on an idle machine")


def main():
    paced, flat_out = (
        [(run("solrace", workload), run("colyseus", workload)) for _ in range(RUNS)]
        for workload in ("paced", "flat-out")
    )

    def ratio(pairs, field):
        return round(median(theirs[field] / ours[field] for ours, theirs in pairs), 2)

    ratios = {
        "paced": ratio(paced, "cpu_us_per_move"),
        "flat_out": ratio(flat_out, "cpu_us_per_move"),
        "memory": ratio(paced, "rss_kib_per_connection"),
    }
    print(json.dumps(ratios))


if __name__ == "__main__":
    main()
