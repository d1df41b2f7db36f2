"""`qingliu score`: how well the notices feed does on a labelled file."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..processors.organizations.scoring import Score
    from ..schemas.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="JSON Lines with html, and names or roles (buyer, agency, winner); id and ignore are optional",
    )
    parser.add_argument("--misses", action="store_true", help="list each wrong or missed name")
    parser.add_argument("--json", action="store_true", help="print one JSON object instead of a table")


def run(args: argparse.Namespace, settings: "Settings") -> None:
    from ..streams.scoring import score_file
    from .display import console

    score = score_file(args.file, settings, console.print)
    (_print_json if args.json else _print_table)(score, args.misses)


def _figures(score: "Score") -> dict[str, dict[str, float | None]]:
    columns = ("precision", "recall", "f1", "right", "wrong", "missed")
    return {key: {name: getattr(tally, name) for name in columns} for key, tally in score.tallies.items()}


def _print_json(score: "Score", misses: bool) -> None:
    import orjson

    listed = {"misses": [miss._asdict() for miss in score.misses]} if misses else {}
    print(orjson.dumps({"notices": score.notices, **_figures(score), **listed}).decode())


def _print_table(score: "Score", misses: bool) -> None:
    def cell(value: float | None) -> str:
        return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)

    for miss in score.misses if misses else ():
        print(*miss, sep="\t")
    figures = _figures(score)
    print(f"{f'notices: {score.notices}':<16}", *(f"{name:>9}" for name in figures["names"]))
    for measure, row in figures.items():
        print(f"{measure:<16}", *(f"{cell(value):>9}" for value in row.values()))
