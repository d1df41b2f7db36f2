"""Bytewax: `stateful_map` by key, with recovery. It shuffles in memory, and its sink has no transactions.

It hands an operator whole batches, so it validates with the same batch function as Qingliu's worker.
"""

from collections.abc import Iterator
from datetime import timedelta
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import bytewax.operators as op
from bytewax.connectors.kafka import KafkaSink, KafkaSinkMessage, KafkaSource, KafkaSourceMessage
from bytewax.dataflow import Dataflow
from bytewax.recovery import RecoveryConfig, init_db_dir
from bytewax.run import cli_main

from qingliu.processors import pipeline
from qingliu.schemas.records import Chunk

from . import rules

Passed = tuple[bytes, bytes, int, int, int]
"""The clean record, the original, its partition and offset, and its arrival."""


def validate(batch: list[KafkaSourceMessage]) -> Iterator[tuple[str, Passed] | KafkaSinkMessage]:
    for partition, group in groupby(batch, attrgetter("partition")):
        values, arrivals, offsets = zip(*[(m.value, m.timestamp[1], m.offset) for m in group], strict=True)
        chunk = Chunk(values, arrivals, topic=rules.RAW, partition=partition, offsets=offsets)
        passed, refusals = pipeline.validate(rules.FEED, chunk)
        for refusal in refusals:
            yield KafkaSinkMessage(None, refusal.json, rules.REJECTED)
        columns = passed.records, passed.originals, passed.tags["offset"].tolist(), passed.arrivals.tolist()
        for record, raw, offset, arrival in zip(*columns, strict=True):
            yield record[pipeline.ID_IN_JSON].decode(), (record, raw, partition, offset, arrival)


def deduplicate(accepted: int | None, passed: Passed) -> tuple[int, KafkaSinkMessage]:
    record, raw, partition, offset, arrival = passed
    if accepted is not None and abs(arrival - accepted) <= rules.WINDOW:
        return accepted, KafkaSinkMessage(None, rules.duplicate_at(raw, partition, offset), rules.REJECTED)
    return arrival, KafkaSinkMessage(record[pipeline.ID_IN_JSON], record, rules.CLEAN)


source = KafkaSource([rules.BROKER], [rules.RAW], batch_size=10_000, add_config=rules.RDKAFKA_CONSUMER)
sink = KafkaSink([rules.BROKER], None, rules.RDKAFKA_PRODUCER)

flow = Dataflow("calls")
checked = op.flat_map_batch("validate", op.input("raw", flow, source), validate)
split = op.branch("passed", checked, lambda item: type(item) is tuple)
judged = op.key_rm("unkey", op.stateful_map("deduplicate", split.trues, deduplicate))
op.output("out", op.merge("merge", split.falses, judged), sink)

if __name__ == "__main__":
    state = Path(rules.STATE_DIR)
    init_db_dir(state, 1)
    cli_main(flow, epoch_interval=timedelta(seconds=1), recovery_config=RecoveryConfig(state))
