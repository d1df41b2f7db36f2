"""`qingliu runs`."""

from argparse import ArgumentParser, Namespace
from datetime import datetime
from typing import TYPE_CHECKING

from ..schemas.errors import UsageError

if TYPE_CHECKING:
    from ..schemas.settings import Settings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("feed", nargs="?", metavar="FEED", help="default: every feed")
    parser.add_argument("--delete", metavar="NAME", help="delete this run of FEED, with all its topics")


def run(args: Namespace, settings: "Settings") -> None:
    from ..processors.registry import feed_names, load_feed
    from ..streams import replay, runtime
    from ..streams.kafka import Cluster
    from ..streams.topology import Topology
    from .ledger import out, table

    if args.delete is not None and not args.feed:
        raise UsageError("--delete needs a FEED")
    feeds = [load_feed(name, settings) for name in ([args.feed] if args.feed else feed_names(settings))]

    async def main() -> None:
        async with Cluster(settings) as cluster:
            if args.delete is not None:
                await replay.delete_run(cluster, Topology(feeds[0], args.delete))
                out.print(f"Deleted run {args.delete} of {args.feed}.")
                return
            runs = table(
                "Runs", "feed", "run", "since", "until", "clean", "rejected", "state", numbers=(4, 5)
            )
            for feed in feeds:
                for ledger in await replay.list_runs(cluster, feed):
                    status, plan = await ledger.status(), ledger.plan
                    times = map(_shown, (plan.since, plan.until) if plan else (None, None))
                    counts = f"{status.clean:,}", f"{sum(status.rejected.values()):,}"
                    state = "finished" if plan and status.idle else "unfinished"
                    runs.add_row(feed.name, ledger.topology.run, *times, *counts, state)
            out.print(runs if runs.rows else "There are no replay runs.")

    runtime.run(main(), settings)


def _shown(milliseconds: int | None) -> str:
    if milliseconds is None:
        return ""
    return datetime.fromtimestamp(milliseconds / 1000).astimezone().isoformat(" ", "seconds")
