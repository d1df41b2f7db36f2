"""Loading files from where they were left.

A file is known by its records, not by its name or its bytes. So a copy is skipped, and a log, a
JSON array or a workbook that has grown gives only its new part.
"""

import os
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import TypeVar, cast

from xxhash import xxh3_64_hexdigest, xxh3_128

from ...schemas.errors import InputError
from ...schemas.records import Chunk
from ...schemas.units import now
from ..kafka import Writer
from ..sources.files import is_page, read_file
from ..sources.inputs import Meter, is_pipe
from .feeder import Feeder, Step
from .positions import FilePlace, Key

T = TypeVar("T")

_PAGES = "pages"
"""The lease that all pages share, since taking one costs as much as loading hundreds of pages."""


class FileLoader:
    """A file that cannot be read goes into `failed`, and the others go on."""

    def __init__(
        self,
        feeder: Feeder,
        again: bool,
        note: Callable[[str], None],
        progress: Callable[[int, int | None], None] = lambda done, total: None,
    ) -> None:
        self._feeder, self._note, self._progress = feeder, note, progress
        self._again = again
        self._overruled: dict[Path, list[FilePlace]] = {}
        self._meter = Meter((), progress)
        self.skipped: set[Path] = set()
        """The files that had been loaded before."""
        self.failed: dict[Path, InputError] = {}

    async def load(self, files: Sequence[Path]) -> None:
        files = [*dict.fromkeys(files)]
        feeder, self._meter = self._feeder, Meter(files, self._progress)
        for pages, group in groupby(files, lambda file: is_page(feeder.feed, file)):
            if pages:
                await self._load(_PAGES, [*group])
                continue
            for file in group:
                if is_pipe(file):
                    await self._stream(file)
                elif first := next(self._guarded(file, read_file(feeder.feed, file, self._note)), None):
                    await self._load(_identity(first), [file])

    async def _stream(self, pipe: Path) -> None:
        """A pipe cannot be read again, so it has no position."""
        async with self._feeder.writer(uuid.uuid4().hex) as writer:
            chunks = self._guarded(pipe, (Step([chunk], {}) for chunk in self._read(pipe)))
            await self._feeder.send(writer, chunks)

    async def _load(self, lease: str, files: Sequence[Path]) -> None:
        feeder, done = self._feeder, self._meter.done

        def steps() -> Iterator[Step]:
            self._meter.done = done
            for file in files:
                yield from self._guarded(file, self._steps(lease, file))

        # Look first, so that a finished file takes no lease from a feeder at work.
        await feeder.positions.catch_up(wait=False)
        changes, rest = feeder.positions.changes[lease], steps()
        looked = [chain([first], rest)] if (first := next(rest, None)) else []

        async def work(writer: Writer) -> None:
            still_true = looked and feeder.positions.changes[lease] == changes
            chosen = looked[0] if still_true else steps()
            looked.clear()
            await feeder.send(writer, chosen)

        if looked:
            await feeder.holding(lease, work)

    def _steps(self, lease: str, file: Path) -> Iterator[Step]:
        chunks = self._read(file)
        if not (first := next(chunks, None)):
            return
        if lease not in (_PAGES, _identity(first)):
            raise InputError(f"{file} was replaced while it was being loaded: load it again")
        key = Key(lease, _identity(first), xxh3_64_hexdigest(os.fsencode(file.resolve())))
        known = self._feeder.positions.of(lease, key.source)
        places = [place for place in known.values() if isinstance(place, FilePlace)]
        if self._again:
            overruled = self._overruled.setdefault(file, places)
            places = [place for place in places if place not in overruled]
        skip = _loaded_already(read_file(self._feeder.feed, file), places) if places else 0
        digest, count = xxh3_128(), 0
        for chunk in chain([first], chunks):
            before_last, size = _digest(digest, chunk.values[:-1]), len(chunk.values)
            after, count = _digest(digest, chunk.values[-1:]), count + size
            place = FilePlace(count, after, before_last, now())
            if count > skip:
                fresh = chunk if count - skip >= size else chunk.take(range(size - count + skip, size))
                yield Step([fresh], {key: place})
        if count == skip:
            self.skipped.add(file)
            if key.slot not in known:  # a copy needs its own position: the original's moves on as it grows
                yield Step([], {key: place})

    def _read(self, file: Path) -> Iterator[Chunk]:
        return read_file(self._feeder.feed, file, self._note, self._meter.advance)

    def _guarded(self, file: Path, items: Iterable[T]) -> Iterator[T]:
        try:
            yield from items
        except InputError as error:
            self.failed[file] = error


def _identity(first: Chunk) -> str:
    """What stays the same while a file grows: its first record."""
    return xxh3_128(f"{first.source.ref}\0".encode() + (first.values[0] or b"")).hexdigest()


def _digest(digest: xxh3_128, values: Sequence[bytes | None]) -> str:
    """Add these records, and give the digest so far. How they were cut into chunks does not count."""
    digest.update(b"\0".join([*cast(Sequence[bytes], values), b""]))
    return digest.hexdigest()


def _loaded_already(chunks: Iterable[Chunk], places: Sequence[FilePlace]) -> int:
    """How many of the first records are those that one of these positions vouches for."""
    digests = {(place.records, place.digest) for place in places}
    digests |= {(place.records - 1, place.digest_before_last) for place in places}
    stops = sorted({records for records, _ in digests}, reverse=True)
    digest, count, loaded = xxh3_128(), 0, 0
    for chunk in chunks:
        start = 0
        while stops and (end := stops[-1] - count) <= len(chunk.values):
            if (stops[-1], _digest(digest, chunk.values[start:end])) in digests:
                loaded = stops[-1]
            start = end
            stops.pop()
        if not stops:
            break
        _digest(digest, chunk.values[start:])
        count += len(chunk.values)
    return loaded
