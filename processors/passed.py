"""Records that passed validation, on their way through the later stages."""

from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..schemas.records import Chunk, Source
from .batches import Errors
from .blobs import Blobs, Numbers

DIGEST_BYTES = 16
TAG = np.dtype([("digest", f"V{DIGEST_BYTES}"), ("arrival", "<i8"), ("line", "<i8"), ("offset", "<i8")])
"""What is known of a record. Envelopes store arrays of these, so the layout is a stored format."""
_NONE = -1
"""The line or offset of a record that came from no file or no topic."""


class Judged(NamedTuple):
    """What a feed's rules made of a chunk."""

    places: Numbers
    """Of the records that they let through. One that could not be written is among the errors too."""
    digests: str
    """Of their keys, in hexadecimal, end to end."""
    jsons: Blobs
    errors: Errors


class Passed(Struct):
    """The originals go along, since a later stage may yet reject a record."""

    records: Blobs
    """Each as JSON."""
    originals: Blobs
    tags: NDArray[np.void]
    source: Source
    topic: str | None
    partition: int | None

    @classmethod
    def of(cls, chunk: Chunk, places: Numbers, originals: Blobs, digests: bytes, records: Blobs) -> Self:
        """The records that were made of these places of a chunk."""
        tags = np.empty(len(records), TAG)
        tags["digest"] = np.frombuffer(digests, TAG["digest"])
        for name, column in ("arrival", chunk.arrivals), ("line", chunk.lines), ("offset", chunk.offsets):
            numbers = np.arange(column.start, column.stop, column.step) if type(column) is range else column
            tags[name] = np.asarray(numbers)[places] if column else _NONE
        return cls(records, originals, tags, chunk.source, chunk.topic, chunk.partition)

    def __len__(self) -> int:
        return len(self.tags)

    @property
    def digests(self) -> bytes:
        """The digest of each record's dedup key, end to end."""
        return self.tags["digest"].tobytes()

    @property
    def arrivals(self) -> Numbers:
        return self.tags["arrival"]

    def take(self, places: Numbers | list[int]) -> Self:
        columns = self.records.take(places), self.originals.take(places), self.tags.take(places)
        return type(self)(*columns, self.source, self.topic, self.partition)

    def chunk(self, places: Numbers | list[int] | None = None) -> Chunk:
        """The originals as they came: those at these places, or all."""
        tags = self.tags if places is None else self.tags.take(places)
        originals = self.originals if places is None else self.originals.take(places)
        arrivals, lines, offsets = (tags[name].tolist() for name in ("arrival", "line", "offset"))
        lines, offsets = (() if column[:1] == [_NONE] else column for column in (lines, offsets))
        return Chunk(list(originals), arrivals, self.source, lines, self.topic, self.partition, offsets)
