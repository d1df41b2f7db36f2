"""From raw messages to the JSON of their records."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xxhash import xxh3_128_hexdigest

from ...schemas.records import Source
from ..batches import Errors
from ..blobs import Blobs
from ..parsing import parser_for
from ..passed import DIGEST_BYTES, Judged
from .feed import ColumnFeed, Sieve
from .reading import read_cells


def by_columns(
    feed: ColumnFeed[Any], source: Source, values: Sequence[bytes], messages: Blobs, unreadable: Errors
) -> Judged:
    """What `by_rows` gives, for the same messages in both forms."""
    cells, unparsed = read_cells(parser_for(feed, source), values, messages)
    sieve = Sieve(len(values), unparsed | unreadable)
    key, members = feed.validate_columns(cells.fields, cells.refs, sieve)
    places = np.flatnonzero(sieve.passing)
    digests = "".join(map(xxh3_128_hexdigest, Blobs.join(*key).take(places)))
    ids = Blobs.cut(digests.encode(), sieve.passing * 2 * DIGEST_BYTES)
    jsons = Blobs.join(b'{"id":"', ids, b'","ref":', cells.refs, cells.extras, *members)
    return Judged(places, digests, jsons.take(places), sieve.errors)
