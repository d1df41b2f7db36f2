"""Sending rejected records that now pass back into the live stream."""

from base64 import b64decode
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Collection, Iterable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from ..processors import pipeline
from ..processors.feed import ModelFeed
from ..processors.passed import Passed
from ..processors.pipeline import NER
from ..schemas.records import Chunk, Origin, Reject, Source
from ..schemas.units import now
from .formats import Checkpoint, Taken, read_taken, stamp
from .kafka import EARLIEST, LATEST, Cluster, Fetched, Message, MessageColumns, Outbox, Writer
from .ledger import REDRIVE, Ledger
from .outputs import as_reject
from .raw import chunks_of
from .stages.stage import Outcome
from .topology import Topology


@dataclass
class Tally:
    """Rejects by the reason that they were given."""

    passed: Counter[str] = field(default_factory=Counter)
    failing: Counter[str] = field(default_factory=Counter)
    expired: Counter[str] = field(default_factory=Counter)
    """Those whose original is needed and has left the raw topic."""


class _Candidate(NamedTuple):
    message: Message
    reject: Reject


async def redrive(
    cluster: Cluster,
    topology: Topology,
    reasons: Collection[str],
    dry_run: bool,
    report: Callable[[int, int], None],
) -> Tally:
    """Try each reject that is there now, unless an earlier redrive took it. A transaction a batch."""
    partitions, ledger, tally = await topology.prepare(cluster), Ledger(cluster, topology), Tally()
    async with AsyncExitStack() as stack:
        # One id for all redrives of a feed: a second one fences the first, and reads what it took.
        name = topology.transactional_id(REDRIVE)
        writer = None if dry_run else await stack.enter_async_context(Writer(cluster, name))
        taken = await _taken(cluster, topology)
        await ledger.refresh(complete=not dry_run)
        ledger.check_spread(partitions)
        blanks = [Checkpoint(REDRIVE, topic, 0, offset=0) for topic in (topology.staged, topology.pending)]
        checkpoints = {blank.topic: replace(ledger.latest(blank)) for blank in blanks}

        async def commit(outbox: Outbox) -> None:
            if writer:
                for checkpoint in checkpoints.values():
                    ledger.write(outbox, checkpoint)
                await writer.commit(outbox)

        await commit(Outbox(cluster.settings))  # its answer tells the broker's time
        firsts, ends = [await cluster.offsets(topology.rejected, at) for at in (EARLIEST, LATEST)]
        done = dict(firsts)
        async for fetched in cluster.scan(topology.rejected, firsts, ends):
            outbox, entry = Outbox(cluster.settings), Taken(fetched.topic, fetched.partition, [], [])
            candidates = _candidates(topology, fetched, taken[fetched.partition], reasons)
            async for topic, passed, owners in _retry(cluster, topology, candidates, tally):
                outcome = Outcome(topology, partitions, checkpoints[topic], outbox)
                passed.arrivals[:] = writer.now() if writer else 0
                outcome.send_by_key(topic, passed)
                outcome.checkpoint.took += len(owners)
                entry.offsets += [owner.message.offset for owner in owners]
                entry.timestamps += [owner.message.timestamp for owner in owners]
            if entry.offsets:
                outbox.put(topology.redriven, 0, stamp(msgspec.msgpack.encode(entry)))
                await commit(outbox)
            done[fetched.partition] = fetched.offset
            report(sum(done.values()) - sum(firsts.values()), sum(ends.values()) - sum(firsts.values()))
    return tally


async def _taken(cluster: Cluster, topology: Topology) -> dict[int, np.ndarray]:
    """For each partition of the rejected topic, the sorted `_marks` of what has been sent back."""
    parts = defaultdict(list)
    async for fetched in cluster.scan(topology.redriven):
        for message in fetched.messages:
            taken = read_taken(message.value, fetched.topic)
            if taken.topic == topology.rejected:
                parts[taken.partition].append(_marks(taken.offsets, taken.timestamps))
    merged = {partition: np.sort(np.concatenate(each)) for partition, each in parts.items()}
    return defaultdict(lambda: np.empty(0, np.int64), merged)


def _candidates(
    topology: Topology, fetched: Fetched, taken: np.ndarray, reasons: Collection[str]
) -> list[_Candidate]:
    messages = fetched.messages
    marks = _marks([each.offset for each in messages], [each.timestamp for each in messages])
    fresh = taken.searchsorted(marks) == taken.searchsorted(marks, "right")
    return [
        _Candidate(message, reject)
        for message in compress(messages, fresh.tolist())
        if (reject := as_reject(message.value))
        and reject.feed == topology.feed.name
        and reject.reason != "duplicate"
        and (not reasons or reject.reason in reasons)
    ]


def _marks(offsets: list[int], timestamps: list[int]) -> np.ndarray:
    """Each reject as one number: its offset, and the low bits of its timestamp."""
    return np.array(offsets, np.int64) << 22 | np.array(timestamps, np.int64) % (1 << 22)


async def _retry(
    cluster: Cluster, topology: Topology, candidates: list[_Candidate], tally: Tally
) -> AsyncIterator[tuple[str, Passed, list[_Candidate]]]:
    """The records that now pass, each lot with the topic to send it to and its rejects."""
    tally.expired.update(candidate.reject.reason for candidate in candidates)
    async for chunk, owners in _originals(cluster, candidates):
        tally.expired -= Counter(owner.reject.reason for owner in owners)
        passed, refusals = pipeline.validate(topology.feed, chunk)
        refused = {refusal.place for refusal in refusals}
        tally.failing.update(owners[place].reject.reason for place in refused)
        owners = [owner for place, owner in enumerate(owners) if place not in refused]
        # A reject of the model's stage has been through the window already, and would meet its own key.
        modelled = [place for place, owner in enumerate(owners) if owner.reject.stage == NER]
        fresh = [place for place, owner in enumerate(owners) if owner.reject.stage != NER]
        mended = _pass_the_model(topology, passed, modelled)
        tally.failing.update(owners[place].reject.reason for place in set(modelled) - set(mended))
        for topic, places in ((topology.staged, fresh), (topology.pending, mended)):
            if places:
                tally.passed.update(owners[place].reject.reason for place in places)
                yield topic, passed.take(places), [owners[place] for place in places]


def _pass_the_model(topology: Topology, passed: Passed, places: list[int]) -> list[int]:
    if not places or not isinstance(topology.feed, ModelFeed):
        return []
    topology.feed.load()
    results = pipeline.enrich(topology.feed, list(passed.records.take(places)))
    return [place for place, result in zip(places, results, strict=True) if isinstance(result, bytes)]


async def _originals(
    cluster: Cluster, candidates: Iterable[_Candidate]
) -> AsyncIterator[tuple[Chunk, list[_Candidate]]]:
    """The records as they first came, arriving now: from the rejects if whole there, else from raw."""
    groups: dict[tuple[Origin, bool], list[_Candidate]] = defaultdict(list)
    for candidate in candidates:
        reject, origin = candidate.reject, candidate.reject.origin
        if reject.raw is None or reject.truncated:
            groups[Origin(topic=origin.topic, partition=origin.partition), False].append(candidate)
        else:
            groups[replace(origin, offset=None, line=origin.line and 1), True].append(candidate)
    for (origin, whole), owners in groups.items():
        if whole:
            yield _rebuild(origin, [owner.reject for owner in owners]), owners
        else:
            async for found in _read_back(cluster, origin, owners):
                yield found


def _rebuild(origin: Origin, rejects: list[Reject]) -> Chunk:
    source = Source(*(getattr(origin, name) for name in Source.__struct_fields__))
    return Chunk(
        [b64decode(r.raw_base64) if r.raw_base64 else (r.raw or "").encode() for r in rejects],
        [now()] * len(rejects),
        source,
        [reject.origin.line or 0 for reject in rejects] if origin.line else (),
        origin.topic,
        origin.partition,
        [reject.origin.offset or 0 for reject in rejects],
    )


async def _read_back(
    cluster: Cluster, origin: Origin, owners: list[_Candidate]
) -> AsyncIterator[tuple[Chunk, list[_Candidate]]]:
    topic, partition = origin.topic, origin.partition
    if topic is None or partition is None or partition >= await cluster.partitions(topic):
        return
    wanted = {owner.reject.origin.offset or 0: owner for owner in owners}
    offset = 0
    for next_wanted in sorted(wanted):
        if next_wanted >= offset:
            (fetched,) = await cluster.fetch(topic, {partition: next_wanted})
            offset, messages = fetched.offset, [each for each in fetched.messages if each.offset in wanted]
            for chunk in chunks_of(fetched, MessageColumns().extend(messages), [now()] * len(messages)):
                yield chunk, [wanted[each] for each in chunk.offsets]
