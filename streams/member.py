"""A worker's place in one stage's consumer group, and the loop that serves each partition it is given."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition

from .kafka import Cluster, Fetched, Writer
from .kafka.connection import TRANSIENT, refusal
from .ledger import Ledger
from .stages.stage import Stage

logger = logging.getLogger(__name__)

_PACE_SECONDS = 0.2
"""A partition that is keeping up commits at most this often, so that its batches grow with the load."""
_FINISH_SECONDS = 20
"""How long an open batch may hold up a rebalance or a shutdown."""

Deliver = Callable[[Stage, Fetched], Awaitable[None]]


class Member(ConsumerRebalanceListener):  # type: ignore[misc]
    """The group only says who has which partition. What makes a handover safe is the `Writer`.

    aiokafka cannot fence by group generation, so each partition has a transactional id of its own.
    A new owner takes that id first and reads the checkpoint second, and from then on no earlier
    owner can commit. After any failure the member joins afresh before it takes an id again: a
    worker that had been paused would otherwise fence the rightful owner.
    """

    def __init__(
        self,
        cluster: Cluster,
        ledger: Ledger,
        partitions: Mapping[str, int],
        kind: type[Stage],
        deliver: Deliver,
    ) -> None:
        self.group = ledger.topology.group(kind.name)
        self.topic = ledger.topology.inputs[kind.name]
        self.joined = False
        self._cluster, self._ledger, self._partitions = cluster, ledger, partitions
        self._kind, self._deliver = kind, deliver
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._busy: set[int] = set()
        """Partitions with an open batch."""
        self._settled: dict[int, Stage] = {}
        """Stages whose memory matches their last commit, kept in case the partition comes back."""
        self._serving = False
        self._aborted = 0
        self._failure: asyncio.Future[None]

    async def run(self) -> None:
        """Serve until cancelled. Raises only what no retry can mend."""
        failures = 0
        while True:
            began = asyncio.get_running_loop().time()
            try:
                await self._session()
            except TRANSIENT as error:
                if refused := refusal(error):
                    raise refused from error
                failures = failures + 1 if asyncio.get_running_loop().time() - began < 10 else 0
                if failures > 1:
                    await self._cluster.check_login()
                logger.warning("%s: %r; joining the group again", self.group, error)
                await asyncio.sleep(min(5, 0.1 * 2 ** min(failures, 6)))

    async def _session(self) -> None:
        settings = self._cluster.settings
        self._failure = asyncio.get_running_loop().create_future()
        consumer = AIOKafkaConsumer(
            group_id=self.group,
            enable_auto_commit=False,
            session_timeout_ms=settings.session_timeout,
            heartbeat_interval_ms=min(1000, settings.session_timeout // 6),
            rebalance_timeout_ms=(_FINISH_SECONDS + 10) * 1000,
            request_timeout_ms=(_FINISH_SECONDS + 20) * 1000,
            consumer_timeout_ms=5000,
            metadata_max_age_ms=10_000,  # how soon an added partition is noticed
            **self._cluster.client_options(),
        )
        self._consumer = consumer
        try:
            consumer.subscribe([self.topic], listener=self)
            await consumer.start()
            while not self._failure.done():
                # This fetches nothing, but shows that we are alive and raises the group's errors.
                await consumer.getmany()
                await asyncio.wait([self._failure], timeout=1)
            self._failure.result()
        finally:
            self._failure.cancel()
            self.joined = False
            await self.on_partitions_revoked(set())
            with suppress(*TRANSIENT):
                async with asyncio.timeout(5):
                    await consumer.stop()

    async def on_partitions_assigned(self, assigned: set[TopicPartition]) -> None:
        self._consumer.pause(*assigned)
        if self._failure.done():
            return
        partitions = sorted(each.partition for each in assigned)
        logger.debug("%s: serving partitions %s", self.group, partitions)
        self._settled = {p: stage for p, stage in self._settled.items() if p in partitions}
        self._serving = self.joined = True
        self._tasks = {partition: asyncio.create_task(self._guard(partition)) for partition in partitions}

    async def on_partitions_revoked(self, revoked: set[TopicPartition]) -> None:
        """Let open batches commit, and stop everything else where it stands."""
        self._serving = False
        tasks = dict(self._tasks)
        for patience in (_FINISH_SECONDS, None):
            for partition, task in tasks.items():
                if partition not in self._busy or patience is None:
                    task.cancel()
            if tasks:
                await asyncio.wait(tasks.values(), timeout=patience)

    async def _guard(self, partition: int) -> None:
        try:
            await self._serve(partition)
        except Exception as error:
            self._aborted += partition in self._busy
            if not self._failure.done():
                self._failure.set_exception(error)
        finally:
            self._busy.discard(partition)

    async def _serve(self, partition: int) -> None:
        clock = asyncio.get_running_loop().time
        transactional_id = self._ledger.topology.transactional_id(self._kind.name, partition)
        async with Writer(self._cluster, transactional_id) as writer:
            stage = self._kind(self._ledger, self._partitions, partition, writer)
            await stage.restore(self._settled.pop(partition, None))
            while self._serving:
                self._settled[partition] = stage
                fetched = await stage.fetch()
                if not stage.has_work(fetched):
                    continue
                began = clock()
                del self._settled[partition]
                self._busy.add(partition)
                stage.aborted, self._aborted = self._aborted, 0
                await self._deliver(stage, fetched)
                self._busy.discard(partition)
                self._settled[partition] = stage
                await stage.tidy()
                if self._serving and fetched.offset >= fetched.stable:
                    await asyncio.sleep(began + _PACE_SECONDS - clock())
