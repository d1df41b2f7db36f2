import json
import random
from itertools import islice
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qingliu.processors import pipeline
from qingliu.processors.batches import FEW
from qingliu.processors.parsing import parser_for
from qingliu.schemas.calls import KEY_FIELDS
from qingliu.schemas.errors import UsageError
from qingliu.schemas.records import Chunk, Source
from qingliu.streams.samples.calls import records
from tests.support import as_bytes, cases, make_feed, validated

CALL = {
    "caller": "13812340001",
    "callee": "13912340002",
    "start": "2024-03-01 10:00:00",
    "end": "2024-03-01 10:00:30",
    "duration": 30,
}


def outcome(changes, **table):
    """The same whether the call comes alone or among many."""
    feed = make_feed("calls", **table)
    (alone,) = validated(feed, [CALL | changes])
    assert validated(feed, [CALL] * FEW + [CALL | changes])[-1] == alone
    return alone


def test_the_cases():
    seen = set()
    results = validated(make_feed("calls"), [case["input"] for case in cases("calls")])
    for case, result in zip(cases("calls"), results, strict=True):
        if result.get("id") in seen:
            result = {"reason": "duplicate"}
        seen.add(result.get("id", ""))
        assert {name: result.get(name) for name in case["want"]} == case["want"]


@pytest.mark.parametrize(
    ("changes", "want"),
    [
        ({"caller": "１３８ １２３４ ０００１"}, {"caller": "13812340001"}),
        ({"caller": 13812340001.0}, {"caller": "13812340001"}),
        ({"caller": "1795113812340001", "callee": "013912340002"}, CALL),
        ({"callee": "(0571)8765-4321"}, {"callee": "057187654321", "callee_location": "浙江"}),
        ({"callee": "10086"}, {"callee": "10086", "callee_location": None, "callee_operator": None}),
        ({"callee": "+852 2123 4567"}, {"callee": "+85221234567"}),
        ({"caller_location": " 北京市 ", "callee_location": "\\N"}, {"caller_location": "北京市"}),
        ({"callee_location": "NULL"}, {"callee_location": "江苏"}),
        ({"end": "\\N"}, CALL),
        ({"end": None, "duration": "00:00:30"}, CALL),
        ({"duration": "NULL"}, CALL),
        ({"duration": 30.0}, CALL),
        ({"duration": "29.5"}, CALL),
        ({"duration": 0.2}, {"duration": 1}),
        ({"duration": 90}, {"duration": 90}),
        ({"start": 1709258400, "end": 1709258430000}, CALL),
    ],
)
def test_normalising(changes, want):
    result = outcome(changes)
    assert {name: result.get(name) for name in want} == want


@pytest.mark.parametrize(
    ("changes", "reason", "detail"),
    [
        ({"caller": " "}, "missing_field", "caller"),
        ({"start": None}, "missing_field", "start"),
        ({"end": "", "duration": ""}, "missing_field", "end and duration"),
        ({"callee": "87654321"}, "bad_number", "callee"),
        ({"caller": "1.38E+10"}, "bad_number", "spreadsheet"),
        ({"caller": "1" * 400_000}, "bad_number", "caller"),
        ({"caller": "13666666000", "callee": "x"}, "bad_number", "callee"),
        ({"callee": "139-1266-6666", "start": "x"}, "blocked_number", "callee"),
        ({"callee": "+8613812340001", "start": "x"}, "same_number", "callee"),
        ({"end": "2024-03-01 09:59:59", "duration": "x"}, "bad_time", "before start"),
        ({"start": "01/03/2024 10:00:00"}, "bad_time", "time_format"),
        ({"duration": 91}, "bad_duration", "over a minute"),
        ({"duration": -1}, "bad_duration", "not above 0"),
        ({"duration": True}, "bad_duration", "not a number"),
        ({"duration": 10**400}, "bad_duration", "not a number"),
        ({"end": CALL["start"], "duration": ""}, "bad_duration", "not above 0"),
        ({"end": "", "duration": "1e99"}, "bad_duration", "9999"),
    ],
)
def test_rejects_in_the_order_of_the_rules(changes, reason, detail):
    reject = outcome(changes)
    assert reject["reason"] == reason
    assert detail in reject["detail"]


def test_number_settings():
    assert outcome({"callee": "057187654321"}, numbers="mobile")["reason"] == "bad_number"
    assert outcome({"callee": "87654321"}, default_area_code="0571")["callee"] == "057187654321"
    assert outcome({"callee": "913912340002"}, strip_prefixes=["9"])["callee"] == "13912340002"
    assert outcome({"callee": "1795113912340002"}, strip_prefixes=[])["reason"] == "bad_number"
    assert outcome({"callee": "13666666666"}, blocked=[])["callee"] == "13666666666"
    assert outcome({}, blocked="555,0002")["reason"] == "blocked_number"
    assert "reason" not in outcome({}, blocked=["0001139"])


def test_a_long_list_of_blocked_numbers():
    blocked = [str(number) for number in range(13912300000, 13912400000, 7)]
    assert "reason" not in outcome({}, blocked=blocked)
    assert outcome({"callee": blocked[99]}, blocked=blocked)["reason"] == "blocked_number"
    assert outcome({}, blocked=[*blocked, "139123"])["reason"] == "blocked_number"


def test_a_call_while_the_clocks_change():
    back = {"start": "2024-11-03 01:59:00", "end": "2024-11-03 01:01:00", "duration": ""}
    forward = {"start": "2024-03-10 01:59:00", "end": "", "duration": 120}
    assert outcome(back, timezone="America/New_York")["duration"] == 120
    assert outcome(forward, timezone="America/New_York")["end"] == "2024-03-10 03:01:00"


def test_the_key_is_a_stored_format():
    def key(**table):
        feed = make_feed("calls", **table)
        return feed.validate(parser_for(feed, Source()).parse(as_bytes(CALL | {"id": 'a",'})), 0)[0]

    assert key() == b'["13812340001","13912340002",1709258400]'
    assert key(key="ref,duration,caller") == b'["13812340001",30,"a\\","]'
    assert key(key="ref") == b'["a\\","]'
    assert outcome({})["id"] == "619e555dca84b6bb4481b12f2a86ce5e"


def test_calls_without_the_ref_that_the_key_needs_are_not_duplicates_of_each_other():
    assert outcome({}, key="ref")["reason"] == "missing_field"


@pytest.mark.parametrize(
    "table",
    [
        {"key": "caller,colour"},
        {"key": []},
        {"blocked": ["6.*"]},
        {"strip_prefixes": ["+"]},
        {"default_area_code": "abc"},
        {"numbers": "some"},
        {"timezone": "Mars/Olympus"},
        {"timezone": "Asia"},
        {"time_format": "%m/%d %H:%M"},
        {"time_format": "yyyy-MM-dd HH:mm:ss"},
    ],
)
def test_a_wrong_setting_is_named(table):
    with pytest.raises(UsageError, match=next(iter(table))):
        make_feed("calls", **table)


def test_about_a_fifth_of_the_samples_are_rejected_for_every_reason():
    feed = make_feed("calls")
    results = validated(feed, list(islice(records(random.Random(1)), 3000)))
    assert 0.15 < 1 - len({result["id"] for result in results if "id" in result}) / 3000 < 0.25
    assert {result.get("reason") for result in results} == {None, "malformed", *feed.reasons}


def near(*texts):
    """One of the texts, perhaps with a character changed, added or taken out."""

    def damage(text, at, cut, char):
        return text[:at] + char + text[at + cut :]

    usual = st.sampled_from(texts)
    chars = st.sampled_from(["", *"0123569 :-\n\0５é"])
    return usual | usual | st.builds(damage, usual, st.integers(0, 19), st.integers(0, 1), chars)


NUMBERS = near("13812340001", "19912340002", "13666666666", "057187654321", "+8613812340001", "10086", "")
TIMES = near("2024-03-01 10:00:00", "2024-03-01 10:00:30", "2024-11-03 01:30:00", "20240301100100", "")
PLACES = st.sampled_from(["", " 北京", "济南", 'a"b', "\\N", None])
DURATIONS = st.sampled_from([30, 30, 30.0, 0, -1, 60, 61, 90, 91, 1e300, 10**30, "30", "", "x"])
REFS = st.sampled_from(["", "r1", 7, "中\t"])
ROWS = st.tuples(PLACES, PLACES, NUMBERS, NUMBERS, TIMES, TIMES, DURATIONS, PLACES, PLACES, REFS)
NAMES = (*make_feed("calls").layout.fields, "id")
TABLES = [
    {},
    {"timezone": "America/New_York", "key": "end,callee_location"},
    {"numbers": "mobile", "blocked": "1", "key": "callee"},
    {"blocked": "", "key": ",".join(KEY_FIELDS)},
    {"keep": "*", "default_area_code": "0571", "blocked": "0001,113"},
]
WRITERS = [
    lambda row: as_bytes(dict(zip(NAMES, row, strict=True))),
    lambda row: json.dumps(dict(zip((*NAMES[:-1], "other"), row, strict=True))).encode(),
    lambda row: ",".join(map(str, row)).encode(),
]


@settings(max_examples=300)
@given(
    st.sampled_from([make_feed("calls", **table) for table in TABLES]),
    st.sampled_from(WRITERS),
    st.lists(ROWS, min_size=1, max_size=16),
)
def test_columns_agree_with_the_general_rule(feed, write, rows):
    usual = ("", "", *CALL.values(), "", "", "r0")
    values = [write(row) for row in [*rows, *[usual] * FEW, *rows]]
    chunk = Chunk(values, [0] * len(values), Source(columns=NAMES))

    def results(**changes):
        with patch.multiple(pipeline, **changes):
            passed, refusals = pipeline.validate(feed, chunk)
        return list(passed.records), passed.digests, refusals

    assert results(by_rows=None) == results(FEW=len(values) + 1)
