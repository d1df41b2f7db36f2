import json
import subprocess

from tests.rig import call, eventually
from tests.support import QINGLIU


def test_a_feed_that_never_ran_shows_zeros_and_gets_no_topics(rig):
    zeros = {"received": 0, "redriven": 0, "clean": 0, "rejected": {}, "in_flight": 0, "lost": 0, "lag": 0}
    assert rig.status("--verify") == zeros
    assert not rig.partitions("raw")
    assert "there is no topic" in rig.run("tail", "calls", "clean", "--no-follow", expect=1).stderr


def test_wait_times_out_while_work_is_left(rig):
    rig.create("raw")
    rig.send(map(call, range(5)))
    late = rig.run("status", "calls", "--json", "--wait", 1, expect=1)
    assert json.loads(late.stdout)["calls"]["lag"] == 5
    rig.worker("--stages", "validate")
    late = rig.run("status", "calls", "--json", "--wait", 5, "--verify", expect=1)
    assert json.loads(late.stdout)["calls"]["in_flight"] == 5
    assert "Is a worker running?" in late.stderr


def test_a_transaction_that_holds_up_the_ledger_is_named_and_waited_for(rig):
    rig.configure(transaction_timeout="1s")
    rig.create("ledger", {"cleanup.policy": "compact"}, partitions=1)
    holder = rig.producer(**{"transactional.id": rig.prefix})
    holder.init_transactions()
    holder.begin_transaction()
    holder.produce(rig.topic("ledger"), b"never committed", b"key")
    holder.flush()
    rig.worker()
    rig.send([call(1)])
    eventually(lambda: "the transaction at offset 0 is still open" in rig.log())
    holder.abort_transaction()
    assert rig.status()["clean"] == 1


def test_verify_notices_a_message_that_the_ledger_never_counted(rig):
    rig.worker()
    rig.send([call(1), call(1)])
    assert "duplicate" in rig.run("status", "calls", "--wait", 60, "--verify").stdout
    stranger = rig.producer()
    stranger.produce(rig.topic("clean"), b"{}")
    stranger.flush()
    assert "clean is 1, but the topics hold 2" in rig.run("status", "calls", "--verify", expect=1).stderr


def test_tail_prints_what_is_there_and_follows_what_comes(rig):
    rig.worker()
    rig.send([call(1), call(2, caller="1")])
    rig.status()
    (reject,) = rig.run("tail", "calls", "rejected", "--from-start", "--no-follow").stdout.splitlines()
    assert json.loads(reject)["reason"] == "bad_number"
    command = [*QINGLIU, "tail", "calls", "clean", "--from-start"]
    with subprocess.Popen(command, env=rig.environ, stdout=subprocess.PIPE) as tail:
        rig.processes.append(tail)
        assert json.loads(tail.stdout.readline())["ref"] == "1"
        rig.send([call(3)])
        assert json.loads(tail.stdout.readline())["ref"] == "3"
        rig.grow("clean", 3)
        sender = rig.producer()
        sender.produce(rig.topic("clean"), b'{"ref": "new"}', partition=2)
        sender.flush()
        assert json.loads(tail.stdout.readline())["ref"] == "new"
        tail.terminate()
