"""`qingliu topics`."""

import json
import shlex
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING

from ..schemas.errors import UsageError

if TYPE_CHECKING:
    from ..schemas.settings import Settings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("feed", nargs="?", metavar="FEED", help="default: every feed")
    parser.add_argument("--run", dest="run_name", metavar="NAME", help="the topics of a replay run")
    parser.add_argument("--json", action="store_true", help="print JSON instead of kafka-topics.sh commands")


def run(args: Namespace, settings: "Settings") -> None:
    from ..processors.registry import feed_names, load_feed
    from ..streams.topology import Topology

    if args.run_name and not args.feed:
        raise UsageError("--run needs a FEED")
    feeds = [load_feed(name, settings) for name in ([args.feed] if args.feed else feed_names(settings))]
    replicas = settings.replication or 3
    specs = [spec.replicated(replicas) for feed in feeds for spec in Topology(feed, args.run_name).topics()]
    if args.json:
        print(json.dumps([{**asdict(spec), "replication": replicas} for spec in specs], indent=2))
        return
    for spec in specs:
        command = ["kafka-topics.sh", "--bootstrap-server", settings.broker, "--create", "--if-not-exists"]
        command += ["--topic", spec.name, "--partitions", str(spec.partitions)]
        command += ["--replication-factor", str(replicas)]
        for name, value in spec.config.items():
            command += ["--config", f"{name}={value}"]
        print(shlex.join(command))
