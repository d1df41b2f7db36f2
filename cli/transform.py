"""`qingliu transform`."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..schemas.settings import Settings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "feed",
        choices=("orders", "phones"),
        help="orders: order_no, hotel_seq and discount_detail in; the first two and three sums out. "
        "phones: reads the last column, and appends number, type, province, city and operator",
    )
    parser.epilog = r"Reads tab-separated rows from stdin and writes them to stdout, with \N for null."


def run(args: Namespace, settings: "Settings") -> None:
    from ..processors.hive import transform
    from ..processors.registry import load_feed

    feed = load_feed(args.feed, settings)
    with open(sys.stdin.fileno(), "rb", closefd=False) as source:
        for rows, log in transform(feed, source):
            sys.stdout.buffer.write(rows)
            sys.stdout.buffer.flush()
            sys.stderr.write(log)
