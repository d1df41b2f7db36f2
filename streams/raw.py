"""Raw messages as chunks. A record from `feed` has its source and line in two headers."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, cast

import msgspec

from ..processors.blobs import Blobs
from ..processors.rejects import HEADROOM
from ..schemas.records import Chunk, Source
from .kafka import Fetched, MessageColumns, Outbox

SOURCE, LINE = "qingliu.source", "qingliu.line"
_MAX_SOURCE_BYTES = HEADROOM * 3 // 4
"""A source goes along in every envelope and reject, which must stay within the topics' limit."""


def add_chunk(outbox: Outbox, topic: str, partition: int, chunk: Chunk) -> None:
    headers: dict[bytes, Blobs | bytes] = {SOURCE.encode(): msgspec.json.encode(chunk.source)}
    if chunk.lines:
        headers[LINE.encode()] = Blobs.of([b"%d" % line for line in chunk.lines])
    outbox.add(topic, partition, Blobs.of(cast(Sequence[bytes], chunk.values)), headers=headers)


def chunks_of(fetched: Fetched, messages: MessageColumns, arrivals: Sequence[int]) -> Iterator[Chunk]:
    """Some of a fetch's messages, as a chunk for each run with one source."""
    sources: Sequence[bytes | None] = [None] * len(messages.headers)
    if any(messages.headers):
        sources = [each[0][1] if each and each[0][0] == SOURCE else None for each in messages.headers]
    end = 0
    for source, run in groupby(sources):
        part = slice(end, end := end + len(list(run)))
        yield Chunk(
            messages.values[part],
            arrivals[part],
            _source(source),
            _lines(messages.headers[part]) if source else (),
            fetched.topic,
            fetched.partition,
            _offsets(messages.offsets[part]),
        )


@lru_cache(maxsize=256)
def _source(header: bytes | None) -> Source:
    """Anyone may write to a raw topic, so a header that makes no sense counts as none."""
    if header is None or len(header) > _MAX_SOURCE_BYTES:
        return Source()
    try:
        source = msgspec.json.decode(header, type=Source)
    except (ValueError, RecursionError, msgspec.DecodeError):
        return Source()
    return source if source.encoding in (None, "utf-8") else Source()


def _offsets(offsets: list[int]) -> Sequence[int]:
    unbroken = range(offsets[0], offsets[-1] + 1)
    return unbroken if len(unbroken) == len(offsets) else offsets


def _lines(headers: Sequence[Any]) -> Sequence[int]:
    try:
        lines = [int(each[1][1]) for each in headers]
    except (IndexError, TypeError, ValueError):
        return ()
    return lines if 0 <= min(lines) <= max(lines) < 1 << 62 else ()
