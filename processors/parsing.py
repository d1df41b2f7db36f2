"""From a raw message, which is a JSON object or a delimited line, to a feed's `Row`."""

import codecs
import csv
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate
from operator import itemgetter
from typing import Any

import msgspec
from msgspec import UNSET, Raw

from ..schemas.errors import Rejected
from ..schemas.records import Source, pick
from .batches import FEW, Errors, attempt, samples
from .columns import Columns, match_columns
from .feed import Feed, Row, Table
from .shapes import LineShape, ObjectShape

MAX_DEPTH = 64
_MAX_SHAPES, _MAX_KEYS = 64, 256
_JSON_START = re.compile(r'[\s\ufeff]*\{\s*(?:["}]|$)')
_NOT_BRACKETS = re.compile(r'(?:"(?:[^"\\]|\\.)*+"?|[^"\[\]{}])++', re.DOTALL)
_decode_object = msgspec.json.Decoder(dict[str, Raw]).decode
_decode_string = msgspec.json.Decoder(str).decode

csv.field_size_limit(2**31 - 1)  # max_record is the limit


def check_depth(text: str) -> None:
    """Refuse JSON that is nested past the limit, in linear time and before a decoder recurses."""
    if len(text) > MAX_DEPTH and text.count("{") + text.count("[") > MAX_DEPTH:
        steps = (1 if bracket in "[{" else -1 for bracket in _NOT_BRACKETS.sub("", text))
        if any(depth > MAX_DEPTH for depth in accumulate(steps)):
            raise Rejected("too_large", f"JSON is nested more than {MAX_DEPTH} levels deep")


def split_line(line: str, separator: str) -> list[str]:
    """The cells of a line. With a separator of one character, cells may be quoted as in CSV."""
    if '"' in line and len(separator) == 1 and (line[0] == '"' or f'{separator}"' in line):
        try:
            return next(csv.reader([line], delimiter=separator, strict=True))
        except csv.Error:
            pass  # the quotes are part of the text, or the count of cells will tell
    return line.split(separator) if separator else [line]


class Parser:
    """Reads the records of one source."""

    def __init__(self, feed: Feed[Any], source: Source) -> None:
        layout, settings = feed.layout, feed.settings
        self.feed = feed
        self.ref = source.ref
        self._may_be_json = source.separator is None
        self.encoding = source.encoding or settings.encoding or "utf-8"
        names = source.columns or settings.columns or layout.fields[: None if layout.separator else 1]
        default_separator = settings.separator or layout.separator or ("," if len(names) > 1 else "")
        self._separator = default_separator if source.separator is None else source.separator
        self._columns = match_columns(feed, names)
        self._width = len(names)
        self._arrange = self._arrangement(self._columns, self._width)
        self._utf8 = codecs.lookup(self.encoding).name == "utf-8"
        self.reads_utf8_json = self._utf8 and self._may_be_json
        self._shapes: dict[tuple[str, ...], ObjectShape | None] = {(): None}
        self._last_names: tuple[str, ...] = ()
        self._shape: ObjectShape | LineShape | None = None
        self.line_shape = None
        if self._utf8 and len(self._separator.encode()) == 1 and not self._columns.missing:
            self.line_shape = LineShape(layout, self._separator, self._width, self._columns, self.ref)

    def table(self, values: Sequence[bytes]) -> tuple[Table, Errors]:
        """What `parse` gives for each message, column by column. One that it rejects is left blank."""
        blank: Row = [""] * len(self.feed.layout.fields) + [None, UNSET]
        if len(values) >= FEW:
            self._shape = self._shape or self._usual_shape(values)
        if self._shape is None or len(values) < FEW:
            rows, errors = attempt(self.shortcut, values, blank=blank)
            return [list(map(itemgetter(place), rows)) for place in range(len(blank))], errors
        table, missed = self._shape.table(values)
        if len(missed) > len(values) // 4:
            self._shape = None  # the sender has changed: look again next time
        rows, errors = attempt(self.shortcut, pick(values, missed), blank=blank)
        for column, cells in zip(table, zip(*rows, strict=True), strict=False):
            for place, cell in zip(missed, cells, strict=True):
                column[place] = cell
        return table, {missed[place]: error for place, error in errors.items()}

    def shortcut(self, value: bytes) -> Row:
        """What `parse` gives, and sooner for JSON with the same keys as the last."""
        if value[:1] == b"{" and (shape := self._object_shape(self._last_names)):
            try:
                return shape.row(value)
            except (ValueError, msgspec.DecodeError):
                pass
        return self.parse(value)

    def parse(self, value: bytes) -> Row:
        """The general rule. Raises `Rejected`."""
        try:
            text = value.decode(self.encoding)
        except UnicodeDecodeError as error:
            raise Rejected("bad_encoding", f"byte {error.start} is not {self.encoding}") from None
        if self._may_be_json and "{" in text and _JSON_START.match(text):
            return self._object(text.lstrip("\ufeff"))
        cells: list[Any] = split_line(text.lstrip("\ufeff").rstrip("\r\n"), self._separator)
        if len(cells) != self._width:
            cells = self._fit(cells)
        return self._arrange(cells)

    def _fit(self, cells: list[str]) -> list[str]:
        """Bring a line to the expected width where that is not a guess."""
        layout, width, fields = self.feed.layout, self._width, self._columns.fields
        surplus = len(cells) - width
        if surplus == -1 and layout.optional_last and fields.get(layout.fields[-1]) == [width - 1]:
            return [*cells, ""]
        if surplus > 0 and not "".join(cells[width:]).strip():
            return cells[:width]
        if surplus > 0 and layout.greedy in fields and self._separator == layout.separator:
            start = fields[layout.greedy][0]
            end = start + surplus + 1
            return [*cells[:start], self._separator.join(cells[start:end]), *cells[end:]]
        raise Rejected("malformed", f"{len(cells)} fields separated by {self._separator!r}, not {width}")

    def _arrangement(self, columns: Columns, width: int) -> Callable[[list[Any]], Row]:
        """A function that puts `width` cells in the order of a `Row`."""
        layout, default_ref = self.feed.layout, self.ref
        places = [columns.fields.get(field, [width]) for field in (*layout.fields, "ref")]
        joins = [joined for joined in places if len(joined) > 1]
        ref, kept, missing = places[-1][0], columns.kept, columns.missing
        in_order = itemgetter(*(first for first, *_ in places[:-1]), width + 1, width + 2)

        def arrange(cells: list[Any]) -> Row:
            if missing:
                raise Rejected(layout.required[missing[0]], f"{missing[0]}: no such field")
            for joined in joins:
                cells[joined[0]] = " ".join(cells[place] for place in joined).strip()
            cells += (
                "",
                default_ref,
                {name: cells[place] for name, place in kept.items()} if kept else UNSET,
            )
            if ref < width:
                cells[width + 1] = cells[ref] or default_ref
            row: Row = in_order(cells)
            return row

        return arrange

    def _object(self, text: str) -> Row:
        check_depth(text)
        try:
            members = _decode_object(text)
            names = tuple(members)
            columns, arrange = self._object_plan(names)
            cells: list[Any] = list(members.values())
            for (place,) in columns.fields.values():
                cells[place] = as_cell(cells[place])
            for place in columns.kept.values():
                cells[place] = _as_kept(cells[place])
        except msgspec.DecodeError as error:
            raise Rejected("malformed", str(error)) from None
        self._last_names = names
        return arrange(cells)

    @lru_cache(maxsize=128)  # noqa: B019 - parsers are few, and cached themselves
    def _object_plan(self, names: tuple[str, ...]) -> tuple[Columns, Callable[[list[Any]], Row]]:
        columns = match_columns(self.feed, names)
        return columns, self._arrangement(columns, len(names))

    def _object_shape(self, names: tuple[str, ...]) -> ObjectShape | None:
        """Making a shape is slow, so a sender of ever new keys gets none after the first few."""
        if names not in self._shapes and len(self._shapes) < _MAX_SHAPES and len(names) <= _MAX_KEYS:
            self._shapes[names] = None
            columns = self._object_plan(names)[0]
            if self._utf8 and not columns.missing:
                with suppress(ValueError):
                    self._shapes[names] = ObjectShape(self.feed.layout, names, columns, self.ref)
        return self._shapes.get(names)

    def _usual_shape(self, values: Sequence[bytes]) -> ObjectShape | LineShape | None:
        """The shape of most of a few samples."""
        shapes: list[ObjectShape | LineShape | None] = []
        for value in samples(values):
            self._last_names = ()
            with suppress(Rejected):
                self.parse(value)
                shapes.append(self._object_shape(self._last_names) if self._last_names else self.line_shape)
        return max(shapes, key=shapes.count, default=None)


def _as_kept(value: Raw) -> str | Raw:
    """A JSON value for `extra`. Numbers keep their spelling, and it takes one line, as JSON Lines needs."""
    return _decode_string(value) if bytes(value)[:1] == b'"' else Raw(msgspec.json.format(value, indent=-1))


def as_cell(value: Raw) -> str:
    """A JSON value as a cell. Numbers keep their spelling, so that no digit is lost to a float."""
    literal = bytes(value)
    if literal[:1] == b'"':
        return _decode_string(literal)
    return "" if literal == b"null" else literal.decode()


@lru_cache(maxsize=256)
def parser_for(feed: Feed[Any], source: Source) -> Parser:
    return Parser(feed, source)
