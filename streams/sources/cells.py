"""Typed rows, from a sheet or a database, as lines of CSV."""

import json
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from types import NoneType
from typing import Any

from ..delimited import csv_rows


def csv_lines(rows: Sequence[Sequence[Any]]) -> list[bytes]:
    columns = [*map(_texts, zip(*rows, strict=True))]
    return [row.encode("utf-8", "surrogateescape") for row in csv_rows(columns)]


def _texts(cells: Sequence[Any]) -> Sequence[str]:
    kinds = set(map(type, cells))
    if kinds == {str}:
        return cells
    if kinds >= {date, datetime}:  # a sheet gives midnight as a bare date
        cells = [datetime.combine(cell, time()) if type(cell) is date else cell for cell in cells]
    if not kinds <= {str, int, NoneType}:
        cells = [*map(_cell, cells)]
    return ["" if cell is None else str(cell) for cell in cells]


def _cell(value: object) -> object:
    match value:
        case float() if value.is_integer() and abs(value) < 2**53:
            return int(value)  # a larger one has lost digits, and its exponent shows that
        case datetime() if value.microsecond >= 999_000:
            return value.replace(microsecond=0) + timedelta(seconds=1)  # a sheet holds times as floats
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
        case bytes() | memoryview():
            return str(value, "utf-8", "surrogateescape")
        case dict() | list():
            return json.dumps(value, ensure_ascii=False, default=str)
    return value
