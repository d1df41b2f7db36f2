"""From raw messages to `Cells`. The parser reads those that cannot simply be cut up."""

from collections.abc import Sequence

import numpy as np
from msgspec.json import encode

from ...schemas.records import pick
from ..batches import Errors, attempt, samples
from ..blobs import Blobs, Numbers
from ..columns import Columns, match_columns
from ..parsing import Parser
from .feed import Cells
from .stencil import Stencil, cut
from .text import Mask, as_json

_Found = tuple[Columns, Sequence[tuple[Numbers, Numbers]], Mask]
"""What each cell is for, where it starts and ends in each message, and the messages for which that holds."""
_Read = tuple[list[Blobs], Blobs, Errors]
"""The fields with `ref`, and the `extra` members."""


def read_cells(parser: Parser, values: Sequence[bytes], messages: Blobs) -> tuple[Cells, Errors]:
    """What `Parser.table` gives, for the same messages in both forms."""
    found = _find_cells(parser, values, messages)
    (*fields, refs), extras, errors = (
        _cut(parser, values, messages, found) if found else _parsed(parser, values)
    )
    jsons = as_json(refs, parser.ref) if refs.data else encode(parser.ref)
    return Cells(fields, jsons, extras if extras.data else b""), errors


def _cut(parser: Parser, values: Sequence[bytes], messages: Blobs, found: _Found) -> _Read:
    columns, spans, fits = found
    if not messages.is_utf8():
        fits[list(attempt(bytes.decode, values, blank="")[1])] = False
    missed, layout = np.flatnonzero(~fits), parser.feed.layout
    others, extras, errors = _parsed(parser, pick(values, missed.tolist()))
    empty = Blobs.blank(len(values))

    def column(field: str) -> Blobs:
        places = columns.fields.get(field)
        return cut(messages, spans[places[0]], fits) if places else empty

    fields = [
        empty if field in layout.dropped else column(field).replace(missed, other)
        for field, other in zip((*layout.fields, "ref"), others, strict=True)
    ]
    members = empty.replace(missed, extras) if extras.data else empty
    return fields, members, {int(missed[at]): error for at, error in errors.items()}


def _find_cells(parser: Parser, values: Sequence[bytes], messages: Blobs) -> _Found | None:
    stencils = [Stencil.of(value) if parser.reads_utf8_json else None for value in samples(values)]
    if stencil := max(stencils, key=stencils.count):
        columns = match_columns(parser.feed, stencil.names)
        return (columns, *stencil.spans(messages)) if _are_simple(columns) else None
    lines = parser.line_shape
    if lines and _are_simple(lines.columns) and not any(value[:1] == b"{" for value in samples(values)):
        return lines.columns, *lines.spans(values)
    return None


def _are_simple(columns: Columns) -> bool:
    return not (columns.missing or columns.kept) and all(len(each) == 1 for each in columns.fields.values())


def _parsed(parser: Parser, values: Sequence[bytes]) -> _Read:
    (*table, refs, extras), errors = parser.table(values)
    layout = parser.feed.layout
    fields = [
        Blobs.of_texts([*map(str, column)] if field in layout.numeric else column)
        for field, column in zip(layout.fields, table, strict=True)
    ]
    blank = Blobs.blank(len(values))
    fields.append(Blobs.of_texts([ref or "" for ref in refs]) if any(refs) else blank)
    if not any(extras):
        return fields, blank, errors
    return fields, Blobs.of([b',"extra":' + encode(extra) if extra else b"" for extra in extras]), errors
