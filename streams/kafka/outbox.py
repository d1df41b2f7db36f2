"""The messages of a transaction, as Kafka record batches (message format 2).

aiokafka's builder makes an object for each message, takes LZ4's slowest level and computes its CRC
in software, which together cost more than the cleaning. Here a column of messages is framed at once,
as it is added, and only compressed batches wait for the commit.
"""

import struct
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache, partial

import google_crc32c
import lz4.frame
import numpy as np
from aiokafka.codec import zstd_encode
from numpy.typing import NDArray

from ...processors.blobs import Blobs
from ...schemas.settings import Settings
from ...schemas.units import now

PREAMBLE = struct.Struct(">qiibI")
"""The start of a batch: base offset, length from the next field on, leader epoch, format, CRC of the rest."""
HEADER = struct.Struct(">hiqqqhii")
"""Attributes, last offset, first and last timestamp, producer id and epoch, first sequence number, count."""
_TRANSACTIONAL = 0x10
_BATCH_BYTES = 950_000
_BATCH_MESSAGES = 8192
"""With their framing, these stay under Kafka's default message limit, which holds for a whole batch."""
_LEAD = b"\0\0"
"""A message's attributes, and its timestamp relative to the batch's."""

compress_lz4: Callable[..., bytes] = partial(lz4.frame.compress, compression_level=-8, block_linked=False)
_CODECS: dict[str, tuple[int, Callable[[bytes], bytes]]] = {
    "none": (0, bytes),
    "lz4": (3, partial(compress_lz4, store_size=False)),
    "zstd": (4, partial(zstd_encode, level=1)),
}


def _varint(number: int) -> bytes:
    rest, digits = (number << 1) ^ (number >> 63), bytearray()
    while rest > 0x7F:
        digits.append(rest & 0x7F | 0x80)
        rest >>= 7
    return bytes([*digits, rest])


@cache
def _small_varints() -> Blobs:
    return Blobs.of([*map(_varint, range(_BATCH_MESSAGES))])


def _varints(numbers: NDArray[np.int64]) -> Blobs:
    if numbers.max(initial=0) < _BATCH_MESSAGES:
        return _small_varints().take(numbers)
    return Blobs.of([*map(_varint, numbers.tolist())])


def _sized(field: bytes | None) -> bytes:
    """A key, value or header with its length before it."""
    return _varint(-1) if field is None else _varint(len(field)) + field


def _sized_column(field: Blobs | bytes | None) -> list[Blobs | bytes]:
    return [_varints(field.sizes), field] if isinstance(field, Blobs) else [_sized(field)]


class RecordBatch:
    def __init__(self, compression: str) -> None:
        self.count, self.room = 0, _BATCH_BYTES
        self._codec, self._compress = _CODECS[compression]
        self._parts: list[bytes | memoryview] = []
        self._body: bytes | None = None

    def extend(self, framed: bytes | memoryview, count: int) -> None:
        self._parts.append(framed)
        self.count += count
        self.room -= len(framed)

    def seal(self) -> bytes:
        if self._body is None:
            self._body, self._parts = self._compress(b"".join(self._parts)), []
        return self._body

    def encode(self, producer: int, epoch: int, sequence: int) -> bytes:
        attributes, sent, body = self._codec | _TRANSACTIONAL, now(), self.seal()
        header = HEADER.pack(attributes, self.count - 1, sent, sent, producer, epoch, sequence, self.count)
        crc = google_crc32c.extend(google_crc32c.value(header), body)
        return b"".join([PREAMBLE.pack(0, 9 + len(header) + len(body), -1, 2, crc), header, body])


class Outbox:
    """Each partition's messages go out in the order added."""

    def __init__(self, settings: Settings) -> None:
        self.batches: dict[tuple[str, int], list[RecordBatch]] = defaultdict(list)
        self._compression = settings.compression

    def put(self, topic: str, partition: int, value: bytes | None, key: bytes | None = None) -> None:
        """One message of an internal topic. Being small or dense already, it is not compressed."""
        fields = [_sized(key), _sized(value), _varint(0)]
        batch = self._open(topic, partition, size := sum(map(len, fields)), "none")
        lead = _LEAD + _varint(batch.count)
        batch.extend(b"".join([_varint(len(lead) + size), lead, *fields]), 1)

    def add(
        self,
        topic: str,
        partition: int,
        values: Blobs,
        keys: Blobs | None = None,
        headers: Mapping[bytes, Blobs | bytes] = {},
    ) -> None:
        """Many messages. A header has a value for each, or one for all."""
        fields = [*_sized_column(keys), *_sized_column(values), _varint(len(headers))]
        for name, value in headers.items():
            fields += _sized(name), *_sized_column(value)
        sizes = np.zeros(len(values), np.int64)
        for field in fields:
            sizes += field.sizes if isinstance(field, Blobs) else len(field)
        end = 0
        while (start := end) < len(values):
            batch = self._open(topic, partition, sizes[start], self._compression)
            totals = sizes[start : start + _BATCH_MESSAGES - batch.count].cumsum()
            end += max(1, int(totals.searchsorted(batch.room, "right")))
            places = _small_varints()[batch.count : batch.count + end - start]
            parts = [field[start:end] if isinstance(field, Blobs) else field for field in fields]
            lengths = _varints(len(_LEAD) + places.sizes + sizes[start:end])
            batch.extend(Blobs.join(lengths, _LEAD, places, *parts).data, end - start)

    def _open(self, topic: str, partition: int, size: int, compression: str) -> RecordBatch:
        """The partition's last batch if a message of this size fits in it, else a new one."""
        batches = self.batches[topic, partition]
        if not batches or size > batches[-1].room or batches[-1].count == _BATCH_MESSAGES:
            if batches:
                batches[-1].seal()
            batches.append(RecordBatch(compression))
        return batches[-1]
