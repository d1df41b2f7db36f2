"""`clean` in one process: `python -m benchmarks.clean.ours CALLS.csv OUT COUNT`."""

import pickle
import sys
from pathlib import Path

from benchmarks.harness import measure
from qingliu.dicts.ranges import load_ranges
from qingliu.processors.registry import load_feed
from qingliu.schemas.settings import Settings
from qingliu.streams.clean import clean
from qingliu.streams.machine import collect_less

if __name__ == "__main__":
    calls_file, folder, count = sys.argv[1:]
    feed = load_feed("calls", Settings())
    collect_less()
    load_ranges(feed.shared)
    with measure(int(count)) as cost:
        clean(feed, [Path(calls_file)], Path(folder), processes=1)
    sys.stdout.buffer.write(pickle.dumps(cost))
