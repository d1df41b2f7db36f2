import asyncio
import socket

import psutil
import pytest
from aiokafka import AIOKafkaProducer
from confluent_kafka import KafkaError, KafkaException, Producer
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    AdminClient,
    ResourcePatternType,
    ResourceType,
)

from qingliu.schemas.errors import BrokerError, UsageError
from qingliu.streams.embedded import EmbeddedKafka, Security
from qingliu.streams.embedded.fixtures import kafka_or_skip
from tests.embedded.certificates import make_certificates
from tests.embedded.clients import config, create_topic, eventually, read, send


def abort_one_and_commit_one(address, topic):
    async def transact():
        async with AIOKafkaProducer(bootstrap_servers=address, transactional_id=topic) as producer:
            await producer.begin_transaction()
            await producer.send_and_wait(topic, b"aborted")
            await producer.abort_transaction()
            async with producer.transaction():
                await producer.send(topic, b"committed")

    asyncio.run(transact())


def test_transactions_work(qingliu_settings):
    address, topic = qingliu_settings.broker, qingliu_settings.prefix
    create_topic(address, topic)
    abort_one_and_commit_one(address, topic)
    eventually(lambda: read(address, topic) == [b"committed"])


def test_an_abandoned_transaction_is_aborted(qingliu_settings):
    address, topic = qingliu_settings.broker, qingliu_settings.prefix
    create_topic(address, topic)
    producer = Producer(config(address, transactional_id=topic, transaction_timeout_ms=1000))
    producer.init_transactions(60)
    producer.begin_transaction()
    producer.produce(topic, b"abandoned")
    producer.flush()
    send(address, topic, [b"later"])
    eventually(lambda: read(address, topic) == [b"later"])


def test_logs_are_compacted(qingliu_settings):
    address, topic = qingliu_settings.broker, qingliu_settings.prefix
    create_topic(address, topic, **{"cleanup.policy": "compact", "segment.ms": "1"})
    send(address, topic, [b"old"], key=b"key")
    eventually(lambda: not send(address, topic, [b"new"], key=b"key") and b"old" not in read(address, topic))


def test_topics_are_not_made_by_asking(qingliu_settings):
    producer = Producer(config(qingliu_settings.broker))
    topic = producer.list_topics(qingliu_settings.prefix, 60).topics[qingliu_settings.prefix]
    assert topic.error.code() == KafkaError.UNKNOWN_TOPIC_OR_PART
    assert qingliu_settings.prefix not in producer.list_topics(timeout=60).topics


def test_it_listens_on_loopback_only(qingliu_broker):
    links = psutil.Process(*qingliu_broker.pids).net_connections()
    assert [link.laddr.ip for link in links if link.status == "LISTEN"] == ["127.0.0.1"] * 3


@pytest.mark.usefixtures("qingliu_broker")
def test_a_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        with pytest.raises(BrokerError, match=f"127.0.0.1:{port}.*another --port"), EmbeddedKafka(port):
            pass


@pytest.mark.usefixtures("qingliu_broker")
def test_a_wrong_property_is_named_and_nothing_is_left():
    children = psutil.Process().children()
    wrong = EmbeddedKafka(properties={"num.io.threads": "many"})
    with pytest.raises(BrokerError, match=r"many.*num\.io\.threads"), wrong:
        pass
    assert psutil.Process().children() == children


@pytest.mark.parametrize("options", [{"port": 70000}, {"port": -1}, {"nodes": 0}])
def test_wrong_arguments_are_refused(options):
    with pytest.raises(UsageError, match=next(iter(options))):
        EmbeddedKafka(**options)


def test_tls_sasl_and_acls(tmp_path):
    files, password = make_certificates(tmp_path), 'a "b",c=\\d 密'
    security = Security(certificate=files.broker, client_ca=files.ca, users={"ann": password}, acls=True)
    login = {
        "security_protocol": "SASL_SSL",
        "ssl_ca_location": str(files.ca),
        "sasl_mechanism": "PLAIN",
        "sasl_username": "ann",
        "sasl_password": password,
    }
    certificate = {"ssl_certificate_location": str(files.client), "ssl_key_location": str(files.client)}
    with kafka_or_skip(security=security) as kafka:
        create_topic(kafka.admin_address, "open")
        create_topic(kafka.admin_address, "closed")
        write = AclOperation.WRITE, AclPermissionType.ALLOW
        acl = AclBinding(ResourceType.TOPIC, "open", ResourcePatternType.LITERAL, "User:ann", "*", *write)
        admin = AdminClient(config(kafka.admin_address))
        admin.create_acls([acl])[acl].result()

        eventually(lambda: not send(kafka.address, "open", [b"PLAIN"], **login, **certificate))
        for scram in ("SCRAM-SHA-256", "SCRAM-SHA-512"):
            assert not send(
                kafka.address, "open", [scram], **login | {"sasl_mechanism": scram}, **certificate
            )
        (error,) = send(kafka.address, "closed", [b"no"], **login, **certificate)
        assert error.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED
        for wrong in (login, login | certificate | {"sasl_password": "wrong"}):
            with pytest.raises(KafkaException):
                Producer(config(kafka.address, **wrong)).list_topics(timeout=1)
        assert read(kafka.admin_address, "open") == [b"PLAIN", b"SCRAM-SHA-256", b"SCRAM-SHA-512"]


@pytest.mark.chaos
@pytest.mark.parametrize("version", ["3.9", "4"])
def test_three_nodes_outlive_the_loss_of_any_one(version):
    with kafka_or_skip(nodes=3, version=version) as kafka:
        create_topic(kafka.address, "t")
        abort_one_and_commit_one(kafka.address, "t")
        for node, end in enumerate([kafka.kill, kafka.stop, kafka.kill]):
            end(node)
            assert len(kafka.pids) == 2
            assert not send(kafka.address, "t", [str(node)], enable_idempotence=True)
            kafka.start(node)
            eventually(lambda: in_sync(kafka.address) == {3})
        assert read(kafka.address, "t") == [b"committed", b"0", b"1", b"2"]


def test_a_data_folder_of_the_first_release_opens_with_its_own_kafka(tmp_path):
    with kafka_or_skip(data_dir=tmp_path, version="4.4") as kafka:
        create_topic(kafka.address, "t")
        send(kafka.address, "t", [b"kept"])
    assert (tmp_path / "kafka-version").read_text() == "4.4.0"
    (tmp_path / "kafka-version").unlink()
    with kafka_or_skip(data_dir=tmp_path) as kafka:
        assert read(kafka.address, "t") == [b"kept"]


def in_sync(address):
    topics = Producer(config(address)).list_topics(timeout=60).topics
    assert "__transaction_state" in topics
    return {len(partition.isrs) for topic in topics.values() for partition in topic.partitions.values()}


@pytest.mark.chaos
def test_a_killed_node_comes_back_with_its_data():
    with kafka_or_skip() as kafka:
        create_topic(kafka.address, "t")
        send(kafka.address, "t", [b"kept"])
        kafka.kill()
        with pytest.raises(BrokerError, match="node 0 ended"):
            kafka.check()
        kafka.start()
        assert read(kafka.address, "t") == [b"kept"]
