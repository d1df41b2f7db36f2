"""JSON, workbooks, pages and folders."""

import json
from datetime import date, datetime, time

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qingliu.schemas.errors import InputError
from qingliu.streams.sources.arrays import split_items
from qingliu.streams.sources.files import read_file
from qingliu.streams.sources.inputs import list_files
from tests.files.samples import HEADER, outcomes, records, write
from tests.support import make_feed

OBJECTS = [{"id": number, "phone": f'1380013800{number} "}}],', "tags": [{}]} for number in range(3)]


@pytest.mark.parametrize(
    "content",
    [
        "\n\n".join(map(json.dumps, OBJECTS)),
        ",\n".join(map(json.dumps, OBJECTS)),
        "\n".join(json.dumps(each, indent=2) for each in OBJECTS),
        json.dumps(OBJECTS),
        json.dumps(OBJECTS, indent=2).encode("utf-16"),
        json.dumps(OBJECTS)[:-1] + ",]",
        json.dumps({"RECORDS": OBJECTS}, indent=1),
        json.dumps({"code": 0, "data": {"rows": OBJECTS, "total": 3}, "ok": True}),
    ],
    ids=["lines", "commas", "indented", "array", "utf-16", "last comma", "wrapped", "wrapped twice"],
)
def test_json_in_any_arrangement(tmp_path, content):
    assert [
        json.loads(value) for _, value in records("phones", write(tmp_path / "a.json", content))
    ] == OBJECTS


def test_a_bad_item_is_rejected_alone(tmp_path):
    good = '{"phone": "13800138000"}'
    items = [good, '{"phone": "13800138000"', good, '{"phone": oops}', '{"phone": "open}', good, '{"pho']
    path = write(tmp_path / "a.json", "[\n" + ",\n".join(items))
    assert [line for line, _ in records("phones", path)] == [2, 3, 4, 5, 6, 7, 8]
    assert [each == "malformed" for each in outcomes("phones", path)] == [item != good for item in items]


VALUES = st.recursive(
    st.text('"\\{}[],:\n中') | st.integers() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('a"\\'), inner, max_size=3),
    max_leaves=8,
)


@given(st.lists(VALUES, max_size=5), st.sampled_from([None, 1]), st.integers(1, 20))
def test_items_come_out_whole_wherever_blocks_end(items, indent, size):
    data = json.dumps(items, indent=indent, ensure_ascii=False).encode()
    batches = split_items((data[at : at + size] for at in range(0, len(data), size)), 1, 1 << 20)
    assert [json.loads(value) for batch in batches for value in batch.values] == items


ITEMS = ['{"a":1}', '{"a": {"a": "}"}}', '{\n"a":[{"a":2}]}', '{"b":1}', '{"a":x}', '{"a":1', "7", '"a"', ""]


@given(st.lists(st.sampled_from(ITEMS), max_size=8), st.sampled_from([",", ",\n ", "\n"]))
def test_the_shortcut_agrees_with_cutting_byte_by_byte(items, between):
    def cut(blocks):
        batches = split_items(blocks, 1, 1 << 20)
        return [pair for batch in batches for pair in zip(batch.lines, batch.values, strict=True)]

    data = f"[{between.join(items)}]".encode()
    assert cut([data]) == cut(data[at : at + 1] for at in range(len(data)))


def test_objects_with_other_keys_stop_the_file(tmp_path):
    with pytest.raises(InputError, match=r"no key for caller.*\n.*from \| to"):
        records("calls", write(tmp_path / "a.jsonl", '{"from": "13800138000", "to": "13900139000"}\n'))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_every_sheet_that_fits_is_read_with_its_dates_and_numbers(tmp_path):
    def row(start):
        return [None, "张\n三", "李四", 13812340001, 13912340002.0, start, None, 30, None, None]

    header = [None, *HEADER.split(",")]
    march = [[], [None, "三月"], header, row(datetime(2024, 3, 1, 10, 0, 1)), [], row(datetime(2024, 3, 2))]
    april = [header, row(datetime(2024, 4, 1, 23, 59, 59))]
    path = workbook(tmp_path / "calls.xlsx", notes=[["read me"]], march=march, empty=[], april=april)
    assert [(each["caller"], each["callee"], each["start"]) for each in outcomes("calls", path)] == [
        ("13812340001", "13912340002", start)
        for start in ("2024-03-01 10:00:01", "2024-03-02 00:00:00", "2024-04-01 23:59:59")
    ]
    notes = []
    chunks = read_file(make_feed("calls"), path, notes.append)
    assert [(chunk.source.file, list(chunk.lines)) for chunk in chunks] == [
        (f"{path}#march", [4, 6]),
        (f"{path}#april", [2]),
    ]
    assert any("#notes" in note for note in notes)


def test_date_and_time_cells_join(tmp_path):
    path = workbook(tmp_path / "a.xlsx", log=[[13812340001, 13912340002, date(2024, 3, 1), time(9, 5), 30]])
    with pytest.raises(InputError, match="--columns caller,callee,start,start,duration"):
        records("calls", path)
    (record,) = outcomes("calls", path, columns="caller,callee,start,start,duration")
    assert record["start"] == "2024-03-01 09:05:00"


def test_a_sheet_of_remarks_is_no_list_of_phones(tmp_path):
    sheets = {"notes": [["read me"]], "first": [["电话"], ["1,13800138000"]], "more": [[13900139000]]}
    path = workbook(tmp_path / "a.xlsx", **sheets)
    assert [each["raw"] for each in outcomes("phones", path)] == ["1,13800138000", "13900139000"]


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [
        ("gb2312", "gbk"),
        ("gb2312", "utf-8"),
        ("big5", "big5"),
        ("", "gbk"),
        ("", "utf-16"),
        ("", "utf-8-sig"),
    ],
)
def test_a_page_is_read_in_its_encoding(tmp_path, declared, encoding):
    page = (f'<meta charset="{declared}">' if declared else "") + "\n<p>採購人：中山大學</p>\n"
    (chunk,) = read_file(make_feed("notices"), write(tmp_path / "a1.html", page.encode(encoding)))
    assert (chunk.values, chunk.source.ref) == ([page.encode()], "a1.html")


def test_a_page_in_no_encoding_is_rejected(tmp_path):
    path = write(tmp_path / "a.html", '<meta charset="utf-8">中山大学'.encode() + b"\xff")
    assert outcomes("notices", path) == ["bad_encoding"]


@pytest.mark.parametrize(
    ("name", "content", "count"),
    [
        ("a.txt", "招标公告\n采购人：中山大学\n", 1),
        ("a.txt", '{"html": "甲"}\n{"html": "乙"}\n', 2),
        ("a.csv", 'id,正文\n1,"<p>甲\n</p>"\n2,乙\n', 2),
    ],
)
def test_notices_come_as_pages_json_or_tables(tmp_path, name, content, count):
    assert len(records("notices", write(tmp_path / name, content))) == count


def test_a_folder_gives_its_data_files_in_order(tmp_path):
    wanted = ["a.csv", "b.html", "deeper/c.csv"]
    others = [".hidden", "~$a.xlsx", "d.csv.part", "logo.png", "b_files/frame.html", ".git/config"]
    for name in wanted + others:
        write(tmp_path / name, "")
    assert list_files([tmp_path], print) == [tmp_path / name for name in wanted]
