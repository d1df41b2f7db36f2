"""The stages as plain functions over chunks of records, written once for every feed."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_128_hexdigest

from ..schemas.errors import ModelError, QingliuError, Rejected
from ..schemas.records import Chunk, Record
from .batches import FEW, Errors, attempt
from .blobs import Blobs, Numbers
from .columnar.feed import ColumnFeed, Sieve
from .columnar.reading import read_cells
from .feed import Feed, ModelFeed, validate_table
from .parsing import parser_for
from .passed import Passed
from .rejects import ENCODER, HEADROOM, refuse_all
from .rejects import Refusal as Refusal
from .rejects import encode as encode

VALIDATE, DEDUPLICATE, NER = STAGES = ("validate", "deduplicate", "ner")
DIGEST_BYTES = 16
ID_IN_JSON = slice(len('{"id":"'), len('{"id":"') + 2 * DIGEST_BYTES)
"""Where a record's JSON holds its `id`, which is always the first field."""


class _Judged(NamedTuple):
    places: Numbers
    """Of the records that pass. Writing one may have failed, and then it is among the errors too."""
    digests: list[str]
    jsons: Blobs
    errors: Errors


def validate(feed: Feed[Any], chunk: Chunk) -> tuple[Passed, list[Refusal]]:
    """Parse, check and enrich each record. Raises only if the machine is at fault."""
    values, originals, unreadable = _readable(feed, chunk)
    judged = None
    if isinstance(feed, ColumnFeed) and len(values) >= FEW:
        with suppress(Exception):  # if it fails as a whole, row by row only the record at fault does
            judged = _by_columns(feed, chunk, values, originals, unreadable)
    places, digests, jsons, errors = judged or _by_rows(feed, chunk, values, unreadable)
    room = feed.settings.max_message - feed.settings.max_record - HEADROOM
    for at in np.flatnonzero(jsons.sizes > room).tolist():
        detail = f"the cleaned record takes {jsons.sizes[at]} bytes, over {room}"
        errors[int(places[at])] = Rejected("too_large", detail)
    passed = Passed.of(chunk, places, originals.take(places), bytes.fromhex("".join(digests)), jsons)
    if len(passed) + len(errors) > len(values):
        passed = passed.take(np.flatnonzero(~np.isin(places, list(errors))))
    return passed, refuse_all(feed, VALIDATE, chunk, errors)


def _by_rows(feed: Feed[Any], chunk: Chunk, values: Sequence[bytes], unreadable: Errors) -> _Judged:
    table, unparsed = parser_for(feed, chunk.source).table(values)
    keys, records, errors = validate_table(feed, table, chunk.arrivals)
    errors |= unparsed | unreadable  # the rules saw these as blank rows
    passing = Sieve(len(values), errors).passing
    places, flags = np.flatnonzero(passing), passing.tobytes()
    digests = list(map(xxh3_128_hexdigest, compress(keys, flags)))
    jsons, failures = _encode(feed, chunk, places, compress(records, flags), digests)
    return _Judged(places, digests, jsons, errors | {int(places[at]): why for at, why in failures.items()})


def _by_columns(
    feed: ColumnFeed[Any], chunk: Chunk, values: Sequence[bytes], originals: Blobs, unreadable: Errors
) -> _Judged:
    cells, unparsed = read_cells(parser_for(feed, chunk.source), values, originals)
    sieve = Sieve(len(values), unparsed | unreadable)
    key, members = feed.validate_columns(cells.fields, cells.refs, sieve)
    places = np.flatnonzero(sieve.passing)
    digests = list(map(xxh3_128_hexdigest, Blobs.join(*key).take(places)))
    ids = Blobs.cut("".join(digests).encode(), sieve.passing * 2 * DIGEST_BYTES)
    jsons = Blobs.join(b'{"id":"', ids, b'","ref":', cells.refs, cells.extras, *members)
    return _Judged(places, digests, jsons.take(places), sieve.errors)


def _readable(feed: Feed[Any], chunk: Chunk) -> tuple[Sequence[bytes], Blobs, Errors]:
    """The messages in both forms, with an empty one in place of each that is null or too large."""
    limit, oversize = feed.settings.max_record, chunk.source.oversize
    values: list[Any] = list(chunk.values)
    errors: Errors = {}
    with suppress(TypeError):  # of a null
        if not oversize and (originals := Blobs.of(values)).sizes.max(initial=0) <= limit:
            return values, originals, errors
    for place, value in enumerate(values):
        if value is None:
            values[place], errors[place] = b"", Rejected("malformed", "the message has a null value")
        elif oversize or len(value) > limit:
            detail = f"the record takes {oversize or len(value)} bytes, and max_record is {limit}"
            values[place], errors[place] = b"", Rejected("too_large", detail)
    return values, Blobs.of(values), errors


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


def refuse_duplicates(feed: Feed[Any], copies: Chunk) -> list[Refusal]:
    error = Rejected("duplicate", "a record with the same key was accepted within the window")
    return refuse_all(feed, DEDUPLICATE, copies, dict.fromkeys(range(len(copies.values)), error))


def refuse(feed: Feed[Any], stage: str, chunk: Chunk, place: int, error: Exception) -> Refusal:
    """The reject for one record of a chunk."""
    return refuse_all(feed, stage, chunk, {place: error})[0]


def enrich(feed: ModelFeed[Any], pending: Sequence[bytes]) -> list[bytes | Exception]:
    """Each record's clean JSON, or the exception that it alone causes. Raises if the model is at fault."""
    try:
        records = [encode(record) for record in feed.enrich(pending)] if pending else []
    except (QingliuError, MemoryError):
        raise
    except Exception as error:
        try:
            feed.probe()
        except Exception as failure:
            raise ModelError(f"the {feed.name} model fails on a harmless text: {failure}") from failure
        if len(pending) == 1:
            return [error]
        half = len(pending) // 2
        return enrich(feed, pending[:half]) + enrich(feed, pending[half:])
    room = feed.settings.max_message - HEADROOM
    too_large = Rejected("too_large", f"the cleaned record takes more than {room} bytes")
    return [json if len(json) <= room else too_large for json in records]
