"""`qingliu replay`."""

import re
from argparse import ArgumentParser, Namespace
from datetime import datetime
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from ..schemas.errors import QingliuError, UsageError
from .worker import add_processes

if TYPE_CHECKING:
    from ..processors.feed import Feed
    from ..schemas.settings import Settings
    from ..streams.replay import Changes


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FEED")
    parser.add_argument(
        "--run", dest="run_name", required=True, metavar="NAME", help="names the run's topics"
    )
    parser.add_argument("--since", metavar="T", help="the first arrival time to cover")
    parser.add_argument("--until", metavar="T", help="the arrival time to stop before")
    add_processes(parser)
    parser.epilog = (
        "A time is Unix seconds or milliseconds, or a date such as 2024-03-01, '2024-03-01 10:00' or "
        "2024-03-01T10:00:00+08:00. With no offset, it is in the feed's timezone, by default Asia/Shanghai."
    )


def run(args: Namespace, settings: "Settings") -> None:
    from ..processors.registry import load_feed
    from ..streams import replay, runtime
    from ..streams.kafka import Cluster
    from ..streams.topology import Topology
    from .display import progress
    from .ledger import flow_table, out, reasons_table

    feed = load_feed(args.feed, settings)
    topology = Topology(feed, args.run_name)
    since, until = _instant(args.since, "--since", feed), _instant(args.until, "--until", feed)
    if since is not None and until is not None and since >= until:
        raise UsageError("--since must be before --until")

    async def main() -> None:
        async with Cluster(settings) as cluster:
            ledger = await replay.plan_run(cluster, topology, since, until)
            if ledger.checkpoints and (await ledger.status()).idle:
                out.print(f"Run {topology.run} had finished already. For today's rules, choose another name.")
            else:
                with progress(f"Replaying {feed.name}") as report:
                    if not await replay.finish_run(ledger, args.processes, report):
                        raise QingliuError(f"run {topology.run} was stopped: the same command resumes it")
            status = await ledger.status()
            out.print(flow_table({feed.name: status}, f"Run {topology.run}"))
            if status.rejected:
                out.print(reasons_table(feed, status))
            _print_changes(await replay.compare(cluster, ledger))
            out.print(f"Read it with: qingliu tail {feed.name} clean --run {topology.run} --no-follow")

    runtime.run(main(), settings)


def _print_changes(changes: "Changes") -> None:
    from .ledger import out, table

    made = table("Against the live run", "change", "records", numbers=[1])
    for name, counts, joint in (
        ("newly clean", changes.newly_clean, "was"),
        ("newly rejected", changes.newly_rejected, "as"),
    ):
        made.add_row(name, f"{counts.total():,}", style="bold")
        for reason, count in counts.most_common():
            made.add_row(f"  {joint} {reason}", f"{count:,}")
    made.add_row("duplicates", f"{changes.duplicates:+,}", style="bold")
    out.print(made)
    if changes.unseen:
        out.print(
            f"Left out of this comparison: {changes.unseen:,} raw offsets that the live run has not reached."
        )


def _instant(text: str | None, option: str, feed: "Feed[Any]") -> int | None:
    """Unix milliseconds."""
    if text is None:
        return None
    if re.fullmatch(r"\d{13}|\d{9,10}(\.\d+)?", text):
        return int(text) if text.isdigit() and len(text) == 13 else int(float(text) * 1000)
    try:
        moment = datetime.fromisoformat(text.strip().replace("/", "-"))
    except ValueError:
        raise UsageError(f"{option}: expected a time such as '2024-03-01 10:00', got {text!r}") from None
    zone = moment.tzinfo or ZoneInfo(str(getattr(feed.settings, "timezone", "Asia/Shanghai")))
    return max(0, int(moment.replace(tzinfo=zone).timestamp() * 1000))
