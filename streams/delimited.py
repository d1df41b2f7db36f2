"""Columns of text as rows of CSV.

The rows are those of `csv.writer`, which takes several times as long because it goes character by character.
"""

from collections.abc import Iterator, Sequence


def csv_rows(columns: Sequence[Sequence[str]], separator: str = ",") -> Iterator[str]:
    """Each row, without its line end."""
    quoted = [_quoted(cells, separator) for cells in columns]
    if len(quoted) == 1:
        return (cell or '""' for cell in quoted[0])  # an empty line would be no row
    return map(separator.join, zip(*quoted, strict=True))


def _quoted(cells: Sequence[str], separator: str) -> Sequence[str]:
    def needs_quotes(text: str) -> bool:
        return '"' in text or separator in text or "\n" in text or "\r" in text

    if not needs_quotes("".join(cells)):
        return cells
    return ['"' + cell.replace('"', '""') + '"' if needs_quotes(cell) else cell for cell in cells]
