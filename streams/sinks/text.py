"""JSON Lines, CSV and TSV."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

from ..delimited import csv_rows
from .columns import Kind
from .table import SLICE, Table

SEPARATORS = {"csv": ",", "tsv": "\t"}
_FORMULA = r"\s*[\t\r=+\-@＝＋－＠]"
_is_formula = re.compile(_FORMULA).match
_any_formula = re.compile(rf"\0{_FORMULA}").search
_BOOLEANS = {True: "true", False: "false", None: ""}


class TextFormat:
    """Turns records into lines. It holds no file, so other processes can do this part."""

    def __init__(self, name: str, table: Table) -> None:
        self._table, self._separator = table, SEPARATORS.get(name)

    def header(self) -> bytes:
        if not self._separator:
            return b""
        (names,) = csv_rows([_written("text", [each.name]) for each in self._table.columns], self._separator)
        return f"\ufeff{names}\r\n".encode()  # without the mark, Excel reads UTF-8 as GBK

    def render(self, records: Sequence[bytes]) -> Sequence[bytes]:
        """The rows of each record, without the last line feed."""
        if not self._separator:
            return records
        slices = (records[start : start + SLICE] for start in range(0, len(records), SLICE))
        return [rows for some in slices for rows in self._rows(some, self._separator)]

    def _rows(self, records: Sequence[bytes], separator: str) -> list[bytes]:
        columns, counts = self._table.cells(records)
        written = [*map(_written, (column.kind for column in self._table.columns), columns)]
        rows = csv_rows(written, separator)
        if len(columns[0]) > len(records):
            return [("\r\n".join(islice(rows, count)) + "\r").encode() for count in counts]
        return [f"{row}\r".encode() for row in rows]


def _written(kind: Kind, cells: list[Any]) -> list[str]:
    """Text gets an apostrophe before whatever a spreadsheet would run as a formula."""
    if kind == "boolean":
        return [_BOOLEANS[cell] for cell in cells]
    if kind not in ("text", "json"):
        return ["" if cell is None else str(cell) for cell in cells]
    cells = [cell or "" for cell in cells]
    if _any_formula("\0" + "\0".join(cells)):
        return [f"'{cell}" if _is_formula(cell) else cell for cell in cells]
    return cells
