"""A feed's committed records, to a file or an SQL table."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from ..schemas.errors import UsageError
from .kafka import Cluster
from .outputs import read_output
from .sinks import Write
from .sinks.output import output_file
from .sinks.table import Outcome, Table
from .sinks.text import TextFormat
from .topology import Topology

FORMATS = {"csv": "csv", "tsv": "tsv", "jsonl": "jsonl", "ndjson": "jsonl", "parquet": "parquet"}
"""By the file's suffix."""


async def export(
    topology: Topology,
    outcome: Outcome,
    destination: str,
    format: str | None = None,
    table_name: str | None = None,
    follow: bool = False,
    progress: Callable[[int], None] = lambda count: None,
) -> int:
    """Write the whole topic, and with `follow` go on. Returns how many records were written."""
    table, count = Table(topology.feed, outcome), 0
    if "://" in destination:
        from .sinks.sql import sql_sink

        name = "_".join(filter(None, [topology.feed.name, topology.run, outcome]))
        sink = sql_sink(destination, table_name or name, table)
    elif table_name:
        raise UsageError("--table goes with a database URL, such as sqlite:///out.db")
    else:
        sink = _file_sink(destination, _format_of(destination, format, follow), table, follow)
    async with Cluster(topology.feed.shared) as cluster:
        with ExitStack() as stack:
            write = None
            async for records in read_output(cluster, topology, outcome, follow=follow):
                write = write or stack.enter_context(sink)  # only now is the topic known to exist
                write(records)
                progress(count := count + len(records))
            if not write:
                stack.enter_context(sink)
    return count


def _format_of(destination: str, given: str | None, follow: bool) -> str:
    suffix = "jsonl" if destination == "-" else Path(destination).suffix[1:].lower()
    if not (format := given or FORMATS.get(suffix)):
        raise UsageError(
            "DEST must end in .csv, .tsv, .jsonl or .parquet, or be a database URL; or give --format"
        )
    if format == "parquet" and follow:
        raise UsageError("a Parquet file cannot be read until it is closed: --follow needs another format")
    return format


@contextmanager
def _file_sink(destination: str, format: str, table: Table, follow: bool) -> Iterator[Write]:
    with ExitStack() as stack:
        if destination == "-":  # not sys.stdout, which the progress display takes over
            file: BinaryIO = stack.enter_context(open(1, "wb", closefd=False))
        else:
            file = stack.enter_context(output_file(Path(destination), follow))
        if format == "parquet":
            from .sinks.parquet import parquet_sink

            yield stack.enter_context(parquet_sink(file, table))
            return
        text = TextFormat(format, table)
        file.write(text.header())

        def write(records: Sequence[bytes]) -> None:
            if records:
                file.writelines((b"\n".join(text.render(records)), b"\n"))
            else:
                file.flush()

        yield write
