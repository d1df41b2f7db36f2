"""Reading a feed's committed clean or rejected records, whoever wants them."""

from collections.abc import AsyncIterator

import msgspec

from ..schemas.errors import BrokerError
from ..schemas.records import Reject
from .kafka import EARLIEST, LATEST, Cluster
from .sinks.table import SLICE
from .topology import Topology

_decode_reject = msgspec.json.Decoder(Reject).decode


def as_reject(value: bytes | None) -> Reject | None:
    """None for a message that someone else has put on a rejected topic."""
    try:
        return _decode_reject(value or b"")
    except (ValueError, RecursionError, msgspec.DecodeError):
        return None


async def read_output(
    cluster: Cluster, topology: Topology, output: str, from_start: bool = True, follow: bool = False
) -> AsyncIterator[list[bytes]]:
    """Batches of JSON records from `clean` or `rejected`. With `follow`, an empty one ends each fetch."""
    topic = topology.clean if output == "clean" else topology.rejected
    if not await cluster.partitions(topic):
        if topology.run or not follow:
            hint = "`qingliu runs` lists the runs" if topology.run else "check the prefix, or start a worker"
            raise BrokerError(f"there is no topic {topic}: {hint}")
        await topology.prepare(cluster, topic)
    cluster.patient = follow
    starts = await cluster.offsets(topic, EARLIEST if from_start else LATEST)
    async for fetched in cluster.scan(topic, starts, follow=follow):
        for messages in fetched.slices(SLICE):
            yield [*filter(None, messages.values)]
        if follow:
            yield []
