"""`qingliu feed`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..schemas.errors import InputError, UsageError
from ..schemas.units import Duration
from .inputs import add_reading_options, noter

if TYPE_CHECKING:
    from ..processors.feed import Feed
    from ..schemas.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FEED", help="calls, phones, letters, notices or orders")
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="a file, a folder, or - for stdin"
    )
    parser.add_argument("--again", action="store_true", help="load from the start, even if loaded before")
    add_reading_options(parser)
    folder = parser.add_argument_group("a drop folder")
    folder.add_argument("--watch", type=Path, metavar="DIR", help="keep loading the files that appear here")
    folder.add_argument(
        "--settle",
        type=_duration,
        default="3s",
        metavar="TIME",
        help="how long a file must be unchanged before it is read (default: 3s)",
    )
    sql = parser.add_argument_group("a database")
    sql.add_argument("--sql", metavar="URL", help="such as mysql://user:password@host/database")
    rows = sql.add_mutually_exclusive_group()
    rows.add_argument("--table", metavar="NAME")
    rows.add_argument("--query", metavar="SELECT", help="in place of a table, as for a join")
    sql.add_argument("--cursor", metavar="COLUMN", help="a column that grows with new rows, such as id")
    sql.add_argument("--follow", action="store_true", help="keep loading new rows")
    sql.add_argument(
        "--late",
        type=_duration,
        default="10m",
        metavar="TIME",
        help="how long to look out for rows that commit late with a lower cursor (default: 10m)",
    )


def run(args: argparse.Namespace, settings: "Settings") -> None:
    _check(args)
    from ..processors.registry import load_feed
    from ..streams import runtime

    load = _load_sql if args.sql else _watch if args.watch else _load_files
    runtime.run(load(load_feed(args.feed, settings), args), settings)


def _check(args: argparse.Namespace) -> None:
    if sum(map(bool, (args.files, args.watch, args.sql))) != 1:
        raise UsageError("give one of FILE…, --watch DIR and --sql URL")
    if args.sql and not ((args.table or args.query) and args.cursor):
        raise UsageError("--sql needs --table or --query, and --cursor")
    if not args.sql and (args.table or args.query or args.cursor or args.follow):
        raise UsageError("--table, --query, --cursor and --follow go with --sql; --watch follows a folder")
    if args.watch and args.again:
        raise UsageError("--again does not go with --watch: load those files by name")


async def _load_files(feed: "Feed[Any]", args: argparse.Namespace) -> None:
    from ..streams.feeding.feeder import open_feeder
    from ..streams.feeding.files import FileLoader
    from ..streams.sources.inputs import list_files
    from .display import progress

    note = noter()
    files = list_files(args.files, note)
    async with open_feeder(feed) as feeder:
        try:
            with progress(f"Loading {feed.name}") as report:
                loader = FileLoader(feeder, args.again, note, report)
                await loader.load(files)
        finally:
            _say(f"Loaded {feeder.loaded:,} records into {feeder.topic}")
    if skipped := loader.skipped:
        what = next(iter(skipped)) if len(skipped) == 1 else f"{len(skipped):,} files"
        _say(f"Skipped {what}: loaded before (--again loads it anew)")
    if loader.failed:
        raise InputError("\n".join(map(str, loader.failed.values())))


async def _watch(feed: "Feed[Any]", args: argparse.Namespace) -> None:
    from ..streams.feeding.feeder import open_feeder
    from ..streams.feeding.watch import watch

    if not args.watch.is_dir():
        raise InputError(f"--watch: {args.watch} is not a folder")
    async with open_feeder(feed, patient=True) as feeder:
        _say(f"Watching {args.watch} for {feeder.topic}")
        await watch(feeder, args.watch, args.settle / 1000, noter(), _say)


async def _load_sql(feed: "Feed[Any]", args: argparse.Namespace) -> None:
    from contextlib import closing

    from ..streams.feeding.feeder import open_feeder
    from ..streams.feeding.tables import TableLoader
    from ..streams.sources.sql import SqlSource
    from .display import progress

    with closing(SqlSource(feed, args.sql, args.table, args.query, args.cursor, noter())) as source:
        async with open_feeder(feed, patient=args.follow) as feeder:
            try:
                with progress(f"Loading {feed.name}") as report:
                    await TableLoader(feeder, source, args.late, report).load(args.again, args.follow)
            finally:
                _say(f"Loaded {feeder.loaded:,} records into {feeder.topic}")


def _say(text: str) -> None:
    from .display import console

    console.print(text, soft_wrap=True)


def _duration(text: str) -> int:
    try:
        return Duration.parse(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
