"""`qingliu demo`."""

import math
import signal
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

from .main import SETTING

if TYPE_CHECKING:
    from ..schemas.settings import Settings


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "The broker is a temporary one of the demo's own, whatever the settings say."
    parser.add_argument(
        "--seconds", type=_seconds, metavar="N", help="how long to send (default: until Ctrl-C)"
    )
    parser.add_argument("--web-port", dest=f"{SETTING}web_port", metavar="PORT", help="the dashboard's port")


def run(args: Namespace, settings: "Settings") -> None:
    from ..streams import runtime
    from ..streams.demo import Demo
    from .broker import embedded_kafka
    from .demo_view import View
    from .display import console, progress

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    demo = Demo(settings, args.seconds or math.inf)
    with progress("Loading the feeds (a model is fetched once)"):
        failures = demo.load_feeds()
    for name, error in failures.items():
        console.print(f"Going on without {name}, whose model cannot be loaded: {error}")
    with embedded_kafka() as kafka, View() as view:
        runtime.run(demo.run(kafka, view.show), demo.settings)
    view.close(demo.feeds)


def _seconds(text: str) -> float:
    try:
        if float(text) > 0:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError("expected a number above 0")
