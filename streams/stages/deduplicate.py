"""The second stage: of the records with one key in a window, the first goes on."""

import asyncio

import numpy as np

from ...processors import pipeline
from ...processors.blobs import Blobs
from ...processors.passed import Passed
from ...processors.window import ENTRY, Window
from ..formats import Checkpoint, Envelope, Mark, body_of, stamp, unpack
from ..kafka import Fetched
from .stage import Outcome, Stage
from .state import StateLog

_SLICE = 12
"""Envelopes to unpack at a time."""
_RESTORE_BYTES = 8 << 20


class Deduplicate(Stage):
    name = pipeline.DEDUPLICATE
    window: Window
    _log: StateLog

    async def restore(self, previous: Stage | None) -> None:
        await super().restore(previous)
        self.ledger.check_spread(
            {**self.partitions, self.topic: await self.writer.log.partitions(self.topic)}
        )
        if isinstance(previous, Deduplicate) and previous.checkpoint == self.checkpoint:
            self.window, self._log = previous.window, previous._log
            return
        topic, span, entries = self.topology.state, self.feed.settings.window, bytearray()
        self.window, self._log = Window(span), StateLog(self.checkpoint.state_from, span)
        async for fetched in self.writer.log.scan(topic, {self.partition: self._log.start}):
            new = b"".join(body_of(message.value, topic) for message in fetched.messages)
            self._log.add(new)
            self._log.written(fetched.offset)
            entries += new
            if len(entries) > _RESTORE_BYTES:
                self.window.restore(bytes(entries))
                entries.clear()
        self.window.restore(bytes(entries))
        await self.require_whole(topic, self._log.keys == self.checkpoint.keys)

    async def process(self, fetched: Fetched) -> Outcome:
        await self.require_whole(self.topic, not fetched.lost)
        outcome = self.outcome(fetched.offset)
        for messages in fetched.slices(_SLICE):
            envelopes = [unpack(value, self.topic) for value in messages.values]
            if batches := [(each.passed, each.warm) for each in envelopes if each.passed]:
                self._judge(batches, outcome)
            for mark in filter(None, (each.mark for each in envelopes)):
                self._expire(mark, outcome.checkpoint)
            await asyncio.sleep(0)  # heartbeats, and other partitions' commits
        outcome.checkpoint.state_from, outcome.checkpoint.keys = self._log.start, self._log.keys
        return outcome

    async def commit(self, outcome: Outcome) -> dict[tuple[str, int], int]:
        ends = await super().commit(outcome)
        if end := ends.get((self.topology.state, self.partition)):
            self._log.written(end)
        return ends

    def finished_with(self) -> dict[str, int]:
        return {**super().finished_with(), self.topology.state: self.checkpoint.state_from}

    def _judge(self, batches: list[tuple[Passed, bool]], outcome: Outcome) -> None:
        tags = np.concatenate([passed.tags for passed, _ in batches])
        accepted, entries = self.window.admit(tags["digest"].tobytes(), tags["arrival"])
        self._keep(entries, outcome)
        records, duplicates, end = [], [], 0
        for passed, warm in batches:
            verdicts = accepted[end : (end := end + len(passed))]
            if warm:
                verdicts[:] = False
                continue
            outcome.checkpoint.took += len(passed)
            firsts, copies = np.flatnonzero(verdicts), np.flatnonzero(~verdicts)
            duplicates += pipeline.refuse_duplicates(self.feed, passed.chunk(copies))
            if pipeline.NER not in self.topology.inputs:
                records.append(passed.records.take(firsts))
            elif share := passed.take(firsts):
                # Any partition will do. The first key picks one, which spreads them evenly.
                outcome.send(self.topology.pending, int.from_bytes(share.digests[:4]), Envelope(share))
        outcome.reject(duplicates)
        if records:
            outcome.clean(self.partition, Blobs.chain(records), tags["arrival"][accepted])

    def _keep(self, entries: bytes, outcome: Outcome) -> None:
        step = 40_000 * ENTRY.itemsize
        for start in range(0, len(entries), step):
            outcome.outbox.put(self.topology.state, self.partition, stamp(entries[start : start + step]))
        self._log.add(entries)

    def _expire(self, mark: Mark, checkpoint: Checkpoint) -> None:
        """Forget the keys that no raw partition can still send a duplicate of."""
        clocks = dict.fromkeys(range(mark.partitions), 0) | checkpoint.marks.get(mark.topic, {})
        clocks[mark.partition] = mark.clock
        checkpoint.marks = {mark.topic: clocks}
        horizon = min(clocks.values()) - self.window.span - self.slack
        self.window.expire(horizon)
        self._log.expire(horizon)
