"""A broker and a topic prefix, with the commands and readings that these tests need."""

import asyncio
import subprocess
import time
from contextlib import ExitStack
from itertools import zip_longest

from qingliu.processors.registry import load_feed
from qingliu.streams.feeding.feeder import open_feeder
from qingliu.streams.feeding.files import FileLoader
from qingliu.streams.kafka import Cluster, MessageColumns, Outbox, Writer
from qingliu.streams.raw import chunks_of
from qingliu.streams.topology import Topology
from tests.support import QINGLIU, qingliu

PASSWORD = "open-sesame"


class Site(ExitStack):
    def __init__(self, settings):
        super().__init__()
        self.settings = settings
        self._flags = ["--broker", settings.broker, "--prefix", settings.prefix]

    def feed(self, name):
        return load_feed(name, self.settings)

    def run(self, *args, **options):
        return qingliu(*args, *self._flags, **options)

    def start(self, *args, **options):
        """A command in the background, killed when the test ends."""
        process = self.enter_context(subprocess.Popen([*QINGLIU, *map(str, args), *self._flags], **options))
        self.callback(process.kill)
        return process

    def load(self, name, *files, again=False):
        """`feed` in this process, which is quicker. Returns how many records it loaded."""

        async def load():
            async with open_feeder(self.feed(name)) as feeder:
                await FileLoader(feeder, again, print).load(files)
                return feeder.loaded

        return asyncio.run(load())

    def fetched(self, name, topic):
        async def read():
            async with Cluster(self.settings) as cluster:
                topology = Topology(self.feed(name))
                await topology.prepare(cluster, topic_name := getattr(topology, topic))
                return [each async for each in cluster.scan(topic_name)]

        return asyncio.run(read())

    def put(self, name, topic, values, keys=()):
        async def put():
            async with Cluster(self.settings) as cluster, Writer(cluster, self.settings.prefix) as writer:
                topology, outbox = Topology(self.feed(name)), Outbox(cluster.settings)
                await topology.prepare(cluster, topic_name := getattr(topology, topic))
                for value, key in zip_longest(values, keys):
                    outbox.put(topic_name, 0, value, key)
                await writer.commit(outbox)

        asyncio.run(put())

    def chunks(self, name):
        return [
            chunk
            for each in self.fetched(name, "raw")
            for chunk in chunks_of(each, MessageColumns().extend(each.messages), [0] * len(each.messages))
        ]

    def raw(self, name):
        """The committed raw records, sorted."""
        return sorted(
            message.value.decode() for each in self.fetched(name, "raw") for message in each.messages
        )


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)
