"""`qingliu schema`."""

import json
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..schemas.settings import Settings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FEED")
    parser.add_argument(
        "topic",
        nargs="?",
        choices=("clean", "rejected", "raw"),
        default="clean",
        help="which of its records (default: clean)",
    )


def run(args: Namespace, settings: "Settings") -> None:
    from ..processors.json_schema import json_schema
    from ..processors.registry import load_feed

    schema = json_schema(load_feed(args.feed, settings), args.topic)
    sys.stdout.buffer.write(json.dumps(schema, indent=2, ensure_ascii=False).encode() + b"\n")
