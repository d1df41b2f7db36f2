"""The stages as plain functions over chunks of records, written once for every feed."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..schemas.errors import ModelError, QingliuError, Rejected
from ..schemas.records import Chunk
from .batches import FEW, Errors, without
from .blobs import Blobs
from .columnar.feed import ColumnFeed
from .columnar.validation import by_columns
from .feed import Feed, ModelFeed
from .passed import DIGEST_BYTES, Passed
from .rejects import HEADROOM, Refusal, encode, refuse_all
from .rowwise import by_rows

VALIDATE, DEDUPLICATE, NER = STAGES = ("validate", "deduplicate", "ner")
ID_IN_JSON = slice(len('{"id":"'), len('{"id":"') + 2 * DIGEST_BYTES)
"""Where a record's JSON holds its `id`, which is always the first field."""


def validate(feed: Feed[Any], chunk: Chunk) -> tuple[Passed, list[Refusal]]:
    """Parse, check and enrich each record. Raises only if the machine is at fault."""
    values, originals, unreadable = _readable(feed, chunk)
    judged = None
    if isinstance(feed, ColumnFeed) and not feed.private and len(values) >= FEW:
        with suppress(Exception):  # the shortcut failed as a whole; row by row, only the record at fault does
            judged = by_columns(feed, chunk.source, values, originals, unreadable)
    places, digests, jsons, errors = judged or by_rows(feed, chunk, values, unreadable)
    room = feed.settings.max_message - feed.settings.max_record - HEADROOM
    for at in np.flatnonzero(jsons.sizes > room).tolist():
        detail = f"the cleaned record takes {jsons.sizes[at]} bytes, over {room}"
        errors[int(places[at])] = Rejected("too_large", detail)
    passed = Passed.of(chunk, places, originals.take(places), bytes.fromhex(digests), jsons)
    if len(passed) + len(errors) > len(values):
        passed = passed.take(np.flatnonzero(without(errors, len(values))[places]))
    return passed, refuse_all(feed, VALIDATE, chunk, errors)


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


def refuse_duplicates(feed: Feed[Any], copies: Chunk) -> list[Refusal]:
    error = Rejected("duplicate", "a record with the same key was accepted within the window")
    return refuse_all(feed, DEDUPLICATE, copies, dict.fromkeys(range(len(copies.values)), error))


def refuse_failures(feed: Feed[Any], failed: Chunk, errors: Iterable[Exception]) -> list[Refusal]:
    """The rejects of records that the model failed on. It takes one error for each."""
    return refuse_all(feed, NER, failed, dict(zip(range(len(failed.values)), errors, strict=False)))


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
