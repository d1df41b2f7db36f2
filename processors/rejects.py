"""Writing rejected records."""

from base64 import b64encode
from typing import Any

import msgspec
from msgspec.structs import replace

from ..schemas.errors import Rejected
from ..schemas.records import Chunk, Origin, Reject
from .batches import Errors
from .feed import Feed

RAW_START = 1024
"""How much of an oversized record its reject keeps."""
HEADROOM = 1 << 16
"""What a message needs beside its record: Kafka's framing, and the envelope of an internal topic."""

ENCODER = msgspec.json.Encoder(decimal_format="number")
encode = ENCODER.encode


class Refusal(msgspec.Struct, gc=False):
    """A rejected record."""

    place: int
    """Its place in the chunk that the stage was given."""
    reason: str
    json: bytes


def refuse_all(feed: Feed[Any], stage: str, chunk: Chunk, errors: Errors) -> list[Refusal]:
    """The rejects for some records of a chunk, in the chunk's order."""
    name, private, settings = feed.name, feed.private, feed.settings
    limit, room = -1 if chunk.source.oversize else settings.max_record, settings.max_message - HEADROOM
    encoding = chunk.source.encoding or settings.encoding or "utf-8"
    refusals, json, write = [], bytearray(), ENCODER.encode_into  # `encode` would grow a buffer for each
    for place in sorted(errors):
        error, value = errors[place], None if private else chunk.values[place]
        reason, detail = error.args if isinstance(error, Rejected) else _accident(error, private)
        origin = _public_origin(feed, chunk, place) if private else chunk.origin(place)
        reject = Reject(name, stage, reason, detail[:500], origin)
        if value is not None and len(value) <= limit:
            reject.raw = value.decode(encoding, "replace")
            if encoding != "utf-8" or "\ufffd" in reject.raw:
                reject.raw_base64 = b64encode(value).decode()
        write(reject, json)  # escapes can make it six times as long as the record
        if value is not None and (len(value) > limit or len(json) >= room):
            start = value[:RAW_START].decode(encoding, "ignore")
            write(replace(reject, raw=start, raw_base64=None, truncated=True), json)
        refusals.append(Refusal(place, reason, bytes(json)))
    return refusals


def _public_origin(feed: Feed[Any], chunk: Chunk, place: int) -> Origin:
    """Where a private feed's record stands, without the sender's own words."""
    origin = chunk.origin(place)
    return replace(origin, file=origin.file and feed.redact(origin.file), columns=None, ref=None)


def _accident(error: Exception, private: bool) -> tuple[str, str]:
    detail = type(error).__name__ + ("" if private else f": {error}")
    return "processing_error", detail.encode(errors="backslashreplace").decode()
