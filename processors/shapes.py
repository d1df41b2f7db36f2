"""Shortcuts in front of the parser, for records that all look alike.

A shape reads many raw messages into the columns of a `Row`. It leaves blank, and names, those
that it is not sure to read as `Parser.parse` would.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec import UNSET, Raw
from msgspec.structs import astuple
from numpy.typing import NDArray

from .batches import attempt, lengths
from .columnar.text import QUOTE
from .columns import Columns
from .feed import Layout, Row, Table

_Positions = NDArray[np.int64]


class ObjectShape:
    """JSON objects with the same keys, or without an optional field, whose values are not nested."""

    def __init__(self, layout: Layout, names: Sequence[str], columns: Columns, ref: str | None) -> None:
        """Raises `ValueError` for a key that msgspec cannot name, and for two keys of one field."""
        if sum(map(bool, map(layout.field_named, names))) > len(columns.fields):
            raise ValueError("which of the two counts depends on their order")
        self._ref, self._kept = ref, columns.kept
        self._numeric = [field in layout.numeric for field in (*layout.fields, "ref")]
        self._dropped = [layout.fields.index(field) for field in layout.dropped]
        members: list[tuple[str, Any, Any]] = [
            (
                names[columns.fields[field][0]] if field in columns.fields else field,
                str | int | float | None if field in layout.numeric else str | int | None,
                msgspec.NODEFAULT if field in layout.required else "",
            )
            for field in (*layout.fields, "ref")
        ]
        members += [
            (names[place], str | int | bool | None, msgspec.NODEFAULT) for place in self._kept.values()
        ]
        members += [(name, str | int | float | bool | None, None) for name in columns.left_out]
        shape = msgspec.defstruct(
            "Shape",
            [(f"_{place}", kind, default) for place, (_, kind, default) in enumerate(members)],
            rename={f"_{place}": key for place, (key, _, _) in enumerate(members)},
            forbid_unknown_fields=True,
            kw_only=True,
            gc=False,
        )
        self._decode = msgspec.json.Decoder(shape).decode
        self._blank = [""] * len(members)

    def row(self, value: bytes) -> Row:
        """Raises `ValueError` for a message of another shape."""
        cells, count = astuple(self._decode(value)), len(self._numeric)
        row: list[Any] = _as_text(cells[:count])
        extra = dict(zip(self._kept, _as_kept(cells[count:]), strict=False)) if self._kept else UNSET
        row[-1:] = (row[-1] or self._ref, extra)
        return row

    def table(self, values: Sequence[bytes]) -> tuple[Table, list[int]]:
        cells: list[Any] = []
        width, count, missed = len(self._blank), len(self._numeric), []
        decode = self._decode
        for value in values:
            try:
                cells += astuple(decode(value))  # taken apart at once, while it is in the processor's cache
            except (ValueError, msgspec.DecodeError):
                missed.append(len(cells) // width)
                cells += self._blank
        table: Table = []
        for place, numeric in enumerate(self._numeric):
            column = [""] * len(values) if place in self._dropped else cells[place::width]
            if numeric:
                table.append(["" if cell is None else cell for cell in column])
            else:
                table.append(column if _all_text(column) else _as_text(column))
        kept = {name: _as_kept(cells[place::width]) for place, name in enumerate(self._kept, count)}
        return _finish(table, self._ref, kept), missed


def _finish(table: Table, ref: str | None, kept: dict[str, list[Any]]) -> Table:
    """Given the columns of the fields and of `ref`, fill in the source's `ref` and add `extra`."""
    *fields, refs = table
    extras: list[Any] = [dict(zip(kept, row, strict=True)) for row in zip(*kept.values(), strict=True)]
    return [
        *fields,
        [own or ref for own in refs] if any(refs) else [ref] * len(refs),
        extras or [UNSET] * len(refs),
    ]


def _all_text(cells: Sequence[Any]) -> bool:
    try:
        "".join(cells)  # several times as fast as asking each cell
    except TypeError:
        return False
    return True


def _as_text(cells: Sequence[Any]) -> list[str]:
    return [cell if type(cell) is str else "" if cell is None else str(cell) for cell in cells]


def _as_kept(cells: Sequence[Any]) -> list[str | Raw]:
    return [cell if type(cell) is str else Raw(msgspec.json.encode(cell)) for cell in cells]


def _any_of(codes: bytes) -> NDArray[np.bool_]:
    return np.isin(np.arange(256), list(codes))


class _Survey(NamedTuple):
    """Of lines put end to end, with a separator after each."""

    gaps: _Positions
    """Where each cell ends."""
    firsts: _Positions
    """Each line's first cell."""
    quoted: NDArray[np.bool_]
    """By cell."""
    odd: NDArray[np.bool_]
    """By line."""


class LineShape:
    """UTF-8 lines of the right width, with a separator of one byte. No cell needs the quotes around it."""

    # The first byte of JSON, or of the white space or BOM that may precede it.
    _ODD_START = _any_of(b"{\xc2\xe1\xe2\xe3\xef" + bytes(range(33)))
    _LINE_END = _any_of(b"\r\n")

    def __init__(self, layout: Layout, separator: str, width: int, columns: Columns, ref: str | None) -> None:
        self._separator, self._width, self.columns, self._ref = separator, width, columns, ref
        self._places = [columns.fields.get(field, []) for field in (*layout.fields, "ref")]

    def table(self, values: Sequence[bytes]) -> tuple[Table, list[int]]:
        _, firsts, quoted, odd = self._survey(values)
        lines, missed = list(values), np.flatnonzero(odd).tolist()
        for place in np.flatnonzero(np.logical_or.reduceat(quoted, firsts) & ~odd).tolist():
            lines[place] = lines[place].replace(b'"', b"")
        try:
            cells = self._cells(lines, missed)
        except UnicodeDecodeError:
            missed = sorted({*missed, *attempt(bytes.decode, values, blank="")[1]})
            cells = self._cells(lines, missed)
        table = [self._column(cells, places) for places in self._places]
        kept = {name: cells[place :: self._width] for name, place in self.columns.kept.items()}
        return _finish(table, self._ref, kept), missed

    def spans(self, values: Sequence[bytes]) -> tuple[list[tuple[_Positions, _Positions]], NDArray[np.bool_]]:
        """Where each cell starts and ends among the lines put end to end, and which lines are not odd."""
        gaps, firsts, quoted, odd = self._survey(values)
        gaps, added = np.concatenate([[-1], gaps]), np.arange(len(values))
        edges = [gaps.take(firsts + place, mode="clip") - added for place in range(self._width + 1)]
        quotes = (quoted.take(firsts + place, mode="clip") for place in range(self._width))
        spans = zip(pairwise(edges), quotes, strict=True)
        return [(before + 1 + quote, after - quote) for (before, after), quote in spans], ~odd

    def _survey(self, values: Sequence[bytes]) -> _Survey:
        separator, sizes = self._separator.encode(), lengths(values)
        data = np.frombuffer(separator.join(values) + separator, np.uint8)
        ends = (sizes + 1).cumsum() - 1
        gaps = np.flatnonzero(data == separator[0])
        firsts = np.concatenate([[0], gaps.searchsorted(ends) + 1])
        odd = np.diff(firsts) != self._width
        odd |= self._ODD_START[data[ends - sizes]] | self._LINE_END[data[ends - 1]]
        starts, firsts = np.concatenate([[0], gaps[:-1] + 1]), firsts[:-1]
        quoted = data[starts] == QUOTE
        if quoted.any():
            closed = quoted & (data[gaps - 1] == QUOTE) & (gaps - starts > 1)
            marks = np.flatnonzero((data == QUOTE) | (data == ord("\r")) | (data == ord("\n")))
            others = np.diff(marks.searchsorted(ends), prepend=0) - 2 * np.add.reduceat(closed, firsts)
            odd |= np.logical_or.reduceat(quoted, firsts) & (others != 0)
        return _Survey(gaps, firsts, quoted, odd)

    def _cells(self, lines: list[bytes], missed: Sequence[int]) -> list[str]:
        separator = self._separator.encode()
        for place in missed:
            lines[place] = separator * (self._width - 1)
        return separator.join(lines).decode().split(self._separator)

    def _column(self, cells: list[str], places: Sequence[int]) -> list[Any]:
        parts = [cells[place :: self._width] for place in places]
        if len(parts) > 1:
            return list(map(str.strip, map(" ".join, zip(*parts, strict=True))))
        return parts[0] if parts else [""] * (len(cells) // self._width)
