"""`qingliu export`."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..schemas.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FEED")
    parser.add_argument("outcome", choices=["clean", "rejected"])
    parser.add_argument(
        "destination",
        metavar="DEST",
        help="a .csv, .tsv, .jsonl or .parquet file, - for stdout, or a URL such as sqlite:///out.db",
    )
    parser.add_argument(
        "--format", choices=["csv", "tsv", "jsonl", "parquet"], help="of a file (default: by its suffix)"
    )
    parser.add_argument("--table", metavar="NAME", help="in a database (default: as in calls_clean)")
    parser.add_argument("--run", dest="run_name", metavar="NAME", help="read a replay run's topic")
    parser.add_argument("--follow", action="store_true", help="keep writing new records")


def run(args: argparse.Namespace, settings: "Settings") -> None:
    from ..processors.registry import load_feed
    from ..streams import runtime
    from ..streams.export import export
    from ..streams.topology import Topology
    from .display import console

    topology = Topology(load_feed(args.feed, settings), args.run_name)
    with console.status("Exporting") as status:
        work = export(
            topology,
            args.outcome,
            args.destination,
            args.format,
            args.table,
            args.follow,
            lambda count: status.update(f"Exported {count:,} records"),
        )
        count = runtime.run(work, settings)
    console.print(f"Exported {count:,} records")
