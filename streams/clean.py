"""The stages with no broker: from files to a clean file and a rejected file, in input order."""

import os
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..processors import pipeline
from ..processors.columns import match_columns
from ..processors.feed import Feed, ModelFeed
from ..processors.pipeline import Refusal
from ..processors.registry import load_feed
from ..processors.window import Window
from ..schemas.errors import UsageError
from ..schemas.records import Chunk
from .processes import cores, crew
from .sinks.output import output_file
from .sinks.table import Table
from .sinks.text import TextFormat, write_lines
from .sources.files import STDIN, Meter, list_files, read_file, weight

TASK_BYTES = 1 << 19
"""The least input that a process takes at once, and so the least size of a batch for a model."""
SMALL_INPUT, SMALL_MODEL_INPUT = 16, 3
"""Fewer tasks than this are done before a pool of processes would have started."""


class Verdicts(NamedTuple):
    """What has become of a chunk's records so far."""

    digests: bytes
    records: list[bytes]
    """Those still in the running: as they will be written or, in a feed with a model, as interim JSON."""
    rejects: dict[int, bytes]
    """As they will be written, by their place in the chunk."""
    reasons: list[str]


class Worker:
    """The work that needs no other record, and so can be done in any process."""

    def __init__(self, feed: Feed[Any], clean: TextFormat, rejected: TextFormat) -> None:
        self._name, self._settings, self._clean, self._rejected = feed.name, feed.shared, clean, rejected

    @cached_property
    def _feed(self) -> Feed[Any]:
        return load_feed(self._name, self._settings)

    @cached_property
    def _model(self) -> ModelFeed[Any]:
        assert isinstance(self._feed, ModelFeed)
        self._feed.load()
        return self._feed

    def validate(self, chunks: list[Chunk]) -> list[Verdicts]:
        results = []
        for chunk in chunks:
            passed, refusals = pipeline.validate(self._feed, chunk)
            records = (
                passed.records if isinstance(self._feed, ModelFeed) else self._clean.render(passed.records)
            )
            rejects = dict(zip([refusal.place for refusal in refusals], self.render(refusals), strict=True))
            results.append(Verdicts(passed.digests, [*records], rejects, [each.reason for each in refusals]))
        return results

    def finish(self, work: tuple[list[Chunk], list[bytes]]) -> tuple[list[bytes], list[bytes | Exception]]:
        """The rejects of these duplicates, and what the model makes of these interim records."""
        copies, pending = work
        refusals = [refusal for chunk in copies for refusal in pipeline.refuse_duplicates(self._feed, chunk)]
        results = pipeline.enrich(self._model, pending) if pending else []
        lines = iter(self._clean.render([result for result in results if isinstance(result, bytes)]))
        return self.render(refusals), [next(lines) if isinstance(each, bytes) else each for each in results]

    def render(self, refusals: list[Refusal]) -> list[bytes]:
        return [*self._rejected.render([refusal.json for refusal in refusals])] if refusals else []


class Task:
    """Some chunks on their way through the stages. This is the part that stays in the parent."""

    def __init__(
        self, feed: Feed[Any], chunks: list[Chunk], verdicts: list[Verdicts], window: Window
    ) -> None:
        """Deduplicates."""
        self._feed, self._chunks, self._verdicts = feed, chunks, verdicts
        self._firsts: list[list[int]] = []
        self._copies: list[list[int]] = []
        digests = b"".join(each.digests for each in verdicts)
        # One arrival time for all makes the whole input one window.
        accepted, _ = window.admit(digests, [0] * (len(digests) // pipeline.DIGEST_BYTES))
        self._records = [*compress(chain.from_iterable(each.records for each in verdicts), accepted.tolist())]
        for chunk, each in zip(chunks, verdicts, strict=True):
            places = np.delete(np.arange(len(chunk.values)), [*each.rejects])
            own, accepted = accepted[: len(places)], accepted[len(places) :]
            self._firsts.append(places[own].tolist())
            self._copies.append(places[~own].tolist())

    def remaining(self) -> tuple[list[Chunk], list[bytes]]:
        """The argument of `Worker.finish`."""
        copies = [
            chunk.take(places) for chunk, places in zip(self._chunks, self._copies, strict=True) if places
        ]
        return copies, self._records if isinstance(self._feed, ModelFeed) else []

    def outcome(
        self, worker: Worker, duplicates: list[bytes], enriched: list[bytes | Exception]
    ) -> tuple[list[bytes], list[bytes], Counter[str]]:
        """The clean lines, the rejected lines and their counts, given what `Worker.finish` returned."""
        records = [each for each in enriched if isinstance(each, bytes)] if enriched else self._records
        counts, rejected = Counter(clean=len(records), duplicate=len(duplicates)), list[bytes]()
        lines, results = iter(duplicates), iter(enriched)
        parts = zip(self._chunks, self._verdicts, self._firsts, self._copies, strict=True)
        for chunk, (_, _, rejects, reasons), firsts, copies in parts:
            rejects.update(zip(copies, lines, strict=False))
            for place, result in zip(firsts, results, strict=False):
                if isinstance(result, Exception):
                    refusal = pipeline.refuse(self._feed, pipeline.NER, chunk, place, result)
                    (rejects[place],) = worker.render([refusal])
                    reasons.append(refusal.reason)
            rejected += map(rejects.__getitem__, sorted(rejects))
            counts.update(reasons)
        return records, rejected, counts


def clean(
    feed: Feed[Any],
    inputs: Sequence[Path],
    out: Path,
    format: str = "jsonl",
    processes: int | None = None,
    note: Callable[[str], None] = lambda text: None,
    progress: Callable[[int, int | None], None] = lambda done, total: None,
) -> Counter[str]:
    """Write `out/clean.FORMAT` and `out/rejected.FORMAT`. Returns the count of `clean` and of each reason."""
    clean_path, rejected_path = out / f"clean.{format}", out / f"rejected.{format}"
    files = list_files(inputs, note)
    _refuse_to_overwrite(files, [clean_path, rejected_path])
    advance = Meter(files, progress).advance
    batches = _batches(chunk for file in files for chunk in read_file(feed, file, note, advance))
    small = SMALL_MODEL_INPUT if isinstance(feed, ModelFeed) else SMALL_INPUT
    first = deque(islice(batches, small))
    size = 1 if len(first) < small else processes or cores()
    clean_format = TextFormat(format, Table(feed, "clean", _kept(feed, first[0][0]) if first else None))
    rejected_format = TextFormat(format, Table(feed, "rejected"))
    worker, window = Worker(feed, clean_format, rejected_format), Window(feed.settings.window)
    totals: Counter[str] = Counter()
    with (
        output_file(clean_path) as clean_file,
        output_file(rejected_path) as rejected_file,
        crew(worker, size) as workers,
    ):
        clean_file.write(clean_format.header())
        rejected_file.write(rejected_format.header())
        validated = workers.map(
            Worker.validate, ((chunks, chunks) for chunks in chain(_drain(first), batches))
        )
        tasks = (Task(feed, chunks, verdicts, window) for chunks, verdicts in validated)
        for task, finished in workers.map(Worker.finish, ((task, task.remaining()) for task in tasks)):
            records, rejects, counts = task.outcome(worker, *finished)
            write_lines(clean_file, records)
            write_lines(rejected_file, rejects)
            totals += counts
    return totals


def _batches(chunks: Iterable[Chunk]) -> Iterator[list[Chunk]]:
    batch, size = [], 0
    for chunk in chunks:
        batch.append(chunk)
        if (size := size + weight(chunk)) > TASK_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _drain(batches: deque[list[Chunk]]) -> Iterator[list[Chunk]]:
    """Unlike a plain loop, this lets go of each."""
    while batches:
        yield batches.popleft()


def _kept(feed: Feed[Any], chunk: Chunk) -> list[str] | None:
    """With `--keep '*'`, the first table's other columns get a column each in CSV."""
    names = chunk.source.columns
    return [*match_columns(feed, names).kept] if names and "*" in feed.settings.keep else None


def _refuse_to_overwrite(files: list[Path], outputs: list[Path]) -> None:
    written = [(output, output.stat()) for output in outputs if output.exists()]
    for file in files if written else ():
        read = os.fstat(sys.stdin.fileno()) if file == STDIN else file.stat()
        for output, stat in written:
            if os.path.samestat(read, stat):
                raise UsageError(
                    f"{output} is among the inputs, and would be overwritten: give another --out"
                )
