"""A worker process: it calls each function that comes on its input, and writes out the result."""

import gc
import os
import pickle
import signal
import sys

SIZE_BYTES = 4


def main(niceness: int) -> None:
    # These reach the whole process group, but are meant for the server, which then ends us.
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, signal.SIG_IGN)
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        os.nice(niceness)
    gc.set_threshold(50_000)  # A search makes many tuples and hardly any cycles.
    while size := int.from_bytes(sys.stdin.buffer.read(SIZE_BYTES)):
        job = pickle.loads(sys.stdin.buffer.read(size))
        try:
            outcome = pickle.dumps((job(), ""))
        except Exception as error:
            outcome = pickle.dumps((None, type(error).__name__))  # Its text might hold a seed.
        sys.stdout.buffer.write(len(outcome).to_bytes(SIZE_BYTES))
        sys.stdout.buffer.write(outcome)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(int(sys.argv[1]))
