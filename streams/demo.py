"""The demo: a worker, made-up traffic for it to clean, and frames that tell what becomes of it."""

import asyncio
import math
import pkgutil
import random
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from itertools import count, islice
from typing import Any, NamedTuple

import orjson
from msgspec.structs import replace

from ..processors import pipeline
from ..processors.blobs import Blobs
from ..processors.feed import Feed, ModelFeed
from ..processors.registry import feed_names, load_feed
from ..schemas.errors import ModelError
from ..schemas.records import Chunk
from ..schemas.settings import Settings
from ..schemas.units import now
from . import samples
from .embedded import EmbeddedKafka
from .kafka import Cluster, Outbox, Writer
from .ledger import Ledger, Status
from .stages.ner import MODEL_THREAD
from .topology import Topology
from .worker import Job, work

_RATES = {"calls": 2000, "orders": 500, "phones": 300, "letters": 60, "notices": 10}
"""Records a second, on average."""
_OTHER_RATE = 50
_STEP_SECONDS = 0.5
EXAMPLE_SECONDS = 4
"""Long enough to read them."""
_KEPT_SETTINGS = ("web_host", "web_port", "web_token", "log_format", "tables")
"""The user's other settings describe a cluster that the demo must never touch."""


class Example(NamedTuple):
    raw: str
    outcome: dict[str, Any]
    """The clean record, or the reject."""
    clean: bool


class Frame(NamedTuple):
    url: str
    seconds: float
    draining: bool
    statuses: dict[str, Status]
    examples: dict[str, list[Example]]


class Demo:
    def __init__(self, settings: Settings, seconds: float) -> None:
        kept = {name: getattr(settings, name) for name in _KEPT_SETTINGS}
        self.settings = Settings(prefix="demo", partitions=2, log_level="warning", **kept)
        self.feeds: list[Feed[Any]] = []
        self._seconds, self._url = seconds, ""

    def load_feeds(self) -> dict[str, ModelError]:
        """Take every feed that has samples. Returns those left out because their model failed."""
        failures = {}
        sampled = {module.name for module in pkgutil.iter_modules(samples.__path__)}
        for name in sorted(sampled.intersection(feed_names())):
            feed = load_feed(name, self.settings)
            try:
                if isinstance(feed, ModelFeed):
                    feed.load()
                self.feeds.append(feed)
            except ModelError as error:
                failures[name] = error
        return failures

    async def run(self, kafka: EmbeddedKafka, show: Callable[[Frame], None]) -> None:
        """Send until the time is up or a signal comes, then drain. A second signal skips the draining."""
        self.settings = replace(self.settings, broker=kafka.address)
        job = Job(self.settings, [feed.name for feed in self.feeds], web=True)
        await work(job, until=lambda: self._play(kafka, show), on_web=self._note_url)

    def _note_url(self, url: str) -> None:
        self._url = url

    async def _play(self, kafka: EmbeddedKafka, show: Callable[[Frame], None]) -> None:
        loop, stop, playing = asyncio.get_running_loop(), asyncio.Event(), asyncio.current_task()
        assert playing
        for number in (signal.SIGINT, signal.SIGTERM):  # in place of the worker's, which would not drain
            loop.add_signal_handler(number, lambda: playing.cancel() if stop.is_set() else stop.set())
        async with Cluster(self.settings) as cluster:
            senders = {feed.name: _Sender(cluster, feed) for feed in self.feeds}
            sending = asyncio.gather(*(sender.send(stop) for sender in senders.values()))
            began, turn = time.monotonic(), -1.0
            examples: dict[str, list[Example]] = {}
            try:
                while True:
                    kafka.check()
                    seconds, sent = time.monotonic() - began, sending.done() and sending.result()
                    if seconds >= self._seconds:
                        stop.set()
                    statuses = {name: await each.ledger.status(bool(sent)) for name, each in senders.items()}
                    if seconds // EXAMPLE_SECONDS > turn or not all(examples.values()):
                        examples = {name: await each.examples() for name, each in senders.items()}
                        turn = seconds // EXAMPLE_SECONDS
                    show(Frame(self._url, seconds, stop.is_set(), statuses, examples))
                    if sent and all(status.idle for status in statuses.values()):
                        return
                    await asyncio.sleep(_STEP_SECONDS)
            finally:
                sending.cancel()
                with suppress(asyncio.CancelledError):
                    await sending


class _Sender:
    def __init__(self, cluster: Cluster, feed: Feed[Any]) -> None:
        self.ledger = Ledger(cluster, Topology(feed))
        self._cluster, self._feed = cluster, feed
        self._records = import_module(f"{samples.__name__}.{feed.name}").records(random.Random())
        self._latest: list[bytes] = []

    async def send(self, stop: asyncio.Event) -> None:
        """Until `stop`, at a rate that swells and ebbs as a real feed's does."""
        topology, phase = self.ledger.topology, random.uniform(0, math.tau)
        usual = _RATES.get(self._feed.name, _OTHER_RATE) * _STEP_SECONDS
        async with Writer(self._cluster, topology.transactional_id("demo")) as writer:
            for step in count():
                began, outbox = time.monotonic(), Outbox(self._feed.shared)
                swell = 1 + 0.3 * math.sin(phase + step / 14) + 0.15 * math.sin(step / 6)
                values = list(islice(self._records, math.ceil(usual * swell)))
                outbox.add(topology.raw, step % self._feed.shared.partitions, Blobs.of(values))
                await writer.commit(outbox)
                self._latest = [*self._latest, *values][-30:]
                if stop.is_set():
                    return
                await asyncio.sleep(began + _STEP_SECONDS - time.monotonic())

    async def examples(self) -> list[Example]:
        run = asyncio.get_running_loop().run_in_executor
        return await run(MODEL_THREAD, _examples_of, self._feed, self._latest) if self._latest else []


def _examples_of(feed: Feed[Any], values: list[bytes]) -> list[Example]:
    """A clean record does not say what it came from, so these go through the same rules once more."""
    passed, refusals = pipeline.validate(feed, Chunk(values, [now()] * len(values)))
    records = pipeline.enrich(feed, passed.records) if isinstance(feed, ModelFeed) else passed.records
    outcomes = [(raw, record, True) for raw, record in zip(passed.originals, records, strict=True)]
    outcomes += [(values[refusal.place], refusal.json, False) for refusal in refusals]
    return [
        Example(raw.decode(errors="replace"), orjson.loads(json), clean)
        for raw, json, clean in outcomes
        if raw and isinstance(json, bytes)
    ]
