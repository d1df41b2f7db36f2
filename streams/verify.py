"""Recounting a feed's topics, to check its ledger against them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from ..processors.pipeline import VALIDATE
from .formats import read_taken, unpack
from .kafka import EARLIEST, LATEST, Cluster, Message
from .ledger import Ledger
from .outputs import as_reject

Offsets = Mapping[int, int]


class Recount(NamedTuple):
    """A count from the topics, and the range that the ledger allows it.

    The range is one number unless workers were committing meanwhile or retention has deleted messages.
    """

    name: str
    found: int
    least: int
    most: int

    @property
    def agrees(self) -> bool:
        return self.least <= self.found <= self.most


async def recount(cluster: Cluster, ledger: Ledger) -> list[Recount]:
    """Read every message that the ledger speaks of. Workers may be running."""
    topology = ledger.topology
    await ledger.refresh()
    before, offsets = ledger.totals(), {stage: ledger.offsets(stage) for stage in topology.inputs}
    # Not `before.received`, which also counts any topic that `raw_topic` used to name.
    received = sum(each.took for each in ledger.checkpoints.values() if each.topic == topology.raw)
    topics = [*topology.inputs.values(), topology.clean, topology.rejected, topology.redriven]
    ends = {topic: await _settled_end(cluster, topic) for topic in topics}
    await ledger.refresh()
    after = ledger.totals()

    async def count(
        topic: str, tally: Callable[[list[Message]], Mapping[str, int]], starts: Offsets, stops: Offsets
    ) -> tuple[Counter[str], bool]:
        """The tally, and whether every message was still there."""
        counts, whole = Counter[str](), True
        async for fetched in cluster.scan(topic, {p: starts.get(p, 0) for p in stops}, stops):
            counts.update(tally(fetched.messages))
            whole = whole and not fetched.lost
        return counts, whole

    raw_starts = ledger.plan.starts if ledger.plan else {}
    found, whole = await count(topology.raw, _as("received"), raw_starts, offsets[VALIDATE])
    results = [Recount("received", found["received"], received * whole, received)]
    if not topology.run:
        found, _ = await count(topology.redriven, _redriven, {}, ends[topology.redriven])
        results.append(Recount("redriven", found["redriven"], before.redriven, after.redriven))
    found, whole = await count(topology.clean, _as("clean"), {}, ends[topology.clean])
    results.append(Recount("clean", found["clean"], before.clean * whole, after.clean))
    found, whole = await count(topology.rejected, _reasons, {}, ends[topology.rejected])
    for reason in sorted({*found, *after.rejected}):
        least, most = before.rejected.get(reason, 0) * whole, after.rejected.get(reason, 0)
        results.append(Recount(f"rejected: {reason}", found[reason], least, most))
    waiting = [
        await count(topic, _carried, offsets[stage], ends[topic])
        for stage, topic in topology.inputs.items()
        if stage != VALIDATE
    ]
    if before == after and all(whole for _, whole in waiting):  # else it was a moving target
        in_flight = sum(found["in_flight"] for found, _ in waiting)
        results.append(Recount("in_flight", in_flight, after.in_flight, after.in_flight))
    return results


async def _settled_end(cluster: Cluster, topic: str) -> Offsets:
    """The topic's end, once every transaction before it has reached the ledger or been aborted."""
    firsts, ends = await cluster.offsets(topic, EARLIEST), await cluster.offsets(topic, LATEST)
    async for _ in cluster.scan(topic, {p: max(firsts[p], ends[p] - 1) for p in firsts}, ends):
        pass
    return ends


def _as(name: str) -> Callable[[list[Message]], Mapping[str, int]]:
    return lambda messages: {name: len(messages)}


def _reasons(messages: Iterable[Message]) -> Mapping[str, int]:
    rejects = (as_reject(message.value) for message in messages)
    return Counter(reject.reason if reject else "(not a reject)" for reject in rejects)


def _redriven(messages: Iterable[Message]) -> Mapping[str, int]:
    taken = (read_taken(message.value, "the redriven topic") for message in messages)
    return {"redriven": sum(len(each.offsets) for each in taken)}


def _carried(messages: Iterable[Message]) -> Mapping[str, int]:
    envelopes = (unpack(message.value, "an internal topic") for message in messages)
    return {"in_flight": sum(len(each.passed) for each in envelopes if each.passed and not each.warm)}
