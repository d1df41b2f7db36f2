"""From the bytes of a fetch response to its committed messages."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import google_crc32c
from aiokafka import errors
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord
from aiokafka.record.memory_records import MemoryRecords

from .messages import Message, MessageColumns, PackedBatch
from .outbox import PREAMBLE

_MAX_OFFSETS = 50_000
"""A fetch is cut off here, so that well-compressed input makes no huge transaction."""


@dataclass
class Fetched:
    """What one fetch gave for one partition. Markers and aborted messages move `offset` but are left out."""

    topic: str
    partition: int
    offset: int
    """Where the next fetch starts."""
    end: int
    """The partition's end offset, counting transactions that are still open."""
    stable: int
    """The offset of the first open transaction, else `end`."""
    lost: int = 0
    """How many offsets were skipped because the broker had deleted them."""
    _batches: list[PackedBatch] = field(default_factory=list)
    """They can be read once, through `messages` or `slices`."""

    @cached_property
    def messages(self) -> list[Message]:
        return [message for batch in self._batches for message in batch.messages()]

    def slices(self, size: int) -> Iterator[MessageColumns]:
        """The messages, about this many at a time, so that each is unpacked just before it is used."""
        columns = MessageColumns()
        for batch in self._batches:
            batch.add_to(columns)
            if len(columns.values) >= size:
                yield columns
                columns = MessageColumns()
        if columns.values:
            yield columns

    def take(self, data: bytes, aborted: list[tuple[int, int]], stop: int | None) -> None:
        """Add the committed batches of a response, and move the offset past all that was read."""
        upcoming = sorted(aborted, key=lambda transaction: transaction[1], reverse=True)
        aborting: set[int] = set()
        batches, first, unread = MemoryRecords(data), self.offset, memoryview(data)
        while batches.has_next() and self.offset - first < _MAX_OFFSETS and self.offset != stop:
            batch = batches.next_batch()
            _, length, _, version, crc = PREAMBLE.unpack_from(unread)
            checked, unread = unread[PREAMBLE.size : length + 12], unread[length + 12 :]
            if not (google_crc32c.value(checked) == crc if version >= 2 else batch.validate_crc()):
                raise errors.CorruptRecordException(self.topic)
            while upcoming and upcoming[-1][1] <= batch.base_offset:
                aborting.add(upcoming.pop()[0])
            end = batch.next_offset if stop is None else min(batch.next_offset, stop)
            if batch.is_control_batch:
                if aborting and any(ControlRecord.parse(marker.key) == ABORT_MARKER for marker in batch):
                    aborting.discard(batch.producer_id)
            elif not (batch.producer_id in aborting and batch.is_transactional):
                self._batches.append(PackedBatch(batch, checked, range(self.offset, end)))
            self.offset = max(self.offset, end)
