"""Joining lines into records, where a record may hold line breaks."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

from .text import Batch, Pending, Start, size_of

_LOOK_AHEAD = 4
"""How many times the largest record is read in search of a closing quote."""


def join_quoted(batches: Iterable[Batch], separator: str, width: int, limit: int) -> Iterator[Batch]:
    """Join the lines of a quoted cell. A quote that does not close as CSV demands is part of the text."""
    mark = separator.encode()
    # The quote comes first, so that the search can leap from one to the next.
    opens = re.compile(rb'"(?:(?<=^")|(?<=%s"))(?:[^"]++|"")*+$' % re.escape(mark)).search
    is_csv = _csv_row(mark).fullmatch
    held: list[bytes] = []
    first = size = 0
    for batch in batches:
        if not held and _all_paired(batch.values):
            yield batch
            continue
        values: list[bytes] = []
        lines: list[int] = []
        for line, number in zip(*batch, strict=True):
            unpaired = line.count(b'"') & 1
            if held:
                size += size_of(line) + 1
                if (
                    unpaired
                    and not _are_whole_rows(held, line, mark, width)
                    and is_csv(record := b"\n".join([*held, line]))
                ):
                    values.append(record)
                    lines.append(first)
                    held = []
                    continue
                if not unpaired and size <= _LOOK_AHEAD * limit:
                    held.append(line)
                    continue
                values += held
                lines += range(first, first + len(held))
                held = []
            if unpaired and not isinstance(line, Start) and opens(line):
                held, first, size = [line], number, len(line)
            else:
                values.append(line)
                lines.append(number)
        yield Batch(values, lines)
    yield Batch(held, range(first, first + len(held)))


def _all_paired(lines: Sequence[bytes]) -> bool:
    counts = map(bytes.count, lines, repeat(b'"')) if b'"' in b"".join(lines) else ()
    return not any(count & 1 for count in set(counts))


def _csv_row(mark: bytes) -> re.Pattern[bytes]:
    """What the strict `csv.reader` takes as one row."""
    lead, whole = re.escape(mark[:1]), re.escape(mark)
    bare = rb'(?!")(?:[^%s\r\n]++|(?!%s)%s)*+' % (lead, whole, lead)
    cell = rb'(?:"(?:[^"]++|"")*+"|%s)' % bare
    return re.compile(rb"%s(?:%s%s)*+[\r\n]*" % (cell, whole, cell))


def _are_whole_rows(lines: list[bytes], last: bytes, mark: bytes, width: int) -> bool:
    """Whether each line is a record, so that the first and last have stray quotes."""
    marks = last.count(mark)
    return 0 < marks == width - 1 and all(line.count(mark) == marks for line in lines if line)


def join_running(batches: Iterable[Batch], separator: str, marks: int, limit: int) -> Iterator[Batch]:
    """A record starts at a line with this many separators, and runs to the next such line."""
    mark = separator.encode()
    record, first, breaks = Pending(limit), 0, 0
    for batch in batches:
        values, lines = [], []
        for line, number in zip(*batch, strict=True):
            if not line or line.isspace():
                breaks += 1  # counted, since empty lines at a record's end are no part of it
                continue
            if first and line.count(mark) < marks:
                record.add(b"\n" * min(breaks + 1, limit))
            else:
                if first:
                    values.append(record.take())
                    lines.append(first)
                first = number
            record.add(line)
            breaks = 0
        yield Batch(values, lines)
    if first:
        yield Batch([record.take()], [first])
