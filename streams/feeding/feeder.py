"""Committing raw records together with the position of their source."""

import asyncio
import random
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Any, NamedTuple

from ...processors.feed import Feed
from ...schemas.records import Chunk
from ..kafka import Cluster, Outbox, Writer
from ..kafka.connection import TRANSIENT, refusal
from ..raw import add_chunk
from ..sources.files import weight
from ..topology import Topology
from .positions import Key, Place, Positions, encode_place

_TRANSACTION_BYTES = 4 << 20
_MOST_FAILURES = 7


class Step(NamedTuple):
    """Records, and the positions that hold once they are in. A position of None is deleted."""

    chunks: list[Chunk]
    places: Mapping[Key, Place | None]


class Feeder:
    """Writes to one feed's raw topic."""

    def __init__(self, cluster: Cluster, topology: Topology, partitions: int) -> None:
        self._cluster, self._topology, self._partitions = cluster, topology, partitions
        self._turn = random.randrange(partitions)
        self.feed, self.topic = topology.feed, topology.raw
        self.positions = Positions(cluster, topology.positions)
        self.loaded = 0
        """Records committed so far."""

    def writer(self, lease: str) -> Writer:
        return Writer(self._cluster, self._topology.transactional_id("feed", lease))

    async def holding(self, lease: str, work: Callable[[Writer], Awaitable[None]]) -> None:
        """Do `work` as the lease's only holder, with exact positions. After a failure it starts over.

        A failure most often means that another feeder took the lease, so this one waits for as
        long as that one gets on.
        """
        failures = 0
        while True:
            changes = self.positions.changes[lease]
            try:
                async with self.writer(lease) as writer:
                    await self.positions.catch_up(wait=True)
                    return await work(writer)
            except TRANSIENT as error:
                failures += 1
                if refusal(error) or failures > _MOST_FAILURES:
                    raise
            while True:
                await asyncio.sleep(2 ** (failures - 1) * random.uniform(1, 1.5))
                await self.positions.catch_up(wait=False)
                if changes == self.positions.changes[lease]:
                    break
                changes, failures = self.positions.changes[lease], max(1, failures - 1)

    async def send(self, writer: Writer, steps: Iterable[Step]) -> None:
        """Commit the steps in order. Those that are read during one transaction make up the next."""
        async with aclosing(_read_ahead(steps)) as batches:
            async for batch in batches:
                outbox, count = Outbox(self._topology.feed.shared), 0
                places = {key: place for step in batch for key, place in step.places.items()}
                for chunk in (chunk for step in batch for chunk in step.chunks):
                    self._turn = (self._turn + 1) % self._partitions
                    add_chunk(outbox, self.topic, self._turn, chunk)
                    count += len(chunk.values)
                for key, place in places.items():
                    outbox.put(self._topology.positions, 0, encode_place(place), bytes(key))
                await writer.commit(outbox)
                self.loaded += count


@asynccontextmanager
async def open_feeder(feed: Feed[Any], patient: bool = False) -> AsyncIterator[Feeder]:
    """Connect, and create the missing topics that loading needs. A `patient` one outlasts outages."""
    topology = Topology(feed)
    async with Cluster(feed.shared) as cluster:
        partitions = await topology.prepare(cluster, topology.raw, topology.positions)
        cluster.patient = patient
        yield Feeder(cluster, topology, partitions[topology.raw])


async def _read_ahead(steps: Iterable[Step]) -> AsyncGenerator[list[Step], None]:
    """Reads in a thread, which is a daemon because it may be waiting on a pipe when the command ends."""
    loop, arrived, room = asyncio.get_running_loop(), asyncio.Event(), threading.Condition()
    ready: list[Step] = []
    size, wanted, ended = 0, True, False
    failure: BaseException | None = None

    def read() -> None:
        nonlocal size, ended, failure
        try:
            for step in steps:
                with room:
                    while size >= _TRANSACTION_BYTES and wanted:
                        room.wait()
                    if not wanted:
                        return
                    ready.append(step)
                    size += sum(map(weight, step.chunks))
                    if len(ready) == 1:
                        loop.call_soon_threadsafe(arrived.set)
        except BaseException as error:
            failure = error
        ended = True
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(arrived.set)

    threading.Thread(target=read, daemon=True).start()
    try:
        last = False
        while not last:
            await arrived.wait()
            arrived.clear()
            with room:
                last, batch, size = ended, ready.copy(), 0
                ready.clear()
                room.notify()
            if batch:
                yield batch
        if failure:
            raise failure
    finally:
        with room:
            wanted = False
            room.notify()
