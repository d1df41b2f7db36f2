"""Reading committed messages, a fetched batch at a time.

aiokafka's consumer builds a dataclass for every message, which costs more than cleaning it, and
hides the offsets that markers and retention take. So this module sends the fetch requests itself.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from aiokafka import AIOKafkaClient, errors
from aiokafka.protocol.admin import DeleteRecordsRequest
from aiokafka.protocol.fetch import FetchRequest
from aiokafka.protocol.metadata import MetadataRequest
from aiokafka.protocol.offset import OffsetRequest

from ...schemas.errors import BrokerError
from .connection import TRANSIENT, refusal
from .fetched import Fetched

logger = logging.getLogger(__name__)
T = TypeVar("T")

EARLIEST, LATEST = -2, -1
FETCH_BYTES = 1 << 20
_PATIENCE_SECONDS = 30
_NEW_PARTITION_SECONDS = 5
_READ_UNCOMMITTED, _READ_COMMITTED = 0, 1


class Log:
    """Reads topics through one client. Calls retry for a while, then raise the last `TRANSIENT` error."""

    def __init__(self, client: AIOKafkaClient) -> None:
        self._client = client
        self._leaders: dict[str, list[int]] = {}
        self.patient = False
        """Whether to retry for ever, as a command that runs all day should."""

    async def partitions(self, topic: str) -> int:
        """How many partitions the topic has now; 0 if there is no such topic."""
        await self._retry(topic, lambda: self._find_leaders(topic))
        return len(self._leaders[topic])

    async def offsets(self, topic: str, at: int) -> dict[int, int]:
        """Each partition's `EARLIEST` or `LATEST` offset, or its first at or after a Unix millisecond."""
        answers = await self._ask_leaders(
            topic,
            range(await self.partitions(topic)),
            lambda partitions: OffsetRequest(-1, _READ_UNCOMMITTED, [(topic, [(p, at) for p in partitions])]),
        )
        found = {partition: offset for partition, _, _, offset in sorted(answers)}
        if any(offset < 0 for offset in found.values()):
            ends = await self.offsets(topic, LATEST)
            return {
                partition: offset if offset >= 0 else ends[partition] for partition, offset in found.items()
            }
        return found

    async def fetch(
        self,
        topic: str,
        offsets: Mapping[int, int],
        wait: float = 0,
        stops: Mapping[int, int] | None = None,
        size: int = FETCH_BYTES,
    ) -> list[Fetched]:
        """One batch from each partition, ending before its stop. Waits up to `wait` seconds for messages."""

        def request(partitions: Sequence[int]) -> FetchRequest:
            wanted = [(topic, [(p, offsets[p], size) for p in partitions])]
            return FetchRequest(int(wait * 1000), 1, 16 * size, _READ_COMMITTED, wanted)

        batches = []
        answers = await self._ask_leaders(topic, offsets, request, allow=errors.OffsetOutOfRangeError)
        for partition, error, end, stable, _, aborted, *_, data in answers:
            fetched = Fetched(topic, partition, offsets[partition], end, stable)
            stop = stops[partition] if stops else None
            if error:
                await self._skip_gap(fetched, stop)
            else:
                fetched.take(data, aborted or [], stop)
            batches.append(fetched)
        return batches

    async def scan(
        self,
        topic: str,
        starts: Mapping[int, int] | None = None,
        stops: Mapping[int, int] | None = None,
        follow: bool = False,
    ) -> AsyncIterator[Fetched]:
        """Every batch from `starts` (default: the beginning) to `stops` (default: the present end).

        It waits for open transactions before the end, since committed messages may lie behind them.
        With `follow` it never ends, and yields empty batches while nothing comes.
        """
        offsets = dict(await self.offsets(topic, EARLIEST) if starts is None else starts)
        if stops is None and not follow:
            stops = await self.offsets(topic, LATEST)
        clock, looked = asyncio.get_running_loop().time, 0.0
        while offsets := {p: at for p, at in offsets.items() if stops is None or at < stops.get(p, 0)}:
            if follow and clock() > looked + _NEW_PARTITION_SECONDS:
                looked, offsets = clock(), dict.fromkeys(range(await self.partitions(topic)), 0) | offsets
            for fetched in await self.fetch(topic, offsets, 0.25, stops):
                offsets[fetched.partition] = fetched.offset
                yield fetched

    async def delete_before(self, topic: str, partition: int, offset: int) -> None:
        request = DeleteRecordsRequest([(topic, [(partition, offset)])], _PATIENCE_SECONDS * 1000)
        await self._ask_leaders(topic, [partition], lambda _: request, error_at=2, right="Delete")

    async def _skip_gap(self, fetched: Fetched, stop: int | None) -> None:
        topic, partition, wanted = fetched.topic, fetched.partition, fetched.offset
        fetched.end = fetched.stable = (await self.offsets(topic, LATEST))[partition]
        if wanted > fetched.end:
            raise recreated(topic, partition)
        first = (await self.offsets(topic, EARLIEST))[partition]
        fetched.offset = max(wanted, first if stop is None else min(first, stop))
        fetched.lost = fetched.offset - wanted

    async def _ask_leaders(
        self,
        topic: str,
        partitions: Iterable[int],
        request: Callable[[Sequence[int]], Any],
        allow: type[Exception] | None = None,
        error_at: int = 1,
        right: str = "Read",
    ) -> list[Any]:
        """Send each leader the request for its partitions. Returns every partition's answer."""

        async def attempt() -> list[Any]:
            if topic not in self._leaders:
                await self._find_leaders(topic)
            leaders, by_leader = self._leaders[topic], defaultdict(list)
            for partition in partitions:
                if partition >= len(leaders):
                    raise errors.UnknownTopicOrPartitionError(topic)
                by_leader[leaders[partition]].append(partition)
            responses = await asyncio.gather(
                *(self._client.send(n, request(ps)) for n, ps in by_leader.items())
            )
            answers = [answer for response in responses for _, each, *_ in response.topics for answer in each]
            for answer in answers:
                if answer[error_at] and errors.for_code(answer[error_at]) is not allow:
                    raise errors.for_code(answer[error_at])(topic, right)
            return answers

        return await self._retry(topic, attempt)

    async def _find_leaders(self, topic: str) -> None:
        metadata = await self._send(MetadataRequest([topic], allow_auto_topic_creation=False))
        error, _, _, partitions = metadata.topics[0]
        if error and errors.for_code(error) is not errors.UnknownTopicOrPartitionError:
            raise errors.for_code(error)(topic, "Describe")
        self._leaders[topic] = [leader for _, _, leader, *_ in sorted(partitions, key=lambda each: each[1])]
        if any(self._client.cluster.broker_metadata(n) is None for n in self._leaders[topic] if n >= 0):
            await self._client.force_metadata_update()

    async def _send(self, request: Any) -> Any:
        return await self._client.send(self._client.get_random_node(), request)

    async def _retry(self, topic: str, attempt: Callable[[], Awaitable[T]]) -> T:
        clock, delay = asyncio.get_running_loop().time, 0.02
        deadline = clock() + _PATIENCE_SECONDS
        while True:
            try:
                return await attempt()
            except TRANSIENT as error:
                if refusal(error) or (clock() > deadline and not self.patient):
                    raise
                if clock() > deadline:
                    deadline = clock() + _PATIENCE_SECONDS
                    logger.warning("%s: %r; still trying", topic, error)
            self._leaders.pop(topic, None)
            await asyncio.sleep(delay := min(2 * delay, 0.5))


def recreated(topic: str, partition: int) -> BrokerError:
    return BrokerError(
        f"{topic} partition {partition} no longer holds what was read from it: "
        "it was recreated or truncated. Start afresh under another prefix"
    )
