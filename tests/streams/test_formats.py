"""Topics as each format version left them. Never rewrite a fixture: users hold data like it.

The positions of `feed` have theirs in tests/feeding.
"""

import base64
import json
from pathlib import Path

import pytest

from tests.rig import Rig, call

WRITTEN = 1_700_000_000_000


@pytest.fixture(params=["format-1", "format-2"])
def version(request):
    return request.param


@pytest.fixture
def stored(request, version, qingliu_broker, tmp_path):
    topics = json.loads(Path(__file__).with_name(f"{version}.json").read_bytes())
    settings = {"prefix": version, "partitions": 1, "calls__window": "36500d"}
    with Rig(qingliu_broker.address, tmp_path, request.param, **settings) as rig:
        producer = rig.producer()
        for run in ([], ["--run", "old"]):
            for topic in json.loads(rig.run("topics", rig.feed, "--json", *run).stdout):
                config = {**topic["config"], "message.timestamp.type": "CreateTime"}
                config["retention.ms"] = "-1"
                rig.create(topic["name"].removeprefix(rig.topic("")), config, partitions=1)
                for message in topics.get(topic["name"], []):
                    value = message.get("text") or base64.b64decode(message["base64"])
                    producer.produce(topic["name"], value, message.get("key"), timestamp=WRITTEN)
        producer.flush()
        yield rig


@pytest.mark.parametrize("stored", ["calls"], indirect=True)
def test_a_worker_goes_on_from_the_ledger_envelopes_keys_redrives_and_plans(stored):
    stored.send([call(1), call(4)])
    stored.worker()
    stored.run("redrive", "calls", "--set", "calls.blocked=,")  # its one reject has been taken
    status = stored.status("--verify")
    assert (status["received"], status["redriven"]) == (5, 1)
    assert status["rejected"] == {"blocked_number": 1, "duplicate": 1}
    assert [record["ref"] for record in stored.read("clean")] == ["1", "2", "3", "4"]

    stored.run("replay", "calls", "--run", "old")
    assert [record["ref"] for record in stored.read("run.old.clean")] == ["1", "2"]


@pytest.mark.parametrize("stored", ["notices"], indirect=True)
def test_the_model_takes_up_a_pending_notice(stored):
    stored.worker()
    assert stored.status("--verify")["clean"] == 1
    (notice,) = stored.read("clean")
    assert (notice["ref"], notice["organizations"][0]["name"]) == ("n1", "杭州云杉科技有限公司")


def test_a_later_format_stops_the_worker_and_is_left_alone(rig):
    rig.stop(rig.worker())
    producer = rig.producer()
    producer.produce(rig.topic("ledger"), b"9{}", b"validate/somewhere/0")
    producer.flush()
    assert "unknown format" in rig.run("worker", "--feeds", "calls", expect=1).stderr
