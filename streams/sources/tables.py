"""From the lines of a table or of JSON to chunks, leaving out titles, headers and empty rows."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, repeat
from typing import Any

import msgspec
from msgspec.structs import replace

from ...processors.columns import match_columns
from ...processors.feed import Feed
from ...processors.rejects import RAW_START
from ...schemas.errors import InputError
from ...schemas.records import Chunk, Source
from ...schemas.units import now
from .framing import join_quoted, join_running
from .layouts import HEADER_WITHIN, SEPARATORS, Plan, default_columns, find_plan, header_in
from .misfits import misfit, shown
from .text import Batch, size_of

_SAMPLE = 1000
_BOM = "\ufeff".encode()
_QUOTED = re.compile(rb'"((?:[^"]|"")*+)"').fullmatch
_decode_keys = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


@dataclass(frozen=True)
class Reading:
    """One file or sheet being read for a feed."""

    feed: Feed[Any]
    file: str
    note: Callable[[str], None]
    """Told of whatever is left out."""

    def text(self, batches: Iterator[Batch]) -> Iterator[Chunk]:
        """Delimited lines."""
        feed, layout, limit = self.feed, self.feed.layout, self.feed.settings.max_record
        given = feed.settings.separator
        separators = [given] if given else [*filter(None, dict.fromkeys([layout.separator, *SEPARATORS]))]
        plan, batches = self._plan(batches, separators, framed=False)
        if layout.multiline and len(plan.separator) > 1:
            marks = min(len(plan.columns), len(layout.fields) - layout.optional_last) - 1
            batches = _without([*plan.titles, *filter(None, [plan.header])], batches)
            batches = join_running(batches, plan.separator, marks, limit)
        elif len(plan.separator) < 2:
            batches = join_quoted(batches, plan.separator or ",", len(plan.columns), limit)
        return self._rows(plan, batches)

    def rows(self, batches: Iterator[Batch]) -> Iterator[Chunk]:
        """Whole rows as CSV."""
        return self._rows(*self._plan(batches, [","], framed=True))

    def objects(self, batches: Iterable[Batch]) -> Iterator[Chunk]:
        """JSON objects."""
        checked = False
        for batch in batches:
            batch = _filled(batch, b"")
            if batch.values and not checked:
                checked = self._check_keys(batch.values[:_SAMPLE])
            yield from self.chunks(batch, Source(self.file, encoding="utf-8"))

    def chunks(self, batch: Batch, source: Source) -> Iterator[Chunk]:
        """The batch as one chunk, except that a record over the limit is cut and stands alone."""
        values, lines = batch
        limit, arrival, start = self.feed.settings.max_record, now(), 0
        oversized = []
        if max(map(len, values), default=0) > limit:
            oversized = [place for place, value in enumerate(values) if len(value) > limit]
        for place in [*oversized, len(values)]:
            if start < place:
                yield Chunk(values[start:place], [arrival] * (place - start), source, lines[start:place])
            if place < len(values):
                cut = replace(source, oversize=size_of(values[place]))
                yield Chunk([values[place][:RAW_START]], [arrival], cut, lines[place : place + 1])
            start = place + 1

    def name_left_out(self, names: Iterable[str]) -> None:
        if left_out := [name for name in match_columns(self.feed, [*names]).left_out if name]:
            self.note(f"Columns left out (--keep keeps them): {shown(self.feed, left_out)}")

    def _plan(
        self, batches: Iterator[Batch], separators: Sequence[str], framed: bool
    ) -> tuple[Plan, Iterator[Batch]]:
        """Read no further than it takes to find the plan, since a pipe may be slow."""
        read: list[Batch] = []
        rows: list[bytes] = []
        junk = "".join(separator for separator in separators if separator.isascii()).encode()
        for batch in batches:
            if filled := _filled(batch, junk).values:
                rows += filled[:_SAMPLE]
            if rows:
                read.append(batch)
            if filled and (plan := find_plan(self.feed, rows, separators) or self._quoted(read, framed)):
                return plan, chain(read, batches)
            if len(rows) >= HEADER_WITHIN:
                break
        if rows:
            raise misfit(self.feed, self.file, rows, separators)
        return Plan("", default_columns(self.feed)), batches

    def _quoted(self, read: list[Batch], framed: bool) -> Plan | None:
        """The plan of a table in which the header, or every record, has a line break in quotes."""
        for separator in () if framed else (self.feed.settings.separator or ",\t;")[:3]:
            joined = join_quoted(read, separator, 0, self.feed.settings.max_record)
            rows = [row for batch in joined for row in _filled(batch, b"").values[:_SAMPLE]]
            if (plan := find_plan(self.feed, rows, [separator])) and plan.separator:
                return plan
        return None

    def _rows(self, plan: Plan, batches: Iterable[Batch]) -> Iterator[Chunk]:
        feed, separator = self.feed, plan.separator
        usual = plan.header is None and not feed.settings.columns and separator == feed.layout.separator
        # In the usual layout a line may be JSON too, as on the raw topic.
        source = Source(self.file, None if usual else plan.columns, None if usual else separator, "utf-8")
        self.name_left_out(plan.columns)
        if plan.titles:
            self.note(f"Rows left out above the header of {self.file}: {len(plan.titles)}")
        given = [plan.header] if plan.header and feed.settings.columns else []
        for batch in _without([*given, *plan.titles], batches):
            values, lines = _filled(batch, separator.encode() if separator.isascii() else b"")
            if not separator:
                values = [*map(_unquoted, values)]
            start = 0
            for place, names in self._headers(plan, values):
                yield from self.chunks(Batch(values[start:place], lines[start:place]), source)
                source, start = replace(source, columns=names), place + 1
            yield from self.chunks(Batch(values[start:], lines[start:]), source)

    def _headers(self, plan: Plan, values: Sequence[bytes]) -> Iterator[tuple[int, tuple[str, ...]]]:
        """Each header and its place. Files that were joined end to end may differ in their columns."""
        if plan.header is None or self.feed.settings.columns:
            return
        field_named = self.feed.layout.field_named
        word = next(name for name in plan.columns if field_named(name) not in (None, "ref")).encode()
        if word not in b"\n".join(values):
            return
        for place, value in enumerate(values):
            if word in value and (names := header_in(self.feed, value, plan.separator)):
                if value.removeprefix(_BOM) == plan.header:
                    yield place, plan.columns
                elif sum(bool(name and name in plan.columns) for name in {*names}) > 1:
                    yield place, tuple(names)

    def _check_keys(self, values: Sequence[bytes]) -> bool:
        keys: dict[tuple[str, ...], None] = {}
        for value in values:
            try:
                keys[tuple(_decode_keys(value))] = None
            except (ValueError, RecursionError, msgspec.DecodeError):
                continue  # the parser will reject it
        found = [match_columns(self.feed, names) for names in keys]
        names = [*dict.fromkeys(chain.from_iterable(keys))]
        hopeless = len(values) >= HEADER_WITHIN or not any(set(each.fields) - {"ref"} for each in found)
        if names and hopeless and all(each.missing for each in found):
            raise InputError(
                f"{self.file} does not fit the feed {self.feed.name}: its objects have no key for "
                f"{' or '.join(found[0].missing)}.\nFound the keys: {shown(self.feed, names)}\n"
                "Rename the keys, or save the records as CSV and name its columns with --columns."
            )
        self.name_left_out(names)
        return bool(keys)


def _filled(batch: Batch, separators: bytes) -> Batch:
    """Without the rows that hold nothing but separators, quotes and white space."""
    junk = b' \t\r\n\x1a"' + separators
    if all(map(bytes.lstrip, batch.values, repeat(junk))):
        return batch
    return _select(batch, [bool(value.lstrip(junk)) for value in batch.values])


def _without(rows: Iterable[bytes], batches: Iterable[Batch]) -> Iterator[Batch]:
    unwanted = {mark + row for row in rows for mark in (b"", _BOM)}
    for batch in batches:
        clear = not unwanted or unwanted.isdisjoint(batch.values)
        yield batch if clear else _select(batch, [value not in unwanted for value in batch.values])


def _select(batch: Batch, wanted: list[bool]) -> Batch:
    return Batch([*compress(batch.values, wanted)], [*compress(batch.lines, wanted)])


def _unquoted(value: bytes) -> bytes:
    """The cell of a row that has only one."""
    quoted = value.startswith(b'"') and _QUOTED(value)
    return quoted[1].replace(b'""', b'"') if quoted else value
