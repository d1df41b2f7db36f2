"""How long one worker takes to get its windows back from the state log."""

import os
import time
import uuid
from collections import Counter

from qingliu.processors.pipeline import DEDUPLICATE
from qingliu.processors.registry import load_feed
from qingliu.processors.window import ENTRY
from qingliu.schemas.settings import Settings
from qingliu.streams import runtime
from qingliu.streams.embedded import EmbeddedKafka
from qingliu.streams.formats import Checkpoint, stamp
from qingliu.streams.kafka import Cluster, Outbox, Writer
from qingliu.streams.ledger import Ledger
from qingliu.streams.stages.deduplicate import Deduplicate
from qingliu.streams.topology import Topology

from ..harness import BenchmarkError, Figure

KEYS_A_MESSAGE, MESSAGES_A_TRANSACTION = 500, 50


def restore(kafka: EmbeddedKafka, keys: int) -> Figure:
    settings = Settings(broker=kafka.address, prefix=f"bench-{uuid.uuid4().hex[:8]}")
    keys, seconds = runtime.run(_restore(Topology(load_feed("calls", settings)), keys), settings)
    return Figure("calls", f"restoring {keys:,} keys", seconds, "s")


async def _restore(topology: Topology, keys: int) -> tuple[int, float]:
    settings, transactions = topology.feed.shared, max(1, keys // (KEYS_A_MESSAGE * MESSAGES_A_TRANSACTION))
    async with Cluster(settings) as cluster, Writer(cluster, topology.transactional_id("restore")) as writer:
        partitions = await topology.prepare(cluster)
        ledger, logged = Ledger(cluster, topology), Counter[int]()
        for number in range(transactions):
            partition = number % settings.partitions
            logged[partition] += MESSAGES_A_TRANSACTION * KEYS_A_MESSAGE
            outbox, size = Outbox(settings), KEYS_A_MESSAGE * ENTRY.itemsize
            messages = [stamp(os.urandom(size)) for _ in range(MESSAGES_A_TRANSACTION)]
            for message in messages:
                outbox.put(topology.state, partition, message)
            ledger.write(
                outbox, Checkpoint(DEDUPLICATE, topology.staged, partition, 0, keys=logged[partition])
            )
            await writer.commit(outbox)

        began = time.monotonic()
        stages = [Deduplicate(ledger, partitions, number, writer) for number in range(settings.partitions)]
        for stage in stages:
            await stage.restore(None)
        seconds, restored = time.monotonic() - began, sum(len(stage.window) for stage in stages)
    if restored != logged.total():
        raise BenchmarkError(f"only {restored:,} keys were restored")
    return restored, seconds
