"""Samples of a feed's ledger. They cover the whole group, and cost nothing for each record."""

import asyncio
import logging
import time
from collections import Counter, deque
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct, field

from ...processors.pipeline import DEDUPLICATE, NER, VALIDATE
from ...schemas.errors import QingliuError
from ..formats import LATENCY_BUCKETS, Checkpoint
from ..kafka import LATEST, Log
from ..kafka.connection import refusal
from ..ledger import REDRIVE, Ledger, Status

logger = logging.getLogger(__name__)

_HISTORY_SECONDS = 600
_PATIENCE_SECONDS = 10
_TREND_SECONDS = 60
_TREND_RECORDS = 20
"""Fewer records than this make no trend."""


class Tally(Struct):
    """A stage's checkpoints, added up over its partitions."""

    took: int = 0
    forwarded: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    aborted: int = 0
    keys: int = 0
    waiting: int = 0
    """Raw offsets before validate, and records before the other stages."""


class Sample(Struct):
    status: Status
    stages: dict[str, Tally]
    latency: list[int]
    latency_sum: float


class Point(NamedTuple):
    """A moment in the charts. All counts but the last only grow."""

    time: float
    received: int
    clean: int
    faulty: int
    """Rejects other than duplicates."""
    duplicates: int
    waiting: int


class Watch:
    """One feed's latest sample and recent history. Both stay as they were while Kafka is away."""

    def __init__(self, log: Log, ledger: Ledger) -> None:
        self.topology = ledger.topology
        self.sample: Sample | None = None
        self.history: deque[Point] = deque()
        self._log, self._ledger = log, ledger
        self._stuck_after = self.topology.feed.shared.stuck_after / 1000
        self._asked_at: float | None = None
        """When the oldest attempt that still has no answer began."""
        self._stalls: dict[tuple[str, int, int], float] = {}
        """Since when a stage has had work on a partition and stayed at one offset."""
        self._sampled_at = 0.0

    async def update(self) -> None:
        """Take a sample. Never raises: the probes and the page report a ledger that cannot be read."""
        name, failing = self.topology.feed.name, self._asked_at is not None
        self._asked_at = self._asked_at or time.monotonic()
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await self._take_sample()
        except Exception as error:
            if not failing:
                cause = error if isinstance(error, QingliuError) else refusal(error) or repr(error)
                logger.warning("%s: cannot read the ledger, and will keep trying: %s", name, cause)
        else:
            if failing:
                logger.info("%s: the ledger can be read again", name)
            self._asked_at = None

    @property
    def silence(self) -> float:
        """For how many seconds Kafka has left us without an answer."""
        return time.monotonic() - self._asked_at if self._asked_at else 0

    @property
    def unreachable(self) -> bool:
        return self.silence >= self._stuck_after

    def stuck(self, since: float = 0) -> dict[str, list[int]]:
        """Each stage's partitions with work and no progress, counting no time before `since`."""
        found: dict[str, list[int]] = {}
        for (stage, partition, _), began in self._stalls.items():
            if self._sampled_at - max(began, since) >= self._stuck_after:
                found.setdefault(stage, []).append(partition)
        return found

    def troubles(self) -> list[str]:
        """What an operator should know, worst first."""
        status = self.sample and self.sample.status
        found = {
            "unreachable": self.silence >= min(self._stuck_after, _PATIENCE_SECONDS / 2),
            "lost": status and status.lost,
            "unbalanced": status and not status.balanced,
            "stuck": self.stuck(),
            **trends(self.history),
        }
        return [trouble for trouble, present in found.items() if present]

    async def _take_sample(self) -> None:
        status = await self._ledger.status()
        sample = add_up(status, self._ledger.checkpoints.values(), self.topology.inputs)
        places = [
            place
            for stage in self.topology.inputs
            if (status.lag if stage == VALIDATE else status.in_flight)
            for place in await self._places_with_work(stage)
        ]
        self.sample, self._sampled_at = sample, time.monotonic()
        self._stalls = {place: self._stalls.get(place, self._sampled_at) for place in places}
        duplicates = status.rejected.get("duplicate", 0)
        faulty, waiting = sum(status.rejected.values()) - duplicates, status.lag + status.in_flight
        taken, now = status.received + status.redriven, round(time.time(), 3)
        self.history.append(Point(now, taken, status.clean, faulty, duplicates, waiting))
        while self.history[0].time < now - _HISTORY_SECONDS:
            self.history.popleft()

    async def _places_with_work(self, stage: str) -> list[tuple[str, int, int]]:
        ends = await self._log.offsets(self.topology.inputs[stage], LATEST)
        offsets = self._ledger.offsets(stage)
        return [(stage, p, offsets.get(p, 0)) for p, end in ends.items() if offsets.get(p, 0) < end]


def add_up(status: Status, checkpoints: Iterable[Checkpoint], stages: Iterable[str]) -> Sample:
    tallies = {stage: Tally() for stage in stages}
    sample = Sample(status, tallies, [0] * (len(LATENCY_BUCKETS) + 1), 0)
    redriven_to_ner = 0
    for checkpoint in checkpoints:
        if checkpoint.stage == REDRIVE and checkpoint.topic.endswith(".pending"):
            redriven_to_ner += checkpoint.forwarded
        elif tally := tallies.get(checkpoint.stage):
            tally.took += checkpoint.took
            tally.forwarded += checkpoint.forwarded
            tally.rejected.update(checkpoint.rejected)
            tally.aborted += checkpoint.aborted
            tally.keys += checkpoint.keys
            sample.latency_sum += checkpoint.latency_sum
            for bucket, count in enumerate(checkpoint.latency):
                sample.latency[bucket] += count
    tallies[VALIDATE].waiting, tallies[DEDUPLICATE].waiting = status.lag, status.in_flight
    if NER in tallies:
        tallies[NER].waiting = tallies[DEDUPLICATE].forwarded + redriven_to_ner - tallies[NER].took
        tallies[DEDUPLICATE].waiting -= tallies[NER].waiting
    return sample


def trends(history: "deque[Point]") -> dict[str, bool]:
    """Whether, over the last minute, most records were faulty or less was done than still waits."""
    if not history:
        return {}
    last = history[-1]
    points = [point for point in history if point.time >= last.time - _TREND_SECONDS]
    first = points[0]
    faulty = last.faulty - first.faulty
    done = faulty + last.clean - first.clean + last.duplicates - first.duplicates
    lasting = last.time - first.time >= _TREND_SECONDS / 2 and all(point.waiting for point in points)
    return {
        "rejecting": faulty >= _TREND_RECORDS and faulty > done / 2,
        "behind": lasting and last.waiting > done,
    }
