"""What the stages share: a life of one partition assignment, and a transaction a batch."""

import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from ...processors.blobs import Blobs
from ...processors.passed import Passed
from ...processors.pipeline import ID_IN_JSON
from ...processors.rejects import Refusal
from ...processors.window import partitions_of
from ...schemas.errors import BrokerError
from ...schemas.units import now
from ..formats import LATENCY_BUCKETS, Checkpoint, Envelope, pack
from ..kafka import Fetched, Outbox, Position, Writer
from ..ledger import Ledger
from ..topology import Topology

_IDLE_WAIT_SECONDS = 5
_PURGE_SECONDS = 30


class Outcome:
    """What a batch comes to: its messages, and the checkpoint that counts them."""

    def __init__(
        self, topology: Topology, partitions: Mapping[str, int], checkpoint: Checkpoint, outbox: Outbox
    ) -> None:
        self.checkpoint, self.outbox = checkpoint, outbox
        self._topology, self._partitions = topology, partitions

    def send(self, topic: str, partition: int, envelope: Envelope) -> None:
        if envelope.passed and not envelope.warm:
            self.checkpoint.forwarded += len(envelope.passed)
        for message in pack(envelope):
            self.outbox.put(topic, partition % self._partitions[topic], message)

    def send_by_key(self, topic: str, passed: Passed, warm: bool = False) -> None:
        for partition, share in self.by_key(topic, passed).items():
            self.send(topic, partition, Envelope(share, warm=warm))

    def by_key(self, topic: str, passed: Passed) -> dict[int, Passed]:
        """The records of each of the topic's partitions, in their order."""
        targets = partitions_of(passed.digests, self._partitions[topic])
        present = np.flatnonzero(np.bincount(targets)).tolist()
        return {target: passed.take(np.flatnonzero(targets == target)) for target in present}

    def clean(self, partition: int, records: Blobs, arrivals: ArrayLike) -> None:
        topic, checkpoint = self._topology.clean, self.checkpoint
        self.outbox.add(topic, partition % self._partitions[topic], records, records.parts(ID_IN_JSON))
        checkpoint.clean += len(records)
        waits = (now() - np.asarray(arrivals)).clip(0) / 1000
        counts = np.bincount(np.searchsorted(LATENCY_BUCKETS, waits), minlength=len(LATENCY_BUCKETS) + 1)
        checkpoint.latency = (counts + (checkpoint.latency or 0)).tolist()
        checkpoint.latency_sum += float(waits.sum())

    def reject(self, refusals: Sequence[Refusal]) -> None:
        if refusals:
            topic, checkpoint = self._topology.rejected, self.checkpoint
            rejects = Blobs.of([each.json for each in refusals])
            self.outbox.add(topic, checkpoint.partition % self._partitions[topic], rejects)
            checkpoint.rejected = Counter([each.reason for each in refusals]) + Counter(checkpoint.rejected)


class Stage(ABC):
    """One stage's work on one partition, for as long as this worker has it.

    After `process`, memory is ahead of the topics until `commit` returns. If either raises, the
    stage is thrown away, and the next one restores what was really committed.
    """

    name: ClassVar[str]
    fetch_bytes: ClassVar[int] = 2 << 20
    """How much of a backlog, as compressed, makes one batch and so one transaction."""

    def __init__(self, ledger: Ledger, partitions: Mapping[str, int], partition: int, writer: Writer) -> None:
        self.ledger, self.partitions, self.partition, self.writer = ledger, partitions, partition, writer
        self.topology, self.feed = ledger.topology, ledger.topology.feed
        self.topic = self.topology.inputs[self.name]
        self.checkpoint = Checkpoint(self.name, self.topic, partition, offset=0)
        self.tick = max(50, min(30_000, self.feed.settings.window // 4))
        """How often, in milliseconds of arrival time, validation reports its progress."""
        self.slack = 2 * self.tick
        """How far the brokers' clocks may differ with no effect."""
        self.aborted = 0
        """Failed transactions of this worker, for the next checkpoint to count."""
        self._purged_at = 0.0

    async def restore(self, previous: "Stage | None") -> None:
        """Pick up from the last commit. `previous` had this partition here before a rebalance."""
        await self.ledger.refresh()
        self.checkpoint = self.ledger.latest(self.checkpoint)

    async def fetch(self) -> Fetched:
        """The next batch. Waits a while for one, and may be cancelled."""
        return await self.read()

    async def read(self, stop: int | None = None) -> Fetched:
        wait = min(_IDLE_WAIT_SECONDS, self.tick / 1000)
        stops = None if stop is None else {self.partition: stop}
        (fetched,) = await self.writer.log.fetch(
            self.topic, {self.partition: self.checkpoint.offset}, wait, stops, self.fetch_bytes
        )
        return fetched

    def has_work(self, fetched: Fetched) -> bool:
        return fetched.offset != self.checkpoint.offset

    @abstractmethod
    async def process(self, fetched: Fetched) -> Outcome:
        """Do all the work of a batch, however slow, before its transaction opens."""

    async def commit(self, outcome: Outcome) -> dict[tuple[str, int], int]:
        """The one transaction: the batch's records, its new keys, its counts and its offset."""
        checkpoint = outcome.checkpoint
        self.ledger.write(outcome.outbox, checkpoint)
        position = Position(self.topology.group(self.name), self.topic, self.partition, checkpoint.offset)
        ends = await self.writer.commit(outcome.outbox, position)
        self.checkpoint = checkpoint
        return ends

    async def tidy(self) -> None:
        """Now and then, delete the internal messages that the last commit has finished with."""
        if time.monotonic() - self._purged_at > min(_PURGE_SECONDS, self.tick / 1000):
            self._purged_at = time.monotonic()
            for topic, offset in self.finished_with().items():
                await self.writer.log.delete_before(topic, self.partition, offset)

    def finished_with(self) -> dict[str, int]:
        return {self.topic: self.checkpoint.offset}

    def outcome(self, offset: int) -> Outcome:
        checkpoint = replace(self.checkpoint, offset=offset, aborted=self.checkpoint.aborted + self.aborted)
        return Outcome(self.topology, self.partitions, checkpoint, Outbox(self.feed.shared))

    async def require_whole(self, topic: str, whole: bool) -> None:
        """Stop at a gap in an internal topic, unless a newer owner of the partition explains it."""
        if not whole:
            await self.commit(self.outcome(self.checkpoint.offset))  # raises if this worker has been fenced
            raise BrokerError(
                f"messages of {topic} partition {self.partition} were deleted while still needed. "
                "Records or dedup keys are gone: start afresh under another prefix"
            )
