import json
from base64 import b64decode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qingliu.processors import pipeline
from qingliu.processors.batches import FEW, Memo
from qingliu.processors.columnar.feed import ColumnFeed
from qingliu.schemas.errors import ModelError
from qingliu.schemas.records import Chunk, Source
from tests.pipeline.notes import Notes, notes
from tests.support import cases, make_feed, validated


@pytest.mark.parametrize("good", ["a,fine", {"author": "a", "text": "fine"}])
@pytest.mark.parametrize("count", [1, FEW])
@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (None, "malformed"),
        (b"", "malformed"),
        (b"a,\xff", "bad_encoding"),
        (b'{"text": "\xff"}', "bad_encoding"),
        ('{"text": "\\ud800"}', "malformed"),
        ('{"text": "cut', "malformed"),
        ({"author": "a"}, "missing_field"),
        pytest.param("a," + "x" * 600_000, "too_large", id="long"),
        pytest.param('{"text": "a", "x": ' + "[" * 200_000 + "]" * 200_000 + "}", "too_large", id="deep"),
        ("a,swell", "too_large"),
        ("a,reject", "bad_text"),
        ("a,crash", "processing_error"),
        ("a,stop", "processing_error"),
        ("a,unwritable", "processing_error"),
    ],
)
def test_a_bad_record_is_rejected_alone(good, count, value, reason):
    results = validated(notes(), [good] * count + [value, good])
    assert [result.get("reason") for result in results] == [None] * count + [reason, None]


def test_a_bad_machine_rejects_nothing():
    with pytest.raises(ModelError):
        validated(notes(), ["a,fine", "a,machine"])


def test_a_fault_in_a_feeds_faster_way_loses_nothing():
    class Hasty(Notes):
        def validate_table(self, table, arrivals):
            raise IndexError

    assert validated(notes(Hasty), ["a,fine", "a,reject"]) == validated(notes(), ["a,fine", "a,reject"])


def test_a_fault_in_a_feeds_columns_loses_nothing():
    class Hasty(Notes, ColumnFeed):
        def validate_columns(self, fields, refs, sieve):
            raise IndexError

    values = ["a,fine", "a,reject"] * FEW
    assert validated(notes(Hasty), values) == validated(notes(), values)


def test_no_records():
    passed, refusals = pipeline.validate(make_feed("calls"), Chunk([], []))
    assert (passed.digests, list(passed.records), refusals) == (b"", [], [])


def test_what_passes_stays_in_step_with_its_origin():
    values = [b"a,one", b"a,reject", b"a,unwritable", b"a,two"]
    chunk = Chunk(values, [1, 2, 3, 4], Source(file="a.csv"), [5, 6, 7, 8], "raw", 3, [10, 11, 12, 13])
    passed, refusals = pipeline.validate(notes(), chunk)
    assert [passed.arrivals.tolist(), [refusal.place for refusal in refusals]] == [[1, 4], [1, 2]]
    assert b"".join(record[pipeline.ID_IN_JSON] for record in passed.records) == passed.digests.hex().encode()
    (duplicate,) = pipeline.refuse_duplicates(notes(), passed.chunk([1]))
    assert json.loads(duplicate.json) == {
        "feed": "notes",
        "stage": "deduplicate",
        "reason": "duplicate",
        "detail": "a record with the same key was accepted within the window",
        "origin": {"file": "a.csv", "line": 8, "topic": "raw", "partition": 3, "offset": 13},
        "raw": "a,two",
    }


def test_a_reject_keeps_the_original_or_its_start():
    garbage, long, swollen = validated(notes(), [b"a,\xff", "x" * 600_000, "\1" * 500_000])
    assert b64decode(garbage["raw_base64"]) == b"a,\xff"
    assert (long["raw"], long["truncated"]) == ("x" * 1024, True)
    assert (swollen["reason"], swollen["truncated"]) == ("malformed", True)
    (unread,) = validated(notes(), ["a,start"], Source(oversize=10**9))
    assert (unread["reason"], unread["raw"], unread["truncated"]) == ("too_large", "a,start", True)


def test_a_private_feed_gives_nothing_away():
    class Private(Notes):
        private = True

        def redact(self, text):
            return "hidden"

    chunk = Chunk([b"a,crash", b"a,same", b"a,same"], [0] * 3, Source("secret.csv", ref="secret"), [1, 2, 3])
    passed, (refusal,) = pipeline.validate(notes(Private), chunk)
    reject = json.loads(refusal.json)
    assert (reject["detail"], reject["origin"], "raw" in reject) == (
        "KeyError",
        {"file": "hidden", "line": 1},
        False,
    )
    first, second = (json.loads(record)["id"] for record in passed.records)
    assert passed.digests[:16] == passed.digests[16:]
    assert len({first, second, passed.digests[:16].hex()}) == 3


def pending(*texts):
    passed, _ = pipeline.validate(notes(), Chunk([f"a,{text}".encode() for text in texts], [0] * len(texts)))
    return passed.records


def test_enrich_isolates_each_poisonous_record():
    results = pipeline.enrich(notes(), pending("one", "poison", "two", "three", "poison"))
    texts = [None if isinstance(result, Exception) else json.loads(result)["text"] for result in results]
    assert texts == ["ONE", None, "TWO", "THREE", None]


def test_enrich_blames_no_record_for_a_broken_model():
    feed = notes()
    feed.broken = True
    with pytest.raises(ModelError, match="harmless"):
        pipeline.enrich(feed, pending("one"))


@pytest.mark.parametrize("name", ["calls", "orders"])
@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.integers(0, 99), st.integers(0, 3), st.binary(max_size=3)), min_size=1), st.binary()
)
def test_any_bytes_give_a_clean_record_or_a_reject_with_a_reason_of_its_own(name, damages, garbage):
    good = cases(name)[0]["input"].encode()
    values = [garbage, *(good[:at] + new + good[at + cut :] for at, cut, new in damages), *[good] * FEW]
    results = validated(make_feed(name), values)
    assert len(results) == len(values)
    assert "processing_error" not in {result.get("reason") for result in results}


def test_a_memo_stays_small_whatever_it_is_asked():
    memo = Memo(len)
    assert memo.each(["x" * 1000, *map(str, range(100_000))])[:2] == [1000, 1]
    assert len(memo) <= 1 << 16
    assert "x" * 1000 not in memo
