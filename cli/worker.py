"""`qingliu worker`."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ..schemas.errors import UsageError
from ..streams.machine import cores
from .inputs import positive
from .main import SETTING

if TYPE_CHECKING:
    from ..schemas.settings import Settings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--feeds", type=names, metavar="A,B", help="the feeds to run (default: all)")
    parser.add_argument(
        "--stages", type=names, metavar="A,B", help="of validate, deduplicate and ner (default: all)"
    )
    add_processes(parser)
    parser.add_argument(
        "--web-port", dest=f"{SETTING}web_port", metavar="PORT", help="dashboard, metrics, probes"
    )
    parser.add_argument(
        "--log-format", dest=f"{SETTING}log_format", metavar="text|json", help="default: text"
    )


def run(args: Namespace, settings: "Settings") -> None:
    from ..processors.pipeline import STAGES
    from ..processors.registry import feed_names
    from ..streams import runtime
    from ..streams.worker import Job, work

    for stage in set(args.stages or ()) - set(STAGES):
        raise UsageError(f"--stages: there is no stage {stage!r}: choose from {', '.join(STAGES)}")
    job = Job(
        settings,
        args.feeds or feed_names(settings),
        args.stages or STAGES,
        processes=args.processes,
        web=True,
    )
    runtime.run(work(job), settings)


def names(text: str) -> list[str]:
    return list(dict.fromkeys(name.strip() for name in text.split(",") if name.strip()))


def add_processes(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--processes",
        type=_processes,
        nargs="?",
        default=1,
        const="auto",
        metavar="N",
        help="how many processes to run (default: 1); with no N, one for each core",
    )


def _processes(text: str) -> int:
    return cores() if text == "auto" else positive(text)
