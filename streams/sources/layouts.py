"""Finding a table's separator and header from its first rows."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...dicts.columns import fold
from ...processors import pipeline
from ...processors.columns import match_columns
from ...processors.feed import Feed
from ...processors.parsing import parser_for, split_line
from ...schemas.errors import Rejected
from ...schemas.records import Chunk, Source

SEPARATORS = (",", "\t", ";", "||", "|", "，", "\x01")
HEADER_WITHIN = 30
"""A header is sought among this many rows that are not empty."""
_LONGEST_HEADER = 1 << 16
_LONGEST_NAME = 40
_MANY_DIGITS = re.compile(r"(?:\D*+\d){7}").match


class Plan(NamedTuple):
    """How to read a table."""

    separator: str
    columns: tuple[str, ...]
    header: bytes | None = None
    titles: tuple[bytes, ...] = ()
    """The rows above the header that are not records."""


def cells_of(row: bytes, separator: str) -> list[str]:
    return [cell.strip() for cell in split_line(row.decode(errors="replace").lstrip("\ufeff"), separator)]


def holds_number(text: str) -> bool:
    """Whether there are digits enough for a date or a phone number, as no column's name has."""
    return bool(_MANY_DIGITS(text))


def are_names(cells: Sequence[str]) -> bool:
    return not any(len(cell) > _LONGEST_NAME or holds_number(cell) for cell in cells)


def default_columns(feed: Feed[Any]) -> tuple[str, ...]:
    layout = feed.layout
    return tuple(feed.settings.columns) or layout.fields[: None if layout.separator else 1]


def header_in(feed: Feed[Any], row: bytes, separator: str) -> list[str] | None:
    """The row's cells, if they name every field that a record needs."""
    if len(row) > _LONGEST_HEADER:
        return None
    cells = cells_of(row, separator)
    names = [cell.lstrip("# ") for cell in cells[:1]] + cells[1:]
    columns = match_columns(feed, names)
    # One name proves little: 手机 may be a cell beside the number that it describes.
    named = len(columns.fields.keys() - {"ref"})
    return names if not columns.missing and named > any(map(holds_number, names)) else None


def count_valid(feed: Feed[Any], rows: Sequence[bytes | None], source: Source) -> int:
    return len(pipeline.validate(feed, Chunk(rows, [0] * len(rows), source))[0])


def find_plan(feed: Feed[Any], rows: Sequence[bytes], separators: Sequence[str]) -> Plan | None:
    """The first reading of these rows that fits the feed: by a header, else by position."""
    columns = default_columns(feed)
    may_be_names = bool(feed.settings.columns)
    for place, row in enumerate(rows[:HEADER_WITHIN]):
        for separator in separators:
            if names := header_in(feed, row, separator):
                return _below_header(feed, rows, place, separator, names)
            if len(columns) > 1 and _fits(feed, row, separator):
                cells = cells_of(row, separator)
                if count_valid(feed, [row], Source(separator=separator, encoding="utf-8")):
                    return _by_position(feed, rows, separators)
                if may_be_names and _are_unknown_names(feed, cells):
                    return _below_header(feed, rows, place, separator, cells)
                may_be_names &= not all(cells)  # a title leaves cells empty
    if len(columns) > 1:
        return _by_position(feed, rows, separators)
    if not feed.settings.columns and any(_is_unknown_table(rows, separator) for separator in separators):
        return None
    return Plan("", columns)


def _by_position(feed: Feed[Any], rows: Sequence[bytes], separators: Sequence[str]) -> Plan | None:
    best = max(separators, key=lambda separator: sum(_fits(feed, row, separator) for row in rows[:20]))
    for separator in (best, *separators):
        if any(_fits(feed, row, separator) for row in rows):
            top = cells_of(rows[0], separator)
            named = match_columns(feed, top).fields if are_names(top) else {}
            if len(named) > 1 and not feed.settings.columns:
                return None  # a header that lacks a field: its columns may stand in any order
            return Plan(separator, default_columns(feed))
    return None


def _below_header(
    feed: Feed[Any], rows: Sequence[bytes], place: int, separator: str, names: list[str]
) -> Plan | None:
    below = [cells_of(row, separator) for row in rows[place + 1 : place + 100]]
    while not names[-1] and not any(any(cells[len(names) - 1 :]) for cells in below):
        names.pop()
    if feed.settings.columns and below and not any(_fits(feed, row, separator) for row in rows[place:]):
        return None
    filled = sum(map(bool, names))
    titles = tuple(
        row
        for row in rows[:place]
        if row.startswith(b"#")
        or sum(map(bool, cells := cells_of(row, separator))) < filled
        or not any(map(holds_number, cells))
    )
    columns = tuple(feed.settings.columns or names)
    return Plan(separator if len(cells_of(rows[place], separator)) > 1 else "", columns, rows[place], titles)


def _fits(feed: Feed[Any], row: bytes, separator: str) -> bool:
    if separator.encode() not in row:
        return False
    try:
        parser_for(feed, Source(separator=separator, encoding="utf-8")).parse(
            row.decode(errors="replace").encode()
        )
    except Rejected:
        return False
    return True


def _are_unknown_names(feed: Feed[Any], cells: Sequence[str]) -> bool:
    """Whether a row is the header that `columns` stands in for. In doubt it is a record, and is rejected."""
    layout = feed.layout
    known = [*feed.settings.columns, *(name for names in layout.names.values() for name in names)]
    return (
        are_names(cells)
        and not any(cell[:1].isdigit() for cell in cells)
        and (
            sum(map(bool, cells)) > 2
            or any(fold(name) in fold(cell) for name in known if fold(name) for cell in cells)
        )
    )


def _is_unknown_table(rows: Sequence[bytes], separator: str) -> bool:
    """Whether rows that could each be one cell are rather several columns under a header."""
    top, *below = (cells_of(row, separator) for row in rows[:HEADER_WITHIN])
    return (
        sum(map(bool, top)) > 1
        and are_names(top)
        and {len(cells) for cells in below} == {len(top)}
        and not any(cell[:1].isdigit() for cell in top)
    )
