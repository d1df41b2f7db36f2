import asyncio
import base64
import json
import signal

import psutil
import pytest
from confluent_kafka import ConsumerGroupTopicPartitions

from qingliu.processors.blobs import Blobs
from qingliu.schemas.settings import Settings
from qingliu.streams.kafka import Cluster, Outbox, Writer
from tests.rig import Rig, call, eventually
from tests.support import as_bytes, cases


@pytest.mark.parametrize("feed", ["calls", "letters", "orders"])
def test_the_cases_pass_through_kafka(qingliu_broker, tmp_path, feed):
    with Rig(qingliu_broker.address, tmp_path, feed) as rig:
        rig.worker()
        rig.send([case["input"] for case in cases(feed)], partition=0)
        rig.status("--verify")
        clean, rejected = rig.read("clean"), {each["origin"]["offset"]: each for each in rig.read("rejected")}
        assert len(clean) + len(rejected) == len(cases(feed))
        for offset, case in enumerate(cases(feed)):
            outcomes = [rejected[offset]] if "reason" in case["want"] else clean
            assert any(case["want"].items() <= outcome.items() for outcome in outcomes), case


def test_a_bad_message_rejects_itself_alone(rig):
    rig.worker()
    bad = [b"\xff\xfe\x00garbage", None, b"x" * 600_000, b'{"a":' + b"[" * 100_000, b""]
    rig.send([call(1), *bad, call(2)], partition=0)
    rig.send([call(3)], partition=0, headers=[("qingliu.source", b"\xff"), ("qingliu.line", None)])
    assert rig.status("--verify")["clean"] == 3
    rejects = rig.read("rejected")
    assert [each["reason"] for each in rejects] == [
        "bad_encoding",
        "malformed",
        "too_large",
        "too_large",
        "malformed",
    ]
    assert [each["origin"]["offset"] for each in rejects] == [1, 2, 3, 4, 5]
    assert base64.b64decode(rejects[0]["raw_base64"]) == bad[0]
    assert rejects[2]["truncated"]


def test_a_header_name_that_is_not_utf8_does_no_harm(rig):
    async def send():
        async with Cluster(settings) as cluster, Writer(cluster, rig.prefix) as writer:
            outbox, values = Outbox(settings), Blobs.of([as_bytes(call(1)), as_bytes(call(2))])
            outbox.add(rig.topic("raw"), 0, values[:1], headers={"来源".encode("gbk"): b""})
            outbox.put(rig.topic("raw"), 0, None)
            outbox.add(rig.topic("raw"), 0, values[1:])
            await writer.commit(outbox)

    settings = Settings(broker=rig.settings["broker"])
    rig.worker()
    asyncio.run(send())
    assert rig.status("--verify")["clean"] == 2
    assert [(each["reason"], each["origin"]["offset"]) for each in rig.read("rejected")] == [("malformed", 1)]


def test_records_at_the_size_limit_get_through_and_can_be_duplicates(rig):
    rig.configure(calls__keep=["note"], compression="none")
    rig.worker()
    big = [call(number, note="\x01é" * 60_000) for number in range(6)]
    rig.send([*big, *big, b"\x01" * 500_000])
    assert rig.status("--verify")["rejected"] == {"duplicate": 6, "malformed": 1}
    assert {record["extra"]["note"] for record in rig.read("clean")} == {big[0]["note"]}


def test_nothing_hidden_in_a_letter_reaches_an_output_or_the_log(qingliu_broker, tmp_path):
    secrets = "电话13912345678，身份证110105199003071239"
    letters = [
        f"{title}||{date}||请联系我，{secrets}" for title, date in (("甲", "2024-01-15"), ("", "2024-01-15"))
    ]
    letters += [letters[0], f"乙||13912345678||请联系我，{secrets}", secrets, secrets.encode("gbk")]
    with Rig(qingliu_broker.address, tmp_path, "letters", log_level="debug") as rig:
        rig.worker()
        rig.send(letters)
        assert rig.status()["received"] == 6
        seen = [message.value().decode() for name in ("clean", "rejected") for message in rig.messages(name)]
        assert len(seen) == 6
        assert not [text for text in [*seen, rig.log()] if "12345678" in text or "19900307" in text]


def test_an_exception_on_one_record_rejects_that_record(fragile):
    fragile.worker()
    fragile.send(["a", "crash", "b", "poison", "c", "a"], partition=0)
    assert fragile.status("--verify")["rejected"] == {"processing_error": 2, "duplicate": 1}
    assert sorted(record["word"] for record in fragile.read("clean")) == ["A", "B", "C"]
    stages = {reject["raw"]: reject["stage"] for reject in fragile.read("rejected")}
    assert stages == {"crash": "validate", "a": "deduplicate", "poison": "ner"}


def test_a_lost_model_stops_the_worker_and_rejects_nothing(fragile):
    gpu = fragile.folder / "gpu"
    fragile.configure(fragile__gpu=str(gpu))
    assert "the GPU is gone" in fragile.run("worker", "--feeds", "fragile", expect=1).stderr
    gpu.touch()
    fragile.worker("--stages", "validate,deduplicate")
    model = fragile.worker("--stages", "ner")
    gpu.unlink()
    fragile.send(["a", "b"])
    assert model.wait(60) == 1
    assert "fails on a harmless text" in fragile.log()
    gpu.touch()
    fragile.worker("--stages", "ner")
    status = fragile.status("--verify")
    assert (status["clean"], status["rejected"]) == (2, {})


def test_a_slow_batch_holds_up_neither_heartbeats_nor_other_feeds_and_sigterm_lets_it_finish(fragile):
    worker = fragile.worker("--feeds", "fragile,calls")
    fragile.send(["slow"])  # longer than the session
    eventually(lambda: any(checkpoint.get("forwarded") for checkpoint in fragile.checkpoints("deduplicate")))
    fragile.feed = "calls"
    fragile.send([call(1)])
    eventually(lambda: fragile.read("clean"))
    fragile.feed = "fragile"
    assert not fragile.read("clean")
    fragile.stop(worker)
    assert [record["word"] for record in fragile.read("clean")] == ["SLOW"]
    assert "joining the group again" not in fragile.log()
    group = f"{fragile.prefix}.fragile.ner"
    assert fragile.admin.describe_consumer_groups([group])[group].result().members == []


def test_group_offsets_follow_the_ledger_for_outside_tools(rig):
    rig.worker()
    rig.send(map(call, range(50)), partition=1)
    rig.status()
    request = [ConsumerGroupTopicPartitions(f"{rig.prefix}.calls.validate")]
    (answer,) = rig.admin.list_consumer_group_offsets(request, require_stable=True).values()
    assert {each.partition: each.offset for each in answer.result().topic_partitions}[1] == 50


@pytest.mark.parametrize("victim", ["parent", "child"])
def test_the_processes_of_a_worker_live_and_die_together(rig, victim):
    worker = rig.worker("--processes", 2)
    group = f"{rig.prefix}.calls.validate"
    eventually(lambda: len(rig.admin.describe_consumer_groups([group])[group].result().members) == 2)
    rig.send(map(call, range(1000)))
    assert rig.status()["clean"] == 1000
    (child,) = [each for each in psutil.Process(worker.pid).children() if "spawn_main" in str(each.cmdline())]
    (worker.kill if victim == "parent" else child.terminate)()
    assert worker.wait(60) == (-signal.SIGKILL if victim == "parent" else 1)
    eventually(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)


def test_topics_that_would_lose_records_are_refused(rig):
    rig.create("staged", {"retention.ms": "86400000"})
    assert "needs retention.ms=-1" in rig.run("worker", "--feeds", "calls", expect=1).stderr
    rig.configure(prefix=f"{rig.prefix}-2", calls__clean_topic=f"{rig.prefix}-theirs")
    rig.create("clean")
    assert "max_record needs" in rig.run("worker", "--feeds", "calls", expect=1).stderr
    rig.configure(calls__clean_topic=f"{rig.prefix}-new", calls__rejected_topic=f"{rig.prefix}-compacted")
    rig.create("rejected", {"cleanup.policy": "compact"})
    assert "needs cleanup.policy=delete" in rig.run("worker", "--feeds", "calls", expect=1).stderr


def test_our_own_topics_grow_with_max_record(rig):
    rig.stop(rig.worker())
    rig.configure(calls__max_record="4MiB", calls__keep=["note"], compression="none")
    rig.worker()
    rig.send([call(1, note="x" * 3_000_000)])
    assert rig.status()["clean"] == 1


def test_the_topics_that_are_printed_are_those_that_a_worker_makes(rig):
    rig.configure(replication=1)
    printed = json.loads(rig.run("topics", "calls", "--json").stdout)
    for topic in printed:
        rig.create(topic["name"].rpartition(".")[2], topic["config"], topic["partitions"])
    rig.worker()
    rig.send([call(1)])
    assert rig.status()["clean"] == 1
    made = {name for name in rig.admin.list_topics().topics if name.startswith(rig.prefix)}
    assert made == {topic["name"] for topic in printed}
    assert rig.run("topics", "calls").stdout.count("--create") == len(made)


@pytest.mark.parametrize(
    ("args", "named"),
    [
        (["--stages", "clean"], "no stage 'clean'"),
        (["--feeds", "calls", "--stages", "ner"], "has the stage ner"),
    ],
)
def test_wrong_stages_are_named(rig, args, named):
    assert named in rig.run("worker", *args, expect=2).stderr
