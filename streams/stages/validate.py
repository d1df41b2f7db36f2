"""The first stage: raw messages become records on `staged`, by key, or rejects."""

import asyncio
import logging
from itertools import groupby

from ...processors import pipeline
from ..formats import Checkpoint, Envelope, Mark, Plan
from ..kafka import EARLIEST, Fetched, recreated
from ..raw import chunks_of
from .stage import Outcome, Stage

logger = logging.getLogger(__name__)

_END_OF_TIME = 1 << 62
_SLICE = 8000
"""Enough records to repay the cost of calling numpy and Arrow."""


class Validate(Stage):
    name = pipeline.VALIDATE
    _told = 0
    """The clock that the staged partitions last heard of."""
    _caught_up = 0
    """A time at which nothing was left to read, less the slack."""

    async def restore(self, previous: Stage | None) -> None:
        earliest = await self.writer.log.offsets(self.topic, EARLIEST)
        await super().restore(previous)
        if self.checkpoint.key not in self.ledger.checkpoints:
            self.checkpoint.offset = self.ledger.first_offset(self.partition, earliest.get(self.partition, 0))
        if last := self.checkpoint.last:
            offset, timestamp = last
            (fetched,) = await self.writer.log.fetch(
                self.topic, {self.partition: offset}, 0, {self.partition: offset + 1}
            )
            if any(message.timestamp != timestamp for message in fetched.messages):
                raise recreated(self.topic, self.partition)
        await self.commit(self.outcome(self.checkpoint.offset))  # its answer tells the broker's time

    async def fetch(self) -> Fetched:
        asked_at = self.writer.now()  # first: a paused worker must not vouch for the time that it missed
        fetched = await self.read()
        if fetched.offset >= fetched.end:
            self._caught_up = asked_at - self.slack
        return fetched

    def has_work(self, fetched: Fetched) -> bool:
        return super().has_work(fetched) or self._caught_up - self._told >= self.tick

    async def process(self, fetched: Fetched) -> Outcome:
        outcome, staged, warm = self.outcome(fetched.offset), self.topology.staged, self.warming()
        for messages in fetched.slices(_SLICE):
            arrivals = self._arrivals(messages.timestamps, outcome.checkpoint)
            for chunk in chunks_of(fetched, messages, arrivals):
                passed, refusals = pipeline.validate(self.feed, chunk)
                outcome.send_by_key(staged, passed, warm)
                if not warm:
                    outcome.checkpoint.took += len(chunk.values)
                    outcome.reject(refusals)
            outcome.checkpoint.last = messages.offsets[-1], messages.timestamps[-1]
            await asyncio.sleep(0)  # heartbeats, and other partitions' commits
        if fetched.lost and not warm:
            outcome.checkpoint.lost += fetched.lost
            logger.error(
                "LOST: retention deleted %d offsets of %s partition %d before they were read",
                *(fetched.lost, self.topic, self.partition),
            )
        outcome.checkpoint.spread = self.partitions[staged]
        outcome.checkpoint.clock = max(outcome.checkpoint.clock, self._caught_up)
        await self._report(outcome)
        return outcome

    def warming(self) -> bool:
        return False

    def finished_with(self) -> dict[str, int]:
        return {}

    async def raw_partitions(self) -> int:
        return await self.writer.log.partitions(self.topic)

    def _arrivals(self, timestamps: list[int], checkpoint: Checkpoint) -> list[int]:
        """The messages' timestamps, kept from running backwards or into the future. Moves the clock on."""
        latest, arrivals = self.writer.now() + self.slack, []
        for stamp, together in groupby(timestamps):
            checkpoint.clock = max(checkpoint.clock, min(stamp or 0, latest))
            arrivals += [checkpoint.clock] * len(list(together))
        return arrivals

    async def _report(self, outcome: Outcome) -> None:
        """Tell every staged partition how far this one has got, so that keys can expire."""
        clock = outcome.checkpoint.clock
        if clock - self._told >= self.tick:
            self._told = clock
            mark = Mark(self.topic, self.partition, await self.raw_partitions(), clock)
            for partition in range(self.partitions[self.topology.staged]):
                outcome.send(self.topology.staged, partition, Envelope(mark=mark))


class ReplayValidate(Validate):
    """Validation of the offsets in a run's plan: first those that warm the window, then the rest."""

    @property
    def _plan(self) -> Plan:
        assert self.ledger.plan
        return self.ledger.plan

    def warming(self) -> bool:
        return self.checkpoint.offset < self._plan.starts[self.partition]

    async def raw_partitions(self) -> int:
        return len(self._plan.stops)

    async def fetch(self) -> Fetched:
        plan, partition, offset = self._plan, self.partition, self.checkpoint.offset
        if partition not in plan.stops or self.checkpoint.clock == _END_OF_TIME:
            await asyncio.Event().wait()
        if offset >= plan.stops[partition]:
            self._caught_up = _END_OF_TIME
            return Fetched(self.topic, partition, offset, offset, offset)
        if self.warming():
            return await self.read(plan.starts[partition])
        # A copy in the range must not overtake the earlier one that another partition is still to warm.
        while any(
            {**plan.warm_from, **self.ledger.offsets(self.name)}[p] < plan.starts[p] for p in plan.starts
        ):
            await asyncio.sleep(0.1)
            await self.ledger.refresh(complete=False)
        return await self.read(plan.stops[partition])
