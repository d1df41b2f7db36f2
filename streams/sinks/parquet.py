"""Parquet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO

import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from . import Write
from .table import DECIMAL_DIGITS, Table

_GROUP_BYTES = 32 << 20
_TYPES = {
    "text": pa.string(),
    "json": pa.string(),
    "integer": pa.int64(),
    "decimal": pa.decimal128(*DECIMAL_DIGITS),
    "float": pa.float64(),
    "boolean": pa.bool_(),
}


@contextmanager
def parquet_sink(file: BinaryIO, table: Table) -> Iterator[Write]:
    schema = pa.schema((column.name, _TYPES[column.kind]) for column in table.columns)
    group: list[pa.RecordBatch] = []
    size = 0

    def flush() -> None:
        nonlocal size
        writer.write_table(pa.Table.from_batches(group, schema))
        group.clear()
        size = 0

    def write(records: Sequence[bytes]) -> None:
        nonlocal size
        group.append(pa.record_batch(table.typed_cells(records)[0], schema=schema))
        size += group[-1].nbytes
        if size > _GROUP_BYTES:
            flush()

    with ParquetWriter(file, schema, compression="zstd") as writer:
        yield write
        flush()
