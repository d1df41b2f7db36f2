"""The messages in a fetched record batch, one by one or column by column."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from io import BytesIO
from itertools import count
from typing import Any, NamedTuple, Self

from aiokafka import codec

from .outbox import HEADER

_DECOMPRESS = (bytes, codec.gzip_decode, codec.snappy_decode, codec.lz4_decode, codec.zstd_decode)

Headers = list[tuple[str, bytes]]


class Message(NamedTuple):
    """Most are aiokafka's own records, which have the same attributes."""

    offset: int
    timestamp: int
    key: bytes | None
    value: Any
    """Bytes, or None in a topic that others write."""
    headers: Headers


@dataclass
class MessageColumns:
    """Messages without their keys."""

    offsets: list[int] = field(default_factory=list)
    timestamps: list[int] = field(default_factory=list)
    values: list[Any] = field(default_factory=list)
    headers: list[Headers | None] = field(default_factory=list)

    def extend(self, messages: Iterable[Message]) -> Self:
        for message in messages:
            self.offsets.append(message.offset)
            self.timestamps.append(message.timestamp)
            self.values.append(message.value)
            self.headers.append(message.headers or None)
        return self


class PackedBatch(NamedTuple):
    """A record batch, still compressed. It can be read once."""

    batch: Any
    """As aiokafka has it."""
    data: memoryview
    """From its `HEADER` on."""
    wanted: range

    def messages(self) -> list[Message]:
        try:
            messages: list[Message] = list(self.batch)
        except UnicodeDecodeError:
            messages = list(self._read_slowly())
        if not messages or (messages[0].offset in self.wanted and messages[-1].offset in self.wanted):
            return messages
        return [message for message in messages if message.offset in self.wanted]

    def add_to(self, columns: MessageColumns) -> None:
        """The same as extending it with `messages`, and sooner if all have the broker's one timestamp."""
        batch, size = self.batch, len(self.wanted)
        uniform = getattr(batch, "timestamp_type", 0) and HEADER.unpack_from(self.data)[-1] == size
        if not uniform or batch.next_offset - batch.base_offset != size:
            columns.extend(self.messages())
            return
        values, headers, before = columns.values, columns.headers, len(columns.values)
        try:
            for message in batch:
                values.append(message.value)
                headers.append(message.headers or None)
        except UnicodeDecodeError:
            del values[before:], headers[before:]
            columns.extend(self._read_slowly())
        else:
            columns.offsets += self.wanted
            columns.timestamps += [batch.max_timestamp] * size

    def _read_slowly(self) -> Iterator[Message]:
        """For a header name that is not UTF-8, which Kafka accepts and aiokafka cannot read."""
        batch, data = self.batch, self.data
        stream = BytesIO(_DECOMPRESS[batch.compression_type](bytes(data[HEADER.size :])))

        def number() -> int:
            value = 0
            for shift in count(0, 7):
                (byte,) = stream.read(1)
                value |= (byte & 0x7F) << shift
                if byte < 0x80:
                    break
            return (value >> 1) ^ -(value & 1)

        def text() -> Any:
            return None if (size := number()) < 0 else stream.read(size)

        for _ in range(HEADER.unpack_from(data)[-1]):
            _length, _attributes, created, offset = number(), stream.read(1), number(), number()
            timestamp = batch.max_timestamp if batch.timestamp_type else batch.first_timestamp + created
            key, value = text(), text()
            headers = [(text().decode(errors="replace"), text()) for _ in range(number())]
            yield Message(batch.base_offset + offset, timestamp, key, value, headers)
