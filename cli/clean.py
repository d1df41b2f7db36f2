"""`qingliu clean`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from .inputs import add_reading_options, noter, positive
from .main import SETTING

if TYPE_CHECKING:
    from ..schemas.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FEED", help="calls, phones, letters, notices or orders")
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="a file, a folder, or - for stdin"
    )
    parser.add_argument(
        "--out", required=True, type=Path, metavar="DIR", help="where the clean and rejected files go"
    )
    parser.add_argument("--format", choices=["jsonl", "csv", "tsv"], default="jsonl", help="default: jsonl")
    parser.add_argument(
        "--keep",
        dest=f"{SETTING}{{feed}}.keep",
        metavar="A,B,…",
        help="other columns to pass through, or '*' for all",
    )
    parser.add_argument(
        "--processes", type=positive, metavar="N", help="for a large input (default: one for each core)"
    )
    add_reading_options(parser)


def run(args: argparse.Namespace, settings: "Settings") -> None:
    from ..processors.registry import load_feed
    from ..streams.clean import clean
    from .display import console, counts_table, progress

    feed = load_feed(args.feed, settings)
    with progress(f"Cleaning {feed.name}") as report:
        counts = clean(feed, args.files, args.out, args.format, args.processes, noter(), report)
    console.print(counts_table(feed.name, {"clean": 0, **dict(counts.most_common())}))
    clean_file, rejected_file = (args.out / f"{name}.{args.format}" for name in ("clean", "rejected"))
    console.print(f"Wrote {clean_file} and {rejected_file}", soft_wrap=True)
