import json
import random
from importlib import import_module
from itertools import islice

import pytest
from jsonschema import Draft202012Validator

from qingliu.processors import pipeline
from qingliu.processors.feed import ModelFeed
from qingliu.processors.json_schema import json_schema
from qingliu.processors.registry import feed_names
from qingliu.schemas.records import Chunk
from tests.support import make_feed, qingliu, validated


def validator(feed, topic):
    schema = json_schema(feed, topic)
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


@pytest.mark.parametrize("name", feed_names())
def test_real_records_fit_their_schemas(name):
    feed = make_feed(name, keep="*")
    samples = import_module(f"qingliu.streams.samples.{name}").records(random.Random(1))
    values = [*islice(samples, 60), None, b"\xff"]
    passed, refusals = pipeline.validate(feed, Chunk(values, [0] * len(values)))
    records = pipeline.enrich(feed, passed.records) if isinstance(feed, ModelFeed) else passed.records
    clean, rejected = validator(feed, "clean"), validator(feed, "rejected")
    assert records
    for record in records:
        clean.validate(json.loads(record))
    for refusal in refusals + pipeline.refuse_duplicates(feed, passed.chunk([0])):
        rejected.validate(json.loads(refusal.json))
        assert not clean.is_valid(json.loads(refusal.json))


def test_the_raw_schema_requires_what_the_feed_does():
    feed = make_feed("orders")
    order = {"order_no": "A1", "hotel_seq": "007", "discount_detail": None}
    for record in (order, {"order_no": "A1"}):
        assert validator(feed, "raw").is_valid(record) == ("id" in validated(feed, [record])[0])


def test_the_command():
    assert json.loads(qingliu("schema", "orders").stdout)["properties"]["marketing"] == {"type": "number"}
    assert (
        "bad_time"
        in json.loads(qingliu("schema", "calls", "rejected").stdout)["properties"]["reason"]["enum"]
    )
    assert "choose from calls" in qingliu("schema", "cats", expect=2).stderr
