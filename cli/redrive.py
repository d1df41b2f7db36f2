"""`qingliu redrive`."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ..schemas.errors import UsageError
from .worker import names

if TYPE_CHECKING:
    from ..schemas.settings import Settings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FEED")
    parser.add_argument(
        "--reason",
        type=names,
        action="extend",
        default=[],
        metavar="R",
        help="only rejects with these reasons",
    )
    parser.add_argument("--dry-run", action="store_true", help="show what would pass, and send nothing")


def run(args: Namespace, settings: "Settings") -> None:
    from ..processors.registry import load_feed
    from ..schemas.reasons import COMMON_REASONS
    from ..streams import runtime
    from ..streams.kafka import Cluster
    from ..streams.redrive import Tally, redrive
    from ..streams.topology import Topology
    from .display import progress
    from .ledger import out, table

    feed = load_feed(args.feed, settings)
    known = sorted({*COMMON_REASONS, *feed.reasons} - {"duplicate"})
    for reason in set(args.reason) - set(known):
        raise UsageError(f"--reason: {reason!r} is not one to redrive: choose from {', '.join(known)}")

    async def main() -> Tally:
        async with Cluster(settings) as cluster:
            with progress(f"Redriving {feed.name}") as report:
                return await redrive(cluster, Topology(feed), args.reason, args.dry_run, report)

    tally = runtime.run(main(), settings)
    columns = {"would pass" if args.dry_run else "sent back": tally.passed, "still fail": tally.failing}
    if tally.expired:
        columns["original expired"] = tally.expired
    made = table(f"Redrive of {feed.name}", "reason", *columns, numbers=range(1, len(columns) + 1))
    for reason, _ in (tally.passed + tally.failing + tally.expired).most_common():
        made.add_row(reason, *(f"{counts[reason]:,}" for counts in columns.values()))
    made.add_section()
    made.add_row("total", *(f"{counts.total():,}" for counts in columns.values()))
    out.print(made)
