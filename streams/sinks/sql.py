"""An SQL table, keyed so that writing a record again replaces its rows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, repeat
from typing import Any

import sqlalchemy as sql
from sqlalchemy.dialects import mysql
from xxhash import xxh3_128_hexdigest

from ...processors.pipeline import ID_IN_JSON
from ...schemas.errors import OutputError
from ..database import failing_as, open_engine
from . import Write
from .table import DECIMAL_DIGITS, Table

_TRANSACTION_BYTES = 24 << 20
_STATEMENT_RECORDS = 900
"""Below the least number of parameters that a database allows in one statement."""
_TEXT = sql.UnicodeText().with_variant(mysql.LONGTEXT(), "mysql", "mariadb")
_TYPES: dict[str, sql.types.TypeEngine[Any]] = {
    "text": _TEXT,
    "json": _TEXT,
    "integer": sql.BigInteger(),
    "decimal": sql.Numeric(*DECIMAL_DIGITS),
    "float": sql.Double(),
    "boolean": sql.Boolean(),
}


@contextmanager
def sql_sink(url: str, name: str, table: Table) -> Iterator[Write]:
    """Creates the table if it is missing. Its key is `id` and `item`, the row's place in its record.

    Ids are random, so a transaction touches pages all over the index. Many records share that cost,
    and go in the order of their ids.
    """
    engine, target = open_engine(url), _describe(name, table)
    waiting: dict[str, bytes] = {}
    size = 0

    def flush() -> None:
        nonlocal size
        ids = sorted(waiting)
        with engine.begin() as connection:
            for start in range(0, len(ids), _STATEMENT_RECORDS):
                some = ids[start : start + _STATEMENT_RECORDS]
                connection.execute(target.delete().where(target.c.id.in_(some)))
                _insert(connection, target, _cells(table, some, [*map(waiting.pop, some)]))
        size = 0

    def write(records: Sequence[bytes]) -> None:
        nonlocal size
        waiting.update(zip(_ids(table, records), records, strict=True))
        size += sum(map(len, records))
        if size > _TRANSACTION_BYTES or (waiting and not records):
            flush()

    try:
        with failing_as(OutputError, engine):
            target.create(engine, checkfirst=True)
            present = {each["name"] for each in sql.inspect(engine).get_columns(target.name, target.schema)}
            if absent := [column.name for column in target.columns if column.name not in present]:
                raise OutputError(
                    f"table {name} has no column {', '.join(absent)}: add it, or give another --table"
                )
            yield write
            flush()
    finally:
        engine.dispose()


def _describe(name: str, table: Table) -> sql.Table:
    schema, _, name = name.rpartition(".")
    return sql.Table(
        name,
        sql.MetaData(schema=schema or None),
        sql.Column("id", sql.String(32), primary_key=True),
        sql.Column("item", sql.Integer, primary_key=True, autoincrement=False),
        *(sql.Column(each.name, _TYPES[each.kind]) for each in table.columns if each.name != "id"),
        mysql_charset="utf8mb4",
        mariadb_charset="utf8mb4",
    )


def _ids(table: Table, records: Sequence[bytes]) -> list[str]:
    """A reject has no `id`, but its `origin` makes it unlike any other."""
    if table.outcome == "rejected":
        return [*map(xxh3_128_hexdigest, records)]
    return [record[ID_IN_JSON].decode() for record in records]


def _cells(table: Table, ids: Sequence[str], records: Sequence[bytes]) -> dict[str, list[Any]]:
    """By the name of their column."""
    columns, counts = table.typed_cells(records)
    cells = {column.name: each for column, each in zip(table.columns, columns, strict=True)}
    cells["id"] = [*chain.from_iterable(map(repeat, ids, counts))]
    cells["item"] = [*chain.from_iterable(map(range, counts))]
    return cells


def _insert(connection: sql.Connection, target: sql.Table, cells: dict[str, list[Any]]) -> None:
    dialect = connection.dialect
    if dialect.name != "sqlite":
        rows = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
        connection.execute(target.insert(), rows)
        return
    # SQLAlchemy would take longer to bind each row than SQLite takes to store it.
    columns = []
    for column in target.columns:
        bind = column.type.dialect_impl(dialect).bind_processor(dialect)
        columns.append(map(bind, cells[column.name]) if bind else cells[column.name])
    connection.exec_driver_sql(str(target.insert().compile(connection)), [*zip(*columns, strict=True)])
