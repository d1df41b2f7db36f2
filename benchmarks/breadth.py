"""Every feed through every interface, by size and dirt: `python -m benchmarks.breadth [FEED…]`.

There are no peers here. The table shows where an interface or a kind of input is out of line.
"""

import csv
import io
import random
import resource
import subprocess
import sys
import uuid
from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson
import psutil

from qingliu import processors
from qingliu.processors import pipeline
from qingliu.processors.feed import Feed
from qingliu.processors.parsing import parser_for
from qingliu.processors.registry import load_feed
from qingliu.schemas.errors import Rejected
from qingliu.schemas.records import Chunk, Source
from qingliu.schemas.settings import Settings
from qingliu.streams.embedded import EmbeddedKafka

from .harness import measure, output_of

QINGLIU = [sys.executable, "-m", "qingliu.cli"]
USUAL = {"calls": 100_000, "phones": 100_000, "letters": 30_000, "orders": 100_000, "notices": 10_000}
LIBRARY = {"phones": ("find_phones", 0), "letters": ("mask", 2), "notices": ("find_organizations", 0)}
INTERFACES = ("clean", "feed", "worker", "replay", "export", "transform", "library")
Row = list[str]


def main(feeds: list[str]) -> None:
    print(f"| feed | input | {' | '.join(INTERFACES)} |\n|---|---|{'--:|' * len(INTERFACES)}")
    with EmbeddedKafka() as kafka, TemporaryDirectory() as folder:
        for name in feeds:
            feed, usual = load_feed(name, Settings()), USUAL[name]
            few = [*islice(_rows(feed, 0.2), 10)]
            runs = [_costs(feed, few, "jsonl", kafka, Path(folder)) for _ in range(3)]
            start_up = {key: min(run[key] for run in runs) for key in runs[0]}
            _print(
                name,
                "10 records, seconds",
                {key: f"{cpu:.2f}" for key, cpu in start_up.items() if key != "library"},
            )
            for count, form, dirt in (
                (usual, "jsonl", 0.2),
                (usual * 10, "jsonl", 0.2),
                (usual, "csv", 0.2),
                (usual, "jsonl", 0),
                (usual, "jsonl", 0.8),
            ):
                costs = _costs(feed, [*islice(_rows(feed, dirt), count)], form, kafka, Path(folder))
                each = {key: f"{(cpu - start_up[key]) / count * 1e6:,.1f}" for key, cpu in costs.items()}
                _print(name, f"{count:,} {form}, {dirt:.0%} invalid", each)


def _print(feed: str, label: str, cells: dict[str, str]) -> None:
    print(f"| {feed} | {label} | {' | '.join(cells.get(key, '') for key in INTERFACES)} |", flush=True)


def _rows(feed: Feed, dirt: float) -> Iterator[Row]:
    """The demo's records, with this share of them breaking a rule."""
    rng, parse = random.Random(1), parser_for(feed, Source()).parse
    messages = import_module(f"qingliu.streams.samples.{feed.name}").records(rng)
    pools: tuple[list[Row], list[Row]] = [], []
    while True:
        invalid = rng.random() < dirt
        while not pools[invalid]:
            values = [*islice(messages, 500)]
            refused = {each.place for each in pipeline.validate(feed, Chunk(values, [0] * len(values)))[1]}
            for place, value in enumerate(values):
                try:
                    pools[place in refused].append([*map(str, parse(value)[:-2])])
                except Rejected:
                    continue
            del pools[not invalid][5000:]
        yield pools[invalid].pop()


def _costs(feed: Feed, rows: list[Row], form: str, kafka: EmbeddedKafka, folder: Path) -> dict[str, float]:
    """CPU seconds of each interface, start-up included."""
    name, file, fields = feed.name, folder / f"input.{form}", feed.layout.fields
    if form == "csv":
        csv.writer(text := io.StringIO()).writerows([fields, *rows])
        file.write_bytes(text.getvalue().encode())
    else:
        file.write_bytes(b"".join(orjson.dumps(dict(zip(fields, row, strict=True))) + b"\n" for row in rows))
    where = ["--broker", kafka.address, "--prefix", uuid.uuid4().hex]
    costs = {
        "clean": _cpu("clean", name, file, "--out", folder / "out", "--processes", "1"),
        "feed": _cpu("feed", name, file, *where),
        "worker": _worker(name, where),
        "replay": _cpu("replay", name, "--run", "again", *where),
        "export": _cpu("export", name, "clean", folder / "out.csv", *where),
    }
    if name in ("orders", "phones"):
        lines = "".join("\t".join(" ".join(cell.split()) for cell in row) + "\n" for row in rows)
        costs["transform"] = _cpu("transform", name, input=lines.encode())
    if name in LIBRARY:
        with measure(len(rows)) as cost:
            function, place = getattr(processors, LIBRARY[name][0]), LIBRARY[name][1]
            for row in rows:
                function(row[place])
        costs["library"] = cost.cpu
    return costs


def _cpu(*arguments: str | Path, **options: bytes) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output_of([*QINGLIU, *arguments], **options)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def _worker(name: str, where: list[str]) -> float:
    with subprocess.Popen([*QINGLIU, "worker", "--feeds", name, *where], stderr=subprocess.DEVNULL) as worker:
        try:
            output_of([*QINGLIU, "status", name, "--wait", "600", *where])
            return sum(psutil.Process(worker.pid).cpu_times()[:2])
        finally:
            worker.terminate()


if __name__ == "__main__":
    main(sys.argv[1:] or [*USUAL])
