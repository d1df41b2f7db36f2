"""The `qingliu` command. A subcommand is a module with `configure(parser)` and `run(args, settings)`."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from ..schemas.errors import QingliuError, UsageError

COMMANDS = {
    "demo": "stream made-up dirty records of every feed through an embedded broker",
    "broker": "run the embedded Kafka broker",
    "worker": "run the agents",
    "feed": "load files, folders or an SQL table into a feed's raw topic",
    "tail": "print a feed's clean or rejected records as JSON Lines",
    "export": "write a feed's clean or rejected records to a file or an SQL table",
    "status": "show the ledger: what came in, and what became of it",
    "replay": "reprocess a raw topic under today's rules, into topics of its own",
    "runs": "list or delete replay runs",
    "redrive": "send rejected records that now pass back into the live stream",
    "clean": "clean files with no broker",
    "transform": "act as a Hive TRANSFORM script",
    "schema": "print the JSON Schema of a feed's records",
    "topics": "print the topics and their settings",
    "score": "measure organisation extraction against a labelled file",
}
SETTING = "setting:"
"""An option whose `dest` starts with this overrides the setting so named; `{feed}` is the command's feed."""


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # the reader has seen enough
        return 0
    except (QingliuError, OSError) as error:
        print(f"qingliu: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130


def _run(argv: Sequence[str]) -> int:
    args = _parser(argv).parse_args(argv)

    # Imported late, so that --help is instant.
    from ..processors.registry import feed_names, load_feed
    from ..schemas.config import load_settings
    from ..streams.machine import collect_less

    collect_less()
    flags = dict(args.set)
    for dest, value in vars(args).items():
        if dest.startswith(SETTING) and value is not None:
            flags[dest.removeprefix(SETTING).format(feed=getattr(args, "feed", ""))] = value
    settings = load_settings(feed_names(), args.config, os.environ, flags)
    for name in settings.tables:
        load_feed(name, settings)  # a wrong setting is an error even where this command would not read it
    return int(args.run(args, settings) or 0)


def _parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="qingliu",
        description="Clean dirty Chinese data feeds on Kafka, exactly once.",
        epilog="Start with `qingliu demo`. `qingliu COMMAND --help` describes a command.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if argv and argv[0] == name:
            module = import_module(f"{__package__}.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
            _add_settings(command)
    return parser


def _add_settings(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("settings")
    group.add_argument("--config", type=Path, metavar="FILE", help="settings file (default: ./qingliu.toml)")
    group.add_argument(
        "--broker", dest=f"{SETTING}broker", metavar="HOST:PORT", help="Kafka bootstrap servers"
    )
    group.add_argument(
        "--prefix", dest=f"{SETTING}prefix", metavar="NAME", help="start of every topic's name"
    )
    group.add_argument(
        "--set",
        type=_assignment,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="any other setting, as in --set calls.window=1h",
    )


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("expected NAME=VALUE")
    return name.strip(), value


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"qingliu {version('qingliu')}")
        parser.exit()
