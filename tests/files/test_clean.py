"""`qingliu clean`, and the text formats that it shares with `export`."""

import csv
import gc
import io
import os
import subprocess
import sys
from importlib import import_module
from itertools import islice
from random import Random

import pytest

from qingliu.schemas.records import Chunk
from qingliu.streams import clean as cleaning
from qingliu.streams.sinks.table import Table
from qingliu.streams.sinks.text import TextFormat
from tests.files.samples import HEADER, call, calls, json_lines, write
from tests.support import cases, make_feed, qingliu

PLUGIN = """
from qingliu.processors.feed import Layout, ModelFeed
from qingliu.schemas.errors import ModelError
from qingliu.schemas.records import Record
import msgspec, multiprocessing, os

class Shout(Record):
    text: str
    process: str

class FEED(ModelFeed):
    name, record_type = "shouts", Shout
    layout = Layout(("who", "text"), "##", {"who": "missing_field", "text": "missing_field"}, multiline=True)

    def validate(self, row, arrival):
        return row[1].encode(), Shout("", row[2], row[3], row[1], "")

    def load(self):
        if "NO_MODEL" in os.environ:
            raise ModelError("the model is missing")

    def probe(self):
        pass

    def enrich(self, pending):
        records = [Shout(extra=msgspec.UNSET, **msgspec.json.decode(each)) for each in pending]
        for record in records:
            assert record.text != "poison"
            record.text, record.process = record.text.upper(), multiprocessing.current_process().name
        return records
"""


def table(path, delimiter=","):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    return [
        *csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline=""), delimiter=delimiter)
    ]


@pytest.mark.parametrize("name", ["calls", "letters", "orders"])
def test_the_cases_pass_in_order(tmp_path, name):
    wanted = [case["want"] for case in cases(name)]
    qingliu("clean", name, "-", "--out", tmp_path, stdin="\n".join(case["input"] for case in cases(name)))
    for file, rejected in (("clean.jsonl", False), ("rejected.jsonl", True)):
        wants = [want for want in wanted if ("reason" in want) == rejected]
        for record, want in zip(json_lines(tmp_path / file), wants, strict=True):
            assert {field: record[field] for field in want} == want


def test_all_files_are_one_window_and_the_counts_are_shown(tmp_path):
    first = write(tmp_path / "in/1.csv", f"{HEADER},备注\n{call(1)},x\n")
    second = write(tmp_path / "in/2.csv", f"{call(1)}\nnonsense\n{call(2)}\n")
    said = qingliu("clean", "calls", first.parent, "--out", tmp_path / "out").stderr
    rejects = json_lines(tmp_path / "out/rejected.jsonl")
    assert [(each["reason"], each["origin"]["file"], each["origin"]["line"]) for each in rejects] == [
        ("duplicate", str(second), 1),
        ("malformed", str(second), 2),
    ]
    assert all(word in said for word in ("备注", "duplicate", "malformed", "50.0%"))


def test_a_pool_gives_what_one_process_does(tmp_path, monkeypatch):
    monkeypatch.setattr(cleaning, "SMALL_INPUT", 2)
    path = write(tmp_path / "calls.csv", calls(0, 30_000) + "nonsense\n" + calls(25_000, 35_000))
    counts = [cleaning.clean(make_feed("calls"), [path], tmp_path / str(n), "csv", n) for n in (1, 2)]
    assert counts == [{"clean": 35_000, "malformed": 1, "duplicate": 5_000}] * 2
    for name in ("clean.csv", "rejected.csv"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()


def test_a_sixth_feed_with_a_model_runs_in_other_processes(tmp_path):
    write(tmp_path / "shouts.py", PLUGIN)
    write(tmp_path / "qingliu.toml", '[plugins]\nshouts = "shouts"\n')
    texts = [f"{number}\n{'a' * 5000}" for number in range(1000)]
    write(tmp_path / "in.txt", "".join(f"me##{text}\n" for text in [*texts, "poison", texts[0]]))
    command = ["clean", "shouts", "in.txt", "--out", "out", "--processes", 2]
    qingliu(*command, cwd=tmp_path)
    records = json_lines(tmp_path / "out/clean.jsonl")
    assert [record["text"] for record in records] == [text.upper() for text in texts]
    assert {record["process"] for record in records} <= {"SpawnProcess-1", "SpawnProcess-2"}
    assert [(each["stage"], each["reason"]) for each in json_lines(tmp_path / "out/rejected.jsonl")] == [
        ("ner", "processing_error"),
        ("deduplicate", "duplicate"),
    ]
    said = qingliu(*command, cwd=tmp_path, env={**os.environ, "NO_MODEL": "1"}, expect=1).stderr
    assert said == "qingliu: the model is missing\n"
    assert json_lines(tmp_path / "out/clean.jsonl") == records
    assert len([*(tmp_path / "out").iterdir()]) == 2


def test_it_never_overwrites_its_input(tmp_path):
    path = write(tmp_path / "clean.csv", calls(1, 3))
    (tmp_path / "link.csv").symlink_to(path)
    for source in (path, tmp_path, tmp_path / "link.csv"):
        said = qingliu("clean", "calls", source, "--out", tmp_path, "--format", "csv", expect=2).stderr
        assert "--out" in said
    assert path.read_text() == calls(1, 3)


def test_it_imports_no_kafka_client_and_no_pandas(tmp_path):
    path = write(tmp_path / "calls.csv", calls(1, 300))
    (tmp_path / "pandas.py").touch()  # where it is installed, much of pyarrow imports it
    command = [sys.executable, "-Ximporttime", "-m", "qingliu.cli", "clean", "calls", path, "--out", tmp_path]
    imports = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path).stderr
    assert "numpy" in imports
    assert not [
        name for name in ("faust", "aiokafka", "sqlalchemy", "parquet", "pandas", "bs4") if name in imports
    ]


@pytest.mark.parametrize(("format", "separator"), [("csv", ","), ("tsv", "\t")])
def test_a_table_has_a_row_for_each_number_and_runs_no_formula(tmp_path, format, separator):
    rows = ["电话,姓名,=x,type", '"+8613800138000\n010-65529988",=1+1, @a,甲', "-1,李四,,"]
    path = write(tmp_path / "phones.csv", "\n".join(rows))
    cleaning.clean(make_feed("phones", keep="*"), [path], tmp_path / "out", format)
    first, second = table(tmp_path / f"out/clean.{format}", separator)
    assert (first["number"], second["number"], second["city"]) == ("13800138000", "01065529988", "北京")
    assert (first["raw"], first["姓名"], first["'=x"]) == ("'+8613800138000\n010-65529988", "'=1+1", "' @a")
    assert (first["type"], first["extra_type"], first["cleaned"]) == ("cell_phone", "甲", "true")
    (reject,) = table(tmp_path / f"out/rejected.{format}", separator)
    assert (reject["raw"], reject["origin_line"], reject["truncated"]) == ("'-1,李四,,", "4", "false")


@pytest.mark.parametrize("name", ["calls", "letters", "orders", "phones"])
def test_a_batch_is_freed_without_the_collector(name, request):
    """Commands let it run so seldom that a cycle would hold gigabytes."""
    feed = make_feed(name)
    worker = cleaning.Worker(feed, *(TextFormat("csv", Table(feed, each)) for each in ("clean", "rejected")))
    values = [*islice(import_module(f"qingliu.streams.samples.{name}").records(Random(1)), 500)]
    gc.disable()
    request.addfinalizer(gc.enable)
    for _ in range(2):  # the first loads the dictionaries
        gc.collect()
        assert worker.validate([Chunk(values, [0] * len(values))]).records
    assert gc.collect() == 0
