"""The time from sending a raw record to reading its committed clean one, under a light load."""

import time
from contextlib import closing
from statistics import quantiles

from confluent_kafka import Producer

from qingliu.processors import pipeline
from qingliu.processors.registry import load_feed
from qingliu.schemas.records import Chunk
from qingliu.schemas.settings import Settings

from ..harness import Figure
from .data import Calls
from .trial import PARTITIONS, Trial

RATE = 100
WARM_UP = 2 * RATE


def latency(running: Trial, seconds: int) -> list[Figure]:
    running.load(Calls(seed=2).take(RATE))  # returns once the worker is at work
    messages = Calls(seed=3).take(WARM_UP + RATE * seconds)
    ids = _clean_ids(messages)
    # With one request in flight, records that a busy broker keeps waiting go together, and form no queue.
    producer = Producer({"bootstrap.servers": running.address, "linger.ms": 0, "max.in.flight": 1})
    producer.list_topics(running.raw)
    due: dict[bytes, float] = {}
    delays = []
    with closing(running.reader({(running.clean, number): 0 for number in range(PARTITIONS)})) as consumer:

        def receive(timeout: float) -> None:
            for message in consumer.consume(1000, timeout):
                if message.key() in due:
                    delays.append(time.monotonic() - due.pop(message.key()))

        start = time.monotonic()
        for place, value in enumerate(messages):
            moment = start + place / RATE
            receive(max(0, moment - time.monotonic()))
            time.sleep(max(0, moment - time.monotonic()))
            producer.produce(running.raw, value, partition=place % PARTITIONS)
            if place >= WARM_UP and place in ids:
                due[ids[place]] = moment
        producer.flush()
        while due:
            receive(1 / RATE)
            running.check_worker(moment)
    cuts = quantiles(delays, n=100, method="inclusive")
    return [
        Figure("calls", f"p{rank} from raw to clean at {RATE} records a second", cuts[rank - 1] * 1000, "ms")
        for rank in (50, 99)
    ]


def _clean_ids(messages: list[bytes]) -> dict[int, bytes]:
    """The id of each message that comes out clean, by its place."""
    chunk = Chunk(messages, [0] * len(messages), offsets=range(len(messages)))
    passed, _ = pipeline.validate(load_feed("calls", Settings()), chunk)
    first: dict[bytes, int] = {}
    for place, record in zip(passed.chunk().offsets, passed.records, strict=True):
        first.setdefault(record[pipeline.ID_IN_JSON], place)
    return {place: key for key, place in first.items()}
