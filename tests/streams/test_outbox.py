"""Our record batches, read back by aiokafka. The tests on real Kafka read them with librdkafka too."""

import random

import pytest
from aiokafka.record.memory_records import MemoryRecords
from hypothesis import given
from hypothesis import strategies as st

from qingliu.processors.blobs import Blobs
from qingliu.schemas.settings import Settings
from qingliu.streams.kafka.outbox import Outbox

cells = st.binary(max_size=200)


def read_back(outbox):
    messages = []
    for batch in outbox.batches["topic", 0]:
        data = batch.encode(7, 1, len(messages))
        assert len(data) < 1 << 20 or batch.count == 1
        read = MemoryRecords(data).next_batch()
        assert read.validate_crc()
        assert (read.is_transactional, read.producer_id, read.base_sequence) == (True, 7, len(messages))
        records = list(read)
        assert [each.offset for each in records] == list(range(read.next_offset))
        messages += [(each.key, each.value, each.headers) for each in records]
    return messages


@pytest.mark.parametrize("compression", ["lz4", "zstd", "none"])
@given(st.lists(st.lists(st.tuples(cells, cells, cells), max_size=80), max_size=3))
def test_keys_values_and_headers_come_back(compression, additions):
    outbox, expected = Outbox(Settings(compression=compression)), []
    for messages in additions:
        keys, values, notes = (Blobs.of([message[place] for message in messages]) for place in range(3))
        outbox.add("topic", 0, values, keys, {"注".encode(): notes, b"same": b"for all"})
        expected += [(key, value, [("注", note), ("same", b"for all")]) for key, value, note in messages]
    assert read_back(outbox) == expected


@given(st.lists(st.tuples(st.none() | cells, st.none() | cells), max_size=80))
def test_single_messages_come_back(messages):
    outbox = Outbox(Settings())
    for key, value in messages:
        outbox.put("topic", 0, value, key)
    assert read_back(outbox) == [(key, value, []) for key, value in messages]


@pytest.mark.parametrize(
    "sizes", [[0] * 20_000, [120] * 20_000, [400_000] * 5, [10, 3_000_000, 10, 949_990, 10]]
)
def test_batches_stay_under_the_default_limit_unless_one_message_is_over_it(sizes):
    values = [random.Random(size).randbytes(size) for size in sizes]
    at_once, singly = Outbox(Settings()), Outbox(Settings())
    at_once.add("topic", 0, Blobs.of(values))
    for value in values:
        singly.put("topic", 0, value)
    assert read_back(at_once) == read_back(singly) == [(None, value, []) for value in values]
