"""`qingliu tail`."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..schemas.settings import Settings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FEED")
    parser.add_argument("output", choices=["clean", "rejected"])
    parser.add_argument("--from-start", action="store_true", help="begin with the records already there")
    parser.add_argument("--no-follow", action="store_true", help="print the records already there, and exit")
    parser.add_argument("--run", dest="run_name", metavar="NAME", help="read a replay run's topic")


def run(args: Namespace, settings: "Settings") -> None:
    from ..processors.registry import load_feed
    from ..streams import runtime
    from ..streams.kafka import Cluster
    from ..streams.outputs import read_output
    from ..streams.topology import Topology

    topology = Topology(load_feed(args.feed, settings), args.run_name)

    async def tail() -> None:
        from_start, follow = args.from_start or args.no_follow, not args.no_follow
        async with Cluster(settings) as cluster:
            async for records in read_output(cluster, topology, args.output, from_start, follow):
                sys.stdout.buffer.write(b"\n".join([*records, b""]))
                sys.stdout.buffer.flush()

    runtime.run(tail(), settings)
