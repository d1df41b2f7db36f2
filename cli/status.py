"""`qingliu status`."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from typing import TYPE_CHECKING

from ..schemas.errors import QingliuError, UsageError

if TYPE_CHECKING:
    from ..schemas.settings import Settings
    from ..streams.ledger import Ledger, Status
    from ..streams.verify import Recount


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("feed", nargs="?", metavar="FEED", help="default: every feed")
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")
    parser.add_argument(
        "--wait",
        type=float,
        metavar="SECONDS",
        help="first wait until nothing is left to do; exit 1 on time-out",
    )
    parser.add_argument("--verify", action="store_true", help="recount the topics; exit 1 if they disagree")
    parser.add_argument("--run", dest="run_name", metavar="NAME", help="show a replay run, not the live one")


def run(args: Namespace, settings: "Settings") -> None:
    from ..streams import runtime

    if args.run_name and not args.feed:
        raise UsageError("--run needs a FEED")
    runtime.run(_status(args, settings), settings)


async def _status(args: Namespace, settings: "Settings") -> None:
    import asyncio

    import msgspec

    from ..processors.registry import feed_names, load_feed
    from ..streams.kafka import Cluster
    from ..streams.ledger import Ledger
    from ..streams.topology import Topology
    from ..streams.verify import recount

    feeds = [load_feed(name, settings) for name in ([args.feed] if args.feed else feed_names(settings))]
    async with Cluster(settings) as cluster:
        ledgers = {feed.name: Ledger(cluster, Topology(feed, args.run_name)) for feed in feeds}
        if args.run_name and not await cluster.partitions(ledgers[args.feed].topology.ledger):
            raise UsageError(f"{args.feed} has no run {args.run_name}: `qingliu runs` lists them")
        idle: dict[str, Status] = {}
        if args.wait is not None:
            with suppress(TimeoutError):
                async with asyncio.timeout(max(args.wait, 1)):
                    for name, ledger in ledgers.items():
                        idle[name] = await ledger.wait_until_idle()
        statuses = {name: idle.get(name) or await ledger.status() for name, ledger in ledgers.items()}
        recounts = {name: await recount(cluster, ledger) for name, ledger in ledgers.items() if args.verify}
    if args.json:
        print(msgspec.json.encode(statuses).decode())
    else:
        _print(ledgers, statuses, recounts)
    if args.wait is not None and (
        busy := [name for name in ledgers if name not in idle and not statuses[name].idle]
    ):
        raise QingliuError(f"{', '.join(busy)}: work is left after {args.wait:g} s. Is a worker running?")
    wrong = [f"{name} does not balance" for name, status in statuses.items() if not status.balanced]
    for name, counts in recounts.items():
        wrong += [
            f"{name} {c.name} is {_range(c)}, but the topics hold {c.found:,}" for c in counts if not c.agrees
        ]
    if wrong:
        raise QingliuError(f"the ledger is wrong: {'; '.join(wrong)}")


def _print(
    ledgers: "dict[str, Ledger]", statuses: "dict[str, Status]", recounts: "dict[str, list[Recount]]"
) -> None:
    from .ledger import flow_table, out, reasons_table, table

    out.print(flow_table(statuses))
    for name, status in statuses.items():
        if status.lost:
            out.print(
                f"{name}: retention deleted {status.lost:,} raw offsets before they were read.", style="red"
            )
        if status.rejected:
            out.print(reasons_table(ledgers[name].topology.feed, status))
        if name in recounts and status.received:
            checked = table(f"Recount of {name}", "count", "ledger", "topics", "agrees", numbers=(1, 2))
            for each in recounts[name]:
                checked.add_row(each.name, _range(each), f"{each.found:,}", "yes" if each.agrees else "NO")
            out.print(checked)


def _range(count: "Recount") -> str:
    return f"{count.most:,}" if count.least == count.most else f"{count.least:,} to {count.most:,}"
