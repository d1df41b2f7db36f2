"""`qingliu broker`."""

import signal
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..schemas.settings import Settings
    from ..streams.embedded import EmbeddedKafka


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "Prints `ready 127.0.0.1:PORT` once clients can connect, and runs until Ctrl-C."
    parser.add_argument("--port", type=int, default=9092, help="on loopback; 0 picks one (default: 9092)")
    parser.add_argument(
        "--data-dir", type=Path, metavar="DIR", help="keep the topics here (default: deleted on exit)"
    )
    parser.add_argument(
        "--kafka", metavar="VERSION", help="such as 3.9 (default: that of the data, else 4.2)"
    )


def run(args: Namespace, settings: "Settings") -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), embedded_kafka(args.port, args.data_dir, args.kafka) as kafka:
        print(f"ready {kafka.address}", flush=True)
        while True:
            time.sleep(0.5)
            kafka.check()


@contextmanager
def embedded_kafka(
    port: int = 0, data_dir: Path | None = None, version: str | None = None
) -> Iterator["EmbeddedKafka"]:
    """The embedded broker, with a progress bar while it is fetched and started."""
    from ..streams.embedded import EmbeddedKafka
    from .display import console, progress

    with ExitStack() as stack:
        with progress("Starting Kafka") as report:

            def fetched(done: int, total: int | None) -> None:
                if not done:
                    console.print("Fetching Apache Kafka into your cache. This is done once.")
                report(done, total)

            kafka = stack.enter_context(EmbeddedKafka(port, data_dir, version=version, progress=fetched))
        yield kafka
