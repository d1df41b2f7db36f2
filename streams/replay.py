"""Replay runs: a raw topic through today's rules, into topics of the run's own."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np
from xxhash import xxh3_64_hexdigest

from ..processors.feed import Feed
from ..processors.pipeline import VALIDATE
from ..schemas.errors import BrokerError, UsageError
from .formats import Plan
from .kafka import EARLIEST, LATEST, Cluster, Outbox, Writer
from .ledger import Ledger, Status
from .outputs import as_reject
from .topology import Topology


@dataclass
class Changes:
    """How a run's verdicts differ from the live run's, on the records that both have seen."""

    newly_clean: Counter[str] = field(default_factory=Counter)
    """By the reason that the live run gave."""
    newly_rejected: Counter[str] = field(default_factory=Counter)
    duplicates: int = 0
    """How many more duplicates the run found."""
    unseen: int = 0
    """Raw offsets in the run that the live run has not reached."""


async def plan_run(cluster: Cluster, topology: Topology, since: int | None, until: int | None) -> Ledger:
    """Fix the run's offsets, or check that the stored plan is the one asked for."""
    if not await cluster.partitions(topology.raw):
        raise BrokerError(f"there is no topic {topology.raw} to replay: check the prefix")
    await topology.prepare(cluster)
    ledger, rules = Ledger(cluster, topology), _rules(topology.feed)
    async with Writer(cluster, topology.transactional_id("plan")) as writer:
        await ledger.refresh(complete=False)
        if not ledger.checkpoints:  # else the plan lies before them, and a dead worker need not be waited for
            await ledger.refresh()
        if ledger.plan is None:
            warm_since = None if since is None else max(0, since - topology.feed.settings.window)
            times = [EARLIEST if at is None else at for at in (warm_since, since)]
            warm_from, starts = [await cluster.offsets(topology.raw, at) for at in times]
            stops = await cluster.offsets(topology.raw, LATEST if until is None else until)
            outbox, stops = Outbox(cluster.settings), {p: max(stops[p], starts[p]) for p in warm_from}
            ledger.write(outbox, Plan(since, until, rules, warm_from, {p: starts[p] for p in stops}, stops))
            await writer.commit(outbox)
            await ledger.refresh()
    assert ledger.plan
    if (ledger.plan.since, ledger.plan.until, ledger.plan.rules) != (since, until, rules):
        what = "other settings" if ledger.plan.rules != rules else "another --since or --until"
        raise UsageError(
            f"run {topology.run} was started with {what}: choose another name, "
            f"or run `qingliu runs {topology.feed.name} --delete {topology.run}`"
        )
    return ledger


async def finish_run(ledger: Ledger, processes: int, report: Callable[[int, int], None]) -> bool:
    """Run the agents until the plan is done. Returns False if a signal stopped them first."""
    from .worker import Job, work

    plan, topology = ledger.plan, ledger.topology
    assert plan
    total = sum(plan.stops[partition] - start for partition, start in plan.warm_from.items())

    def on_status(status: Status) -> None:
        report(max(0, total - status.lag - status.in_flight), total)

    job = Job(topology.feed.shared, [topology.feed.name], run=topology.run, processes=processes)
    return await work(job, until=lambda: ledger.wait_until_idle(on_status))


async def compare(cluster: Cluster, ledger: Ledger) -> Changes:
    """Set the run's rejects against the live run's, record by record."""
    plan, live = ledger.plan, Ledger(cluster, Topology(ledger.topology.feed))
    assert plan
    await live.refresh(complete=False)
    reached = live.offsets(VALIDATE)
    stops = {p: max(plan.starts[p], min(stop, reached.get(p, 0))) for p, stop in plan.stops.items()}
    then, now = [await _rejects(cluster, each.topology, plan.starts, stops) for each in (live, ledger)]
    changes = Changes(unseen=sum(plan.stops.values()) - sum(stops.values()))
    # Which copy survives may differ between runs, so duplicates are compared by number, not one by one.
    changes.duplicates = len(now.pop("duplicate", ())) - len(then.pop("duplicate", ()))
    for counts, ours, theirs in ((changes.newly_clean, then, now), (changes.newly_rejected, now, then)):
        others = np.concatenate([np.empty(0, np.int64), *theirs.values()])
        for reason, places in ours.items():
            if count := int((~np.isin(places, others)).sum()):
                counts[reason] = count
    return changes


async def list_runs(cluster: Cluster, feed: Feed[Any]) -> list[Ledger]:
    start, end = f"{Topology(feed).stem}.run.", ".ledger"
    names = [
        t[len(start) : -len(end)] for t in await cluster.topics() if t.startswith(start) and t.endswith(end)
    ]
    return [Ledger(cluster, Topology(feed, name)) for name in names if name and "." not in name]


async def delete_run(cluster: Cluster, topology: Topology) -> None:
    """The ledger goes last, so that a run which is half deleted is still listed."""
    assert topology.run
    if not await cluster.partitions(topology.ledger):
        raise UsageError(f"{topology.feed.name} has no run {topology.run}: `qingliu runs` lists them")
    for spec in sorted(topology.topics(), key=lambda spec: spec.name == topology.ledger):
        await cluster.delete_topic(spec.name)


async def _rejects(
    cluster: Cluster, topology: Topology, starts: Mapping[int, int], stops: Mapping[int, int]
) -> dict[str, np.ndarray]:
    """By reason, the raw records in a range that a run rejected. Each is one number: partition and offset."""
    found: dict[str, list[np.ndarray]] = defaultdict(list)
    async for fetched in cluster.scan(topology.rejected):
        batch = defaultdict(list)
        for reject in filter(None, (as_reject(message.value) for message in fetched.messages)):
            partition, offset = reject.origin.partition or 0, reject.origin.offset or 0
            in_range = starts.get(partition, 0) <= offset < stops.get(partition, 0)
            if in_range and reject.origin.topic == topology.raw:
                batch[reject.reason].append(partition << 48 | offset)
        for reason, places in batch.items():
            found[reason].append(np.array(places, np.int64))
    return {reason: np.unique(np.concatenate(parts)) for reason, parts in found.items()}


def _rules(feed: Feed[Any]) -> str:
    """A digest of the settings that were changed from their defaults, and of the dictionaries named."""
    shared, defaults = feed.shared, feed.settings_type()
    changed = {
        name: value
        for name, value in msgspec.structs.asdict(feed.settings).items()
        if value != getattr(defaults, name)
    }
    rules = [sorted(changed.items()), shared.phone_dat, shared.phone_location, shared.telecom_operator]
    return xxh3_64_hexdigest(repr(rules).encode())
