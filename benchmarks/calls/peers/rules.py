"""What the Python peers share: their settings, and Qingliu's own rules a record at a time."""

import gc
import struct
import sys

from xxhash import xxh3_128_hexdigest

from qingliu.processors import pipeline, rejects
from qingliu.processors.parsing import parser_for
from qingliu.processors.registry import load_feed
from qingliu.schemas.errors import Rejected
from qingliu.schemas.records import Origin, Reject, Source
from qingliu.schemas.settings import Settings

BROKER, PREFIX, STATE_DIR = sys.argv[1:]
RAW, CLEAN, REJECTED = (f"{PREFIX}.calls.{name}" for name in ("raw", "clean", "rejected"))
PARTITIONS = Settings().partitions
RDKAFKA_CONSUMER = {"fetch.queue.backoff.ms": 10}
RDKAFKA_PRODUCER = {"compression.type": "lz4", "linger.ms": 100, "batch.size": 1 << 20}

gc.set_threshold(200_000, 5, 5)  # as Qingliu's worker does

FEED = load_feed("calls", Settings())
WINDOW = int(FEED.settings.window)

_parse, _validate, _encode = parser_for(FEED, Source()).shortcut, FEED.validate, rejects.encode
_HEAD = struct.Struct("<IqI")
"""A staged record is its raw partition, offset and clean length, the clean JSON, and then the original."""


def validate(raw: bytes, partition: int, offset: int, arrival: int) -> tuple[str | None, bytes]:
    """The record's id and its staged form, or else None and its reject."""
    try:
        key, record = _validate(_parse(raw), arrival)
    except Rejected as error:
        return None, _reject(pipeline.VALIDATE, *error.args, raw, partition, offset)
    record.id = digest = xxh3_128_hexdigest(key)
    json = _encode(record)
    return digest, _HEAD.pack(partition, offset, len(json)) + json + raw


def clean(staged: bytes) -> bytes:
    return staged[_HEAD.size : _HEAD.size + _HEAD.unpack_from(staged)[2]]


def duplicate(staged: bytes) -> bytes:
    partition, offset, size = _HEAD.unpack_from(staged)
    return duplicate_at(staged[_HEAD.size + size :], partition, offset)


def duplicate_at(raw: bytes, partition: int, offset: int) -> bytes:
    detail = "a record with the same key was accepted within the window"
    return _reject(pipeline.DEDUPLICATE, "duplicate", detail, raw, partition, offset)


def _reject(stage: str, reason: str, detail: str, raw: bytes, partition: int, offset: int) -> bytes:
    origin = Origin(topic=RAW, partition=partition, offset=offset)
    return _encode(Reject("calls", stage, reason, detail, origin, raw.decode()))
