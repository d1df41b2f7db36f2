"""`qingliu export`."""

import asyncio
import csv
import json
from decimal import Decimal

import pyarrow as pa
import pytest
import sqlalchemy as sql
from pyarrow.parquet import read_table

from qingliu.processors import pipeline
from qingliu.schemas.errors import BrokerError, OutputError
from qingliu.schemas.records import Chunk
from qingliu.streams.export import export
from qingliu.streams.topology import Topology
from tests.feeding.site import until
from tests.files.samples import json_lines

CELLS = ["13800138000 / 010-65529988 😀'); DROP TABLE x; --", "无"]


def produce(site, name, raws):
    """Put what a worker would on the clean and rejected topics."""
    passed, refusals = pipeline.validate(
        site.feed(name), Chunk([raw.encode() for raw in raws], [0] * len(raws))
    )
    site.put(name, "clean", passed.records)
    site.put(name, "rejected", [refusal.json for refusal in refusals])
    return [json.loads(record) for record in passed.records]


def run(site, name, outcome, destination, run=None, **options):
    return asyncio.run(export(Topology(site.feed(name), run), outcome, str(destination), **options))


def test_text_files(site, tmp_path):
    records = produce(site, "phones", CELLS)
    for _ in range(2):
        assert run(site, "phones", "clean", tmp_path / "a.jsonl") == 1
    assert json_lines(tmp_path / "a.jsonl") == records
    shown = site.run("export", "phones", "clean", "-", "--format", "tsv").stdout
    rows = csv.DictReader(shown.splitlines(), delimiter="\t")
    assert [row["number"] for row in rows] == ["13800138000", "01065529988"]


def test_parquet_has_types_and_exact_sums(site, tmp_path):
    amounts = json.dumps({"detail": [{"amount": each, "category": "定价"} for each in (0.1, 0.2)]})
    produce(site, "orders", [f"A1\t007\t{amounts}"])
    run(site, "orders", "clean", tmp_path / "a.parquet")
    (row,) = read_table(tmp_path / "a.parquet").to_pylist()
    assert (row["hotel_seq"], row["pricing"]) == ("007", Decimal("0.3"))
    run(site, "orders", "rejected", tmp_path / "none.parquet")
    empty = read_table(tmp_path / "none.parquet")
    assert (len(empty), empty.schema.field("origin_line").type) == (0, pa.int64())


def test_a_record_with_an_empty_list_keeps_a_row(site, tmp_path):
    names = [{"name": name, "type": "company", "roles": ["buyer"], "mentions": 1} for name in "甲乙"]
    records = [{"id": "a", "organizations": []}, {"id": "b", "organizations": names}]
    site.put("notices", "clean", [json.dumps(record).encode() for record in records])
    run(site, "notices", "clean", tmp_path / "a.parquet")
    assert [
        (row["id"], row["name"], row["roles"]) for row in read_table(tmp_path / "a.parquet").to_pylist()
    ] == [
        ("a", None, None),
        ("b", "甲", '["buyer"]'),
        ("b", "乙", '["buyer"]'),
    ]


def test_sql_is_repeatable_and_takes_names_and_values_as_data(site, database):
    (url, engine), name = database, '电话`"; DROP TABLE x; -- %s :a'
    produce(site, "phones", CELLS)
    for _ in range(2):
        run(site, "phones", "clean", url, table_name=name)
        run(site, "phones", "rejected", url)
    with engine.connect() as connection:

        def rows(table, *columns):
            return connection.execute(sql.table(table, *map(sql.column, columns)).select()).all()

        assert sorted(rows(name, "item", "number", "raw")) == [
            (0, "13800138000", CELLS[0]),
            (1, "01065529988", CELLS[0]),
        ]
        assert rows("phones_rejected", "reason", "raw") == [("no_phone_number", "无")]
    with pytest.raises(OutputError, match="no column"):
        run(site, "phones", "clean", url, table_name="phones_rejected")


def test_follow_writes_records_as_they_come(site, tmp_path):
    path = tmp_path / "a.csv"
    site.start("export", "phones", "clean", path, "--follow")
    for number in ("13800138000", "13900139000"):
        produce(site, "phones", [number])
        until(lambda number=number: path.exists() and number.encode() in path.read_bytes())
    assert path.read_bytes().count(b"\n") == 3


def test_follow_writes_rows_as_they_come(site, database):
    url, engine = database
    site.start("export", "phones", "clean", url, "--follow")
    produce(site, "phones", ["13800138000"])

    def numbers():
        with engine.connect() as connection:
            made = sql.inspect(connection).has_table("phones_clean")
            return made and connection.scalars(sql.text("SELECT number FROM phones_clean")).all()

    until(lambda: numbers() == ["13800138000"])


def test_a_message_of_another_program_is_named(site, tmp_path):
    site.put("phones", "clean", [b"hello"])
    with pytest.raises(OutputError, match="not a record of this feed"):
        run(site, "phones", "clean", tmp_path / "a.csv")
    assert run(site, "phones", "clean", tmp_path / "a.jsonl") == 1


def test_a_missing_topic_leaves_the_destination_alone(site, tmp_path):
    (path := tmp_path / "a.csv").write_text("earlier")
    with pytest.raises(BrokerError, match="qingliu runs"):
        run(site, "phones", "clean", path, run="nothing")
    assert path.read_text() == "earlier"
