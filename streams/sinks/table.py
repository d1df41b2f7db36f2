"""Records as a flat table."""

from collections.abc import Sequence
from decimal import Context, Decimal, Inexact, InvalidOperation
from itertools import chain, repeat
from typing import Any, Literal

import msgspec

from ...dicts.columns import fold
from ...processors.batches import Memo
from ...processors.feed import Feed
from ...processors.rejects import encode
from ...schemas.errors import OutputError
from ...schemas.records import Reject
from .columns import EXTRA, Column, attribute, columns_of, decoder

Outcome = Literal["clean", "rejected"]
Parts = dict[tuple[str, ...], list[Any]]
"""For some paths into a record, the value in each row."""

SLICE = 500
"""So many records stay in the processor's cache while they are turned into rows."""
DECIMAL_DIGITS = (38, 12)
"""In all and after the point, where a decimal column must declare them."""

_EXACT = Context(DECIMAL_DIGITS[0], traps=[Inexact, InvalidOperation])
_STEP = Decimal(10) ** -DECIMAL_DIGITS[1]
_FOLDED = Memo(fold)


class Table:
    """A row for each record, or for each item of its `rows_from`. Lists and mappings are JSON."""

    def __init__(self, feed: Feed[Any], outcome: Outcome, kept: Sequence[str] | None = None) -> None:
        """`kept` names the members of `extra` that get a column each; by default, those in `keep`."""
        self.outcome = outcome
        self._rows_from = feed.rows_from if outcome == "clean" else None
        self._fields = (*columns_of(feed.record_type if outcome == "clean" else Reject, self._rows_from),)
        if kept is None:
            kept = [name for name in feed.settings.keep if name != "*"]
        self._kept = {fold(name): name for name in kept if outcome == "clean"}
        columns = [*self._fields, *(Column(name, "text", (*EXTRA, name)) for name in self._kept.values())]
        self.columns: list[Column] = []
        for column in sorted(columns, key=lambda column: column.path == EXTRA):
            name = column.name
            # SQL ignores case, and keys its rows by `item`.
            while name.casefold() in ("item", *(other.name.casefold() for other in self.columns)):
                name = f"{column.path[0]}_{name}"
            self.columns.append(column._replace(name=name))

    def cells(self, records: Sequence[bytes]) -> tuple[list[list[Any]], list[int]]:
        """The cells, column by column, and how many rows each record has."""
        parts: Parts = {(): self._decode(records)}
        counts = [1] * len(records)
        if self._rows_from:
            lists = [items or [None] for items in _part(parts, (self._rows_from,))]
            counts = [*map(len, lists)]
            parts[()] = [*chain.from_iterable(map(repeat, parts[()], counts))]
            parts[self._rows_from,] = [*chain.from_iterable(lists)]
        if self._kept:
            parts |= self._spread(_part(parts, EXTRA))
        columns = []
        for column in self.columns:
            cells = _part(parts, column.path, column.default)
            if column.path == EXTRA:
                cells = [None if cell is None else encode(cell).decode() for cell in cells]
            elif column.kind == "json":
                cells = [
                    None if (text := str(cell or b"null", "utf-8")) == "null" else text for cell in cells
                ]
            columns.append(cells)
        return columns, counts

    def typed_cells(self, records: Sequence[bytes]) -> tuple[list[list[Any]], list[int]]:
        """Like `cells`, with each number fit for its column. One that would be rounded is an error."""
        columns, counts = self.cells(records)
        for column, cells in zip(self.columns, columns, strict=True):
            if column.kind == "float":
                cells[:] = [cell if cell is None else float(cell) for cell in cells]
            elif column.kind == "decimal":
                try:
                    cells[:] = [cell if cell is None else _EXACT.quantize(cell, _STEP) for cell in cells]
                except ArithmeticError:
                    raise OutputError(
                        f"a value of {column.name} does not fit DECIMAL{DECIMAL_DIGITS}: "
                        "export to CSV or JSON Lines"
                    ) from None
        return columns, counts

    def _decode(self, records: Sequence[bytes]) -> list[Any]:
        try:
            return [*map(decoder(self._fields, self._rows_from), records)]
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            raise OutputError(
                f"a message on the {self.outcome} topic is not a record of this feed ({error}): "
                "export to JSON Lines, which takes any message"
            ) from None

    def _spread(self, extras: list[dict[str, Any] | None]) -> Parts:
        """The column of each member of `extra` that has one, and `extra` without them."""
        columns: dict[str, list[str | None]] = {folded: [None] * len(extras) for folded in self._kept}
        rests = []
        for place, extra in enumerate(extras):
            rest = {}
            for key, value in (extra or {}).items():
                if (cells := columns.get(_FOLDED[key])) is None or cells[place] is not None:
                    rest[key] = value
                else:
                    cells[place] = value if isinstance(value, str | None) else encode(value).decode()
            rests.append(rest or None)
        return {EXTRA: rests} | {(*EXTRA, name): columns[folded] for folded, name in self._kept.items()}


def _part(parts: Parts, path: tuple[str, ...], default: object = None) -> list[Any]:
    if path not in parts:
        parts[path] = [*map(getattr, _part(parts, path[:-1]), repeat(attribute(path[-1])), repeat(default))]
    return parts[path]
