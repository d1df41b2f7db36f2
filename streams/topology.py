"""The names of a feed's topics, groups and transactional ids, and the topics' settings.

any producer, `feed` ─► raw ─► validate ─► staged ─► deduplicate ─┬───────────────────► clean
                                  │       (by key)     │  ↕ state └► pending ─► ner ──► clean
                                  └────────────────────┴─► rejected ◄────────────┘
"""

import logging
import re
from typing import Any

from ..processors.feed import Feed, ModelFeed
from ..processors.pipeline import DEDUPLICATE, NER, VALIDATE
from ..schemas.errors import BrokerError, UsageError
from .kafka import Cluster, TopicSpec

logger = logging.getLogger(__name__)

_PENDING_FACTOR = 4
"""NER is far slower than the other stages, so it gets more partitions to spread over."""
_MAX_BYTES = "max.message.bytes"
_BROKER_TIME = {"message.timestamp.type": "LogAppendTime"}
"""Workers read the time off the ledger, so that a wrong clock of theirs expires nothing."""
_KEPT = {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}
"""Workers delete what they have finished with. The broker's clock knows nothing of lag or outages."""
_COMPACTED = {
    "cleanup.policy": "compact",
    # Small segments and short-lived markers keep a full read quick.
    "segment.bytes": str(4 << 20),
    "min.cleanable.dirty.ratio": "0.01",
    "delete.retention.ms": "600000",
}


class Topology:
    """One feed's live run, or one of its replay runs."""

    def __init__(self, feed: Feed[Any], run: str | None = None) -> None:
        if run is not None and not re.fullmatch(r"[A-Za-z0-9_-]{1,60}", run):
            raise UsageError(f"--run: a name has up to 60 letters, digits, - and _, unlike {run!r}")
        self.feed, self.run = feed, run
        live = f"{feed.shared.prefix}.{feed.name}"
        self.stem = f"{live}.run.{run}" if run else live
        self.raw = feed.settings.raw_topic or f"{live}.raw"
        self.clean = (not run and feed.settings.clean_topic) or f"{self.stem}.clean"
        self.rejected = (not run and feed.settings.rejected_topic) or f"{self.stem}.rejected"
        self.staged, self.state, self.pending = (
            f"{self.stem}.{name}" for name in ("staged", "state", "pending")
        )
        self.ledger = f"{self.stem}.ledger"
        self.positions = f"{live}.positions"
        """Where `feed` has got to in each source. Compacted, one partition."""
        self.redriven = f"{live}.redriven"
        self.inputs = {VALIDATE: self.raw, DEDUPLICATE: self.staged}
        """Each stage of this feed, with the topic that it reads."""
        if isinstance(feed, ModelFeed):
            self.inputs[NER] = self.pending
        if len({self.raw, self.clean, self.rejected}) < 3:
            raise UsageError(
                f"settings {feed.name}.raw_topic, clean_topic and rejected_topic must all differ"
            )

    def group(self, stage: str) -> str:
        return f"{self.stem}.{stage}"

    def transactional_id(self, *parts: object) -> str:
        return ".".join([self.stem, *map(str, parts)])

    def topics(self) -> list[TopicSpec]:
        shared, partitions = self.feed.shared, self.feed.shared.partitions
        sized = {_MAX_BYTES: str(self.feed.settings.max_message)}
        public = {**sized, "retention.ms": str(shared.retention)}
        internal = {**_KEPT, **sized, "segment.bytes": str(max(64 << 20, 2 * self.feed.settings.max_message))}
        specs = [
            TopicSpec(self.staged, partitions, internal),
            TopicSpec(self.state, partitions, internal),
            TopicSpec(self.clean, partitions, public),
            TopicSpec(self.rejected, partitions, public),
            TopicSpec(self.ledger, 1, {**_COMPACTED, **_BROKER_TIME}),
        ]
        if NER in self.inputs:
            specs.insert(2, TopicSpec(self.pending, _PENDING_FACTOR * partitions, internal))
        if not self.run:
            specs.insert(0, TopicSpec(self.raw, partitions, {**public, **_BROKER_TIME}))
            specs += [TopicSpec(self.positions, 1, _COMPACTED), TopicSpec(self.redriven, 1, _KEPT)]
        return specs

    async def prepare(self, cluster: Cluster, *only: str) -> dict[str, int]:
        """Create the topics that are missing and check the others. Returns each one's partitions."""
        partitions = {}
        for spec in self.topics():
            if spec.name in only or not only:
                if await cluster.partitions(spec.name):
                    await self._check(cluster, spec)
                else:
                    await cluster.create_topic(spec)
                partitions[spec.name] = await cluster.wait_for(spec.name)
        return partitions

    async def _check(self, cluster: Cluster, spec: TopicSpec) -> None:
        config = await cluster.topic_config(spec.name)
        for name, needed in spec.config.items():
            loses_data = name == "cleanup.policy" or (name.startswith("retention.") and needed == "-1")
            if loses_data and config[name] != needed:
                raise BrokerError(
                    f"topic {spec.name} needs {name}={needed}, not {config[name]}, to lose nothing"
                )
        if spec.name == self.rejected and "compact" in config["cleanup.policy"]:
            raise BrokerError(
                f"topic {spec.name} needs cleanup.policy=delete: a reject has no key to compact by"
            )
        needed = spec.config.get(_MAX_BYTES, "0")
        if int(config[_MAX_BYTES]) >= int(needed):
            return
        is_ours = spec.name.startswith(f"{self.stem}.")
        if is_ours and await cluster.change_topic(spec.name, {_MAX_BYTES: needed}):
            return
        problem = f"topic {spec.name} has {_MAX_BYTES}={config[_MAX_BYTES]}, and max_record needs {needed}"
        if spec.name != self.raw:
            raise BrokerError(f"{problem}: raise the one or lower {self.feed.name}.max_record")
        logger.warning("%s: senders will be refused larger records", problem)
