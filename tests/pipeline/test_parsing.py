import json
from functools import reduce
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.json import encode

from qingliu.processors.batches import FEW
from qingliu.processors.blobs import Blobs
from qingliu.processors.columnar.reading import read_cells
from qingliu.processors.parsing import Parser
from qingliu.schemas.errors import Rejected
from qingliu.schemas.records import Source
from tests.pipeline.notes import notes
from tests.support import as_bytes, validated


def note(value, source=None, **table):
    """The same whether the record comes alone or among many."""
    (alone,) = validated(notes(**table), [value], source)
    assert validated(notes(**table), [value] * FEW, source) == [alone] * FEW
    return {name: cell for name, cell in alone.items() if name != "id" and cell}


@pytest.mark.parametrize(
    "value",
    [
        "张三,你好",
        "\ufeff张三,你好\r\n",
        '"张三","你好"',
        "张三,你好,,",
        {"正文": "你好", " AUTHOR ": "张三", "other": {"a": [1]}},
        '\ufeff {\n"author": "\\u5f20\\u4e09", "text": "你好"}',
    ],
)
def test_spellings_of_one_record(value):
    assert note(value) == {"author": "张三", "text": "你好"}


def test_quotes():
    assert note('a,"b, ""c"""')["text"] == 'b, "c"'
    assert note('a,say "b"')["text"] == 'say "b"'


def test_json_numbers_keep_their_digits_and_null_is_empty():
    assert note('{"author": null, "text": 0.10000000000000000001}') == {"text": "0.10000000000000000001"}
    assert note({"author": 10**30, "text": "x"})["author"] == str(10**30)


def test_columns_skip_and_join():
    assert note("x|a|b|c", columns="_,text,author,text", separator="|") == {"author": "b", "text": "a c"}
    assert note("b,a", Source(columns=("正文", "author")), columns="author,text")["text"] == "b"
    assert note("a", columns="author")["reason"] == "missing_field"


def test_keep():
    record = {"text": "t", "Colour": {"a": [1.5]}, "size": None}
    assert "extra" not in note(record)
    assert note(record, keep="colour")["extra"] == {"Colour": {"a": [1.5]}}
    assert note(json.dumps(record, indent=1), keep="*")["extra"] == {"Colour": {"a": [1.5]}, "size": None}
    assert note("t,1,2", columns="text,a,a", keep="*")["extra"] == {"a": "1", "a#3": "2"}


def test_ref():
    assert note({"text": "t", "UUID": 7})["ref"] == "7"
    assert note("t,007", columns="text,id")["ref"] == "007"
    assert note("t,", Source(ref="page.html"), columns="text,id")["ref"] == "page.html"
    assert note({"text": "t", "id": None}, Source(ref="page.html"))["ref"] == "page.html"


def test_encodings():
    assert note("a,你好".encode("gb18030"))["reason"] == "bad_encoding"
    assert note("a|東亅".encode("gb18030"), encoding="gb18030", separator="|")["text"] == "東亅"
    assert note('{"text": "你好"}'.encode("utf-16"), Source(encoding="utf-16"))["text"] == "你好"
    assert note("你好".encode("gb18030"), encoding="gb18030")["raw"] == "你好"


def test_a_known_separator_means_that_no_line_is_json():
    assert note('{"a"},b', Source(separator=","))["author"] == '{"a"}'


def test_the_depth_limit_counts_no_bracket_in_a_string():
    def nested(depth):
        return '{"text": "t", "x": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"

    assert note(nested(64)) == {"text": "t"}
    assert note(nested(65))["reason"] == "too_large"
    assert note({"text": '\\"[' * 100})["text"]


def test_a_sender_of_ever_new_keys():
    results = validated(notes(), [{"text": "t", f'k"{number}': 1, f"k{number}": 1} for number in range(200)])
    assert {result["text"] for result in results} == {"t"}


PIECES = [
    *(piece.encode() for piece in 'a,,,"{} \t\r\n中\ufeff\u3000\xa0\0'),
    b"\xff",
    b'{"text":"a,b"}',
    b'"a"',
]
VALUES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | st.just([[]])
MESSAGES = st.lists(st.sampled_from(PIECES), max_size=6).map(b"".join) | st.dictionaries(
    st.sampled_from(["text", "author", "id", "ref", "other", "正文"]), VALUES
).map(as_bytes)


@settings(max_examples=300)
@given(
    st.sampled_from([{}, {"columns": "text,id,text"}, {"columns": "other,text", "keep": "*"}]),
    st.sampled_from(
        [b"a,b", b"a,b,c", b'"a","b"', b'{"text": "t"}', b'{"id": 1, "other": 2, "text": "t", "author": "a"}']
    ),
    st.lists(MESSAGES, min_size=1, max_size=8),
    st.booleans(),
)
def test_the_shortcuts_agree_with_the_general_rule(table, usual, odd, last):
    parser = Parser(notes(**table), Source(ref="default"))

    def outcome(read, value):
        try:
            return list(read(value))
        except Rejected as error:
            return error.args

    values = [usual] * FEW + odd if last else odd + [usual] * FEW
    general = [outcome(parser.parse, value) for value in values]
    columns, errors = parser.table(values)
    rows = zip(*columns, strict=True)
    assert [errors[at].args if at in errors else list(row) for at, row in enumerate(rows)] == general
    assert [outcome(parser.shortcut, value) for value in values] == general


USUAL = [
    b"a,b",
    b"a,b,c",
    b'"a",b,""',
    b'"a","b"',
    b'{"text":"t"}',
    b'{ "id": 10, "other": "\xe4\xb8\xad", "text": "t", "author": 0 }',
]
DAMAGE = st.tuples(st.integers(0, 60), st.integers(0, 2), st.sampled_from([b"", b"\\", b"0", b":", *PIECES]))


@settings(max_examples=500)
@given(
    st.sampled_from([{}, {"columns": "text,id,other"}, {"columns": "other,text", "keep": "other"}]),
    st.sampled_from([Source(), Source(ref='de"fault'), Source(separator=",")]),
    st.sampled_from(USUAL),
    st.lists(MESSAGES, max_size=3),
    st.lists(st.lists(DAMAGE, min_size=1, max_size=2), max_size=8),
    st.booleans(),
)
def test_cells_agree_with_the_general_rule(table, source, usual, odd, damages, last):
    parser = Parser(notes(**table), source)
    odd += [reduce(lambda old, d: old[: d[0]] + d[2] + old[d[0] + d[1] :], each, usual) for each in damages]
    values = [usual] * FEW + odd if last else odd + [usual] * FEW
    (fields, refs, extras), errors = read_cells(parser, values, Blobs.of(values))
    members = Blobs.join(Blobs.blank(len(values)), b'{"ref":', refs, extras, b"}")
    for at, value in enumerate(values):
        try:
            *cells, ref, extra = parser.parse(value)
        except Rejected as error:
            assert errors[at].args == error.args
        else:
            assert at not in errors
            assert [field[at].decode() for field in fields] == cells
            assert members[at] == encode({"ref": ref} | ({"extra": extra} if extra else {}))


@pytest.mark.parametrize("usual", [USUAL[0], *USUAL[3:]])
def test_the_usual_messages_are_cut_up_and_not_parsed(usual):
    parser, values = Parser(notes(), Source()), [usual] * FEW
    with patch.object(parser, "table", wraps=parser.table) as table:
        read_cells(parser, [*values, b"{"], Blobs.of([*values, b"{"]))
    table.assert_called_once_with([b"{"])
