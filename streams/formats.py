"""What the internal topics hold. Users keep these across releases: a change needs a new format number.

| topic           | format | message                                                      |
|-----------------|--------|--------------------------------------------------------------|
| staged, pending | 2      | an `Envelope` as MessagePack, its columns as `_flatten` says |
|                 | 1      | the same, with a `_Listed` for its `Passed`                  |
| state           | 1      | the window's entries (`processors.window.ENTRY`), end to end |
| ledger          | 1      | a `Checkpoint` or a run's `Plan`, as JSON                    |
| redriven        | 1      | a `Taken` as MessagePack                                     |

Each starts with its format's number as one ASCII digit.
"""

from collections.abc import Iterator
from typing import Any

import lz4.frame
import msgspec
import numpy as np
from msgspec import Struct

from ..processors.blobs import Blobs
from ..processors.passed import TAG, Passed
from ..schemas.errors import BrokerError
from ..schemas.records import Chunk
from .kafka.outbox import compress_lz4

_FORMAT, _FLAT_ENVELOPE = b"1", b"2"
LATENCY_BUCKETS = (0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600, 3600)
"""Upper bounds in seconds of a checkpoint's `latency`, which has one more count for all above."""
_ENVELOPE_BYTES = 1_000_000


class Mark(Struct):
    """Nothing further from this raw partition arrived before `clock`."""

    topic: str
    partition: int
    partitions: int
    clock: int


class Envelope(Struct, omit_defaults=True):
    """Records on their way to the next stage, or news of how far a raw partition has got."""

    passed: Passed | None = None
    mark: Mark | None = None
    warm: bool = False
    """Whether the records only fill a replay's window, and go no further."""


class Checkpoint(Struct, omit_defaults=True):
    """All that one stage has done with one partition. It commits with the work that it counts.

    Redrive has one for each topic that it sends to.
    """

    stage: str
    topic: str
    partition: int
    offset: int
    """The next offset to read."""
    took: int = 0
    forwarded: int = 0
    clean: int = 0
    rejected: dict[str, int] = {}
    lost: int = 0
    aborted: int = 0
    """Transactions that failed or whose outcome was unknown."""
    latency: list[int] = []
    """Clean records by the time from arrival to their transaction, in `LATENCY_BUCKETS`."""
    latency_sum: float = 0
    spread: int = 0
    """How many staged partitions the keys were spread over."""
    clock: int = 0
    """Validate: the latest arrival time."""
    last: tuple[int, int] | None = None
    """Validate: the offset and timestamp of the last message, which tell a topic from a recreated one."""
    marks: dict[str, dict[int, int]] = {}
    """Deduplicate: the raw topic, with each partition's clock."""
    state_from: int = 0
    """Deduplicate: the first offset of the state log that holds a live key."""
    keys: int = 0
    """Deduplicate: how many keys the state log holds from there on."""

    @property
    def key(self) -> bytes:
        return f"{self.stage}/{self.topic}/{self.partition}".encode()


class Plan(Struct):
    """The raw offsets that a replay run covers, fixed when it first starts."""

    since: int | None
    until: int | None
    rules: str
    """A digest of the settings, so that a run never resumes under other rules."""
    warm_from: dict[int, int]
    starts: dict[int, int]
    stops: dict[int, int]


class Taken(Struct):
    """Rejects that a redrive has sent back."""

    topic: str
    partition: int
    offsets: list[int]
    timestamps: list[int]
    """So that a reject is not taken for an earlier one, should the topic be recreated."""


class _Listed(Struct):
    """A `Passed` in format 1."""

    chunk: Chunk
    digests: bytes
    records: list[bytes]


class _ListedEnvelope(Struct):
    passed: _Listed | None = None
    mark: Mark | None = None
    warm: bool = False


def stamp(body: bytes) -> bytes:
    return _FORMAT + body


def body_of(message: bytes | None, topic: str) -> memoryview:
    if not message or message[:1] != _FORMAT:
        raise BrokerError(
            f"{topic} holds a message in an unknown format: a newer Qingliu or another program wrote it"
        )
    return memoryview(message)[1:]


def read_taken(message: bytes | None, topic: str) -> Taken:
    return msgspec.msgpack.decode(body_of(message, topic), type=Taken)


def pack(envelope: Envelope) -> Iterator[bytes]:
    """One message, or several if it would be large."""
    passed = envelope.passed
    size = (
        int(passed.records.sizes.sum() + passed.originals.sizes.sum()) + passed.tags.nbytes if passed else 0
    )
    if not passed or len(passed) == 1 or size <= _ENVELOPE_BYTES:
        yield _FLAT_ENVELOPE + _encode(envelope)
        return
    for places in np.array_split(np.arange(len(passed)), min(len(passed), size // _ENVELOPE_BYTES + 1)):
        yield from pack(Envelope(passed.take(places), warm=envelope.warm))


def unpack(message: bytes, topic: str) -> Envelope:
    if message and message[:1] == _FLAT_ENVELOPE:
        return _decode(memoryview(message)[1:])
    old = msgspec.msgpack.decode(body_of(message, topic), type=_ListedEnvelope)
    if not old.passed:
        return Envelope(None, old.mark, old.warm)
    chunk, records = old.passed.chunk, Blobs.of(old.passed.records)
    originals, places = Blobs.of([value or b"" for value in chunk.values]), np.arange(len(records))
    return Envelope(Passed.of(chunk, places, originals, old.passed.digests, records), old.mark, old.warm)


def _flatten(column: Any) -> list[bytes]:
    """LZ4 frames: one for tags, and for blobs one of their sizes, in 32 bits each, and one of their bytes.

    Compressed here rather than by Kafka, an envelope is small while it is copied, and the broker need
    not open it.
    """
    parts = (column.sizes.astype("<u4"), column.data) if isinstance(column, Blobs) else (column,)
    return [*map(compress_lz4, parts)]


def _unflatten(kind: type, frames: list[bytes]) -> Any:
    first, *data = map(lz4.frame.decompress, frames)
    return Blobs.cut(data[0], np.frombuffer(first, "<u4")) if kind is Blobs else np.frombuffer(first, TAG)


_encode = msgspec.msgpack.Encoder(enc_hook=_flatten).encode
_decode = msgspec.msgpack.Decoder(Envelope, dec_hook=_unflatten).decode
