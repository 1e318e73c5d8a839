"""Solrace against Colyseus, alternately. Ends with the median ratios, theirs over ours."""

import json
import subprocess
import sys
from statistics import median

RUNS = 3


def run(server, workload):
    command = [sys.executable, "-m", "tests.bench.load", server, workload]
    line = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    print(line, end="", flush=True)
    return json.loads(line)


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
