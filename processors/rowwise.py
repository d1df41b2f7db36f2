"""The general way through validation: an object for each record."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import compress, repeat
from typing import Any

import numpy as np
from xxhash import xxh3_128_hexdigest

from ..schemas.records import Chunk, Record
from .batches import Errors, attempt, without
from .blobs import Blobs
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
    digests, records = list(map(xxh3_128_hexdigest, compress(keys, flags))), list(compress(records, flags))
    if feed.private:
        unnamed = attempt(_public_namer(feed, chunk), records, places.tolist(), blank=None)[1]
    else:
        unnamed = attempt(setattr, records, repeat("id"), digests, blank=None)[1]
    jsons, unwritten = _encode(records)
    errors |= {int(places[at]): error for at, error in (unwritten | unnamed).items()}
    return Judged(places, "".join(digests), jsons, errors)


def _public_namer(feed: Feed[Any], chunk: Chunk) -> Callable[[Record, int], None]:
    """Mixes the origin into a record's own `id`. A digest of its key would confirm a guess at what it hid."""
    source = encode((feed.redact(chunk.source.file or ""), chunk.topic, chunk.partition))
    lines, offsets = chunk.lines, chunk.offsets

    def name(record: Record, place: int) -> None:
        line, offset = lines[place] if lines else None, offsets[place] if offsets else None
        record.id = xxh3_128_hexdigest(source + encode((record.id, line, offset)))

    return name


def _encode(records: Sequence[Record]) -> tuple[Blobs, Errors]:
    with suppress(Exception):  # one by one, only the record at fault fails
        if len(jsons := Blobs.split(ENCODER.encode_lines(records), b"\n")) == len(records):
            return jsons, {}
    each, errors = attempt(encode, records, blank=b"")
    return Blobs.of(each), errors
