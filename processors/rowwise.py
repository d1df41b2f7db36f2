"""The general way through validation: an object for each record."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np
from xxhash import xxh3_128_hexdigest

from ..schemas.records import Chunk, Record
from .batches import Errors, attempt, without
from .blobs import Blobs, Numbers
from .feed import Feed, validate_table
from .parsing import parser_for
from .passed import Judged
from .rejects import ENCODER, encode


def by_rows(feed: Feed[Any], chunk: Chunk, values: Sequence[bytes], unreadable: Errors) -> Judged:
    table, unparsed = parser_for(feed, chunk.source).table(values)
    keys, records, errors = validate_table(feed, table, chunk.arrivals)
    errors |= unparsed | unreadable  # the rules saw these as blank rows
    passing = without(errors, len(values))
    places, flags = np.flatnonzero(passing), passing.tobytes()
    digests = list(map(xxh3_128_hexdigest, compress(keys, flags)))
    jsons, failures = _encode(feed, chunk, places, compress(records, flags), digests)
    errors |= {int(places[at]): error for at, error in failures.items()}
    return Judged(places, "".join(digests), jsons, errors)


def _encode(
    feed: Feed[Any], chunk: Chunk, places: Numbers, records: Iterable[Record], digests: Sequence[str]
) -> tuple[Blobs, Errors]:
    """Give each record its `id`, and write it as JSON."""
    buffer, write, end = bytearray(), ENCODER.encode_into, 0

    def with_id(digest: str, record: Record) -> int:
        nonlocal end
        record.id = digest
        write(record, buffer, end)  # over whatever a failure has left
        return -end + (end := len(buffer))

    if feed.private:  # a digest of the key would let a reader confirm a guess at what the feed hid
        source = encode((feed.redact(chunk.source.file or ""), chunk.topic, chunk.partition))
        lines, offsets = chunk.lines, chunk.offsets

        def with_public_id(place: int, record: Record) -> int:
            line, offset = lines[place] if lines else None, offsets[place] if offsets else None
            return with_id(xxh3_128_hexdigest(source + encode((record.id, line, offset))), record)

        sizes, errors = attempt(with_public_id, places.tolist(), records, blank=0)
    else:
        sizes, errors = attempt(with_id, digests, records, blank=0)
    return Blobs.cut(memoryview(buffer), np.fromiter(sizes, np.int64)), errors
