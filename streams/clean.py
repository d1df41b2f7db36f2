"""The stages with no broker: from files to a clean file and a rejected file, in input order."""

import os
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..processors import pipeline
from ..processors.blobs import Blobs, Numbers
from ..processors.columns import match_columns
from ..processors.feed import Feed, ModelFeed
from ..processors.registry import load_feed
from ..processors.rejects import Refusal
from ..processors.window import Window
from ..schemas.errors import UsageError
from ..schemas.records import Chunk
from .machine import cores
from .processes import crew
from .sinks.output import output_file
from .sinks.table import Table
from .sinks.text import TextFormat
from .sources.files import read_file, weight
from .sources.inputs import STDIN, Meter, list_files

TASK_BYTES = 1 << 19
"""The least input that a process takes at once, and so the least size of a batch for a model."""
SMALL_INPUT, SMALL_MODEL_INPUT = 16, 3
"""Fewer tasks than this are done before a pool of processes would have started."""


class Verdicts(NamedTuple):
    """What validation made of a task's records. A place counts from the task's first record."""

    digests: bytes
    records: Blobs
    """Those that passed: as lines of the file or, in a feed with a model, as interim JSON."""
    refused: list[int]
    rejects: Blobs
    reasons: Counter[str]


class Finished(NamedTuple):
    duplicates: Blobs
    records: Blobs
    """What the model made, as lines of the file."""
    errors: dict[int, Exception]
    """By place among the records that the model was given."""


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

    def validate(self, chunks: list[Chunk]) -> Verdicts:
        digests, records, refused, refusals, start = [], [], [], [], 0
        for chunk in chunks:
            passed, own = pipeline.validate(self._feed, chunk)
            digests.append(passed.digests)
            records.append(passed.records)
            refused += [start + refusal.place for refusal in own]
            refusals += own
            start += len(chunk.values)
        jsons, reasons = Blobs.chain(records), Counter(refusal.reason for refusal in refusals)
        kept = jsons if isinstance(self._feed, ModelFeed) else _lines(self._clean, jsons)
        return Verdicts(b"".join(digests), kept, refused, self.reject_lines(refusals), reasons)

    def finish(self, work: tuple[list[Chunk], list[bytes]]) -> Finished:
        """The rejects of these duplicates, and what the model makes of these interim records."""
        copies, pending = work
        refusals = [each for chunk in copies for each in pipeline.refuse_duplicates(self._feed, chunk)]
        results = pipeline.enrich(self._model, pending) if pending else []
        records = _lines(self._clean, [result for result in results if isinstance(result, bytes)])
        errors = {at: result for at, result in enumerate(results) if isinstance(result, Exception)}
        return Finished(self.reject_lines(refusals), records, errors)

    def reject_lines(self, refusals: list[Refusal]) -> Blobs:
        return _lines(self._rejected, [refusal.json for refusal in refusals])


def _lines(format: TextFormat, records: Sequence[bytes]) -> Blobs:
    return Blobs.join(Blobs.of(format.render(records)), b"\n")


class Task:
    """Some chunks on their way through the stages. This is the part that stays in the parent."""

    def __init__(self, feed: Feed[Any], chunks: list[Chunk], verdicts: Verdicts, window: Window) -> None:
        """Deduplicates."""
        self._feed, self._chunks, self._verdicts = feed, chunks, verdicts
        self._starts = np.cumsum([0, *(len(chunk.values) for chunk in chunks)])
        accepted, _ = window.admit(verdicts.digests, 0)  # one arrival time makes the whole input one window
        places = np.delete(np.arange(self._starts[-1]), verdicts.refused)
        self._records = verdicts.records.take(np.flatnonzero(accepted))
        self._firsts, self._copies = places[accepted], places[~accepted]

    def remaining(self) -> tuple[list[Chunk], list[bytes]]:
        """The argument of `Worker.finish`."""
        return self._originals(self._copies), [*self._records] if isinstance(self._feed, ModelFeed) else []

    def outcome(self, worker: Worker, finished: Finished) -> tuple[Blobs, Blobs, Counter[str]]:
        """The clean lines, the rejected lines and their counts."""
        records = finished.records if isinstance(self._feed, ModelFeed) else self._records
        failed = self._firsts[list(finished.errors)]
        errors, chunks = iter(finished.errors.values()), self._originals(failed)
        refusals = [each for chunk in chunks for each in pipeline.refuse_failures(self._feed, chunk, errors)]
        rejects = Blobs.chain([self._verdicts.rejects, finished.duplicates, worker.reject_lines(refusals)])
        order = np.concatenate([self._verdicts.refused, self._copies, failed]).argsort()
        counts = Counter(clean=len(records), duplicate=len(self._copies)) + self._verdicts.reasons
        return records, rejects.take(order), counts + Counter(refusal.reason for refusal in refusals)

    def _originals(self, places: Numbers) -> list[Chunk]:
        """The records at these places, which are in order."""
        shares = np.split(places, places.searchsorted(self._starts[1:-1]))
        parts = zip(self._chunks, shares, self._starts, strict=False)
        return [chunk.take((own - start).tolist()) for chunk, own, start in parts if len(own)]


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
            records, rejects, counts = task.outcome(worker, finished)
            clean_file.write(records.data)
            rejected_file.write(rejects.data)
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
