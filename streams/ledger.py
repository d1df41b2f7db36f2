"""The ledger: every stage's checkpoints, and the counts that they add up to."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Mapping

import msgspec

from ..processors.pipeline import VALIDATE
from ..schemas.errors import BrokerError
from .formats import Checkpoint, Plan, body_of, stamp
from .kafka import EARLIEST, LATEST, Log, Outbox, recreated
from .topology import Topology

logger = logging.getLogger(__name__)

REDRIVE = "redrive"
_PLAN = b"plan"
_HANGING = (
    "%s: the transaction at offset %d is still open after %.0f s, and holds up all work. "
    'Kafka may have lost it: see "Kafka 4.3 and 4.4" in docs/guarantees.md'
)
_decode = msgspec.json.Decoder(Checkpoint).decode


class Status(msgspec.Struct):
    """`received + redriven = clean + rejected + in_flight`. `lost` and `lag` are in raw offsets."""

    received: int
    redriven: int
    clean: int
    rejected: dict[str, int]
    in_flight: int
    lost: int
    lag: int

    @property
    def balanced(self) -> bool:
        outcomes = self.clean + sum(self.rejected.values())
        return self.in_flight >= 0 and self.received + self.redriven == outcomes + self.in_flight

    @property
    def idle(self) -> bool:
        return self.in_flight <= 0 and not self.lag


class Ledger:
    """A view of one run's ledger topic. Each refresh reads only what is new.

    The ledger, not the consumer group, says where a stage resumes: Kafka forgets the offsets of a
    group that has been empty for a week.
    """

    def __init__(self, log: Log, topology: Topology) -> None:
        self.topology = topology
        self.checkpoints: dict[bytes, Checkpoint] = {}
        self.plan: Plan | None = None
        self._log = log
        self._offset = 0
        self._reading = asyncio.Lock()

    async def refresh(self, complete: bool = True) -> None:
        """Catch up. If `complete`, wait out open transactions, as committed ones may lie behind them."""
        topic = self.topology.ledger
        end = (await self._log.offsets(topic, LATEST)).get(0, 0)
        patience = 2 * self.topology.feed.shared.transaction_timeout / 1000
        began = time.monotonic()
        while self._offset < end:
            async with self._reading:
                (fetched,) = await self._log.fetch(topic, {0: self._offset})
                for key, value in {message.key: message.value for message in fetched.messages}.items():
                    if key == _PLAN:
                        self.plan = msgspec.json.decode(body_of(value, topic), type=Plan)
                    else:
                        checkpoint = _decode(body_of(value, topic))
                        self.checkpoints[checkpoint.key] = checkpoint
                self._offset = fetched.offset
            if fetched.stable <= fetched.offset < end and not fetched.lost:
                if not complete:
                    return
                if (waited := time.monotonic() - began) > patience:
                    patience *= 2
                    logger.warning(_HANGING, topic, fetched.stable, waited)
                await asyncio.sleep(0.05)

    def latest(self, blank: Checkpoint) -> Checkpoint:
        """The stored checkpoint of the same stage and partition, else this one."""
        return self.checkpoints.get(blank.key, blank)

    def write(self, outbox: Outbox, entry: Checkpoint | Plan) -> None:
        key = entry.key if isinstance(entry, Checkpoint) else _PLAN
        outbox.put(self.topology.ledger, 0, stamp(msgspec.json.encode(entry)), key)

    def offsets(self, stage: str) -> dict[int, int]:
        """The next offset of each partition that the stage has begun."""
        topic = self.topology.inputs[stage]
        return {
            c.partition: c.offset for c in self.checkpoints.values() if (c.stage, c.topic) == (stage, topic)
        }

    def first_offset(self, partition: int, earliest: int) -> int:
        """Where validation starts on a raw partition. What a user's own topic lost before is not ours."""
        if self.plan:
            return self.plan.warm_from.get(partition, 0)
        return earliest if self.topology.feed.settings.raw_topic else 0

    def check_spread(self, partitions: Mapping[str, int]) -> None:
        """Refuse to go on if keys would move to partitions whose windows have never seen them."""
        staged, state = self.topology.staged, self.topology.state
        spread = max((c.spread for c in self.checkpoints.values()), default=0) or partitions[state]
        if partitions[staged] != spread:
            raise BrokerError(
                f"{staged} has {partitions[staged]} partitions, but the dedup keys lie in {spread}, "
                "so duplicates would get through. This topic may not grow: start afresh under another prefix"
            )

    async def status(self, complete: bool = False) -> Status:
        # Raw's ends are read first, so that "idle" covers all that was sent before this call.
        raw = self.topology.raw
        ends, firsts = await self._log.offsets(raw, LATEST), await self._log.offsets(raw, EARLIEST)
        await self.refresh(complete)
        status, offsets = self.totals(), self.offsets(VALIDATE)
        for partition, end in (self.plan.stops if self.plan else ends).items():
            first = min(firsts.get(partition, 0), end)
            offset = offsets.get(partition, self.first_offset(partition, first))
            if offset > end and offset > (await self._log.offsets(raw, LATEST)).get(partition, 0):
                raise recreated(raw, partition)
            status.lost += max(0, first - offset)
            status.lag += max(0, end - max(first, offset))
        return status

    async def wait_until_idle(self, report: Callable[[Status], None] = lambda status: None) -> Status:
        """Return once all that has been sent has its outcome."""
        while not (status := await self.status(complete=True)).idle:
            report(status)
            await asyncio.sleep(0.1)
        return status

    def totals(self) -> Status:
        """What the checkpoints add up to, with no look at the raw topic."""
        status, rejected = Status(0, 0, 0, {}, 0, 0, 0), Counter[str]()
        for checkpoint in self.checkpoints.values():
            if checkpoint.stage == VALIDATE:
                status.received += checkpoint.took
            elif checkpoint.stage == REDRIVE:
                status.redriven += checkpoint.took
            else:
                status.in_flight -= checkpoint.took
            status.in_flight += checkpoint.forwarded
            status.clean += checkpoint.clean
            status.lost += checkpoint.lost
            rejected.update(checkpoint.rejected)
        status.rejected = dict(rejected.most_common())
        return status
