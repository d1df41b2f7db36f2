"""Call records: two numbers, two times and a duration."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property, partial
from itertools import groupby
from operator import itemgetter
from typing import NoReturn

import numpy as np
from msgspec.json import encode

from ...dicts.columns import column_names
from ...dicts.ranges import NOWHERE, Place, Ranges, load_ranges
from ...schemas.calls import KEY_FIELDS, REASONS, Call, CallSettings
from ...schemas.errors import Rejected
from ...schemas.settings import Settings
from ..batches import Memo
from ..blobs import Blobs, Numbers
from ..clock import Clock, Time
from ..columnar.feed import ColumnFeed, Parts, Sieve
from ..columnar.text import characters, matches, number
from ..feed import Layout, Row
from ..numbers import DIAL_PREFIXES, is_plain_mobile, read_number
from ..times import parse_duration

SLACK = 60
"""By how many seconds a duration may exceed end minus start, since some switches bill by the minute."""
_NULLS = {"", "\\n", "null", "none", "nan", "nat", "n/a", "-"}
_LONGEST = 1 << 40
"""Longer than the calendar, and safe in numpy."""


class Calls(ColumnFeed[CallSettings]):
    name = "calls"
    layout = Layout(
        fields=(
            *("caller_name", "callee_name", "caller", "callee", "start", "end", "duration"),
            *("caller_location", "callee_location"),
        ),
        separator=",",
        required=dict.fromkeys(("caller", "callee", "start"), "missing_field"),
        names=column_names("calls"),
        numeric=("duration",),
        dropped=("caller_name", "callee_name"),
    )
    record_type = Call
    settings_type = CallSettings
    reasons = REASONS

    def __init__(self, settings: CallSettings, shared: Settings) -> None:
        super().__init__(settings, shared)
        self._clock = Clock(settings.timezone, settings.time_format)
        self._prefixes = DIAL_PREFIXES if settings.strip_prefixes is None else settings.strip_prefixes
        self._short = Memo(lambda text: read_number(text, settings.default_area_code, self._prefixes))
        self._blocked = re.compile(_any_of(settings.blocked) if settings.blocked else "^,")
        self._blocked_bytes = re.compile(self._blocked.pattern.encode())
        self._durations, self._locations = Memo(_seconds), Memo(_given)
        self._location_jsons = Memo(lambda text: encode(_given(text)))
        # A key is a JSON array of these, with times in Unix seconds. Its digest is stored, as `id`.
        places = [place for place, field in enumerate(KEY_FIELDS) if field in settings.key]
        self._key = itemgetter(*places) if places[1:] else itemgetter(slice(places[0], places[0] + 1))
        self._needs_ref = "ref" in settings.key

    def validate(self, row: Row, arrival: int) -> tuple[bytes, Call]:
        _, _, caller, callee, start, end, duration, origin, destination, ref, extra = row
        if self._needs_ref and ref is None:
            _no_ref()
        caller = caller if is_plain_mobile(caller) else self._number("caller", caller)
        callee = callee if is_plain_mobile(callee) else self._number("callee", callee)
        self._check_parties(caller, callee)
        began, start, ended, end, duration = self._span(start, end, self._durations[duration])

        here, there = self._ranges.locate(caller), self._ranges.locate(callee)
        origin = self._locations[origin] or here.province
        destination = self._locations[destination] or there.province
        key = encode(self._key((caller, callee, began, ended, duration, origin, destination, ref)))
        return key, Call(
            "", ref, extra, caller, callee, start, end, duration,
            origin, here.province, here.city, here.operator,
            destination, there.province, there.city, there.operator,
        )  # fmt: skip

    def _number(self, field: str, text: str) -> str:
        if len(text) < 7:  # service numbers, extensions and words for nothing are few, and come often
            found = self._short[text]
        else:
            found = read_number(text, self.settings.default_area_code, self._prefixes)
        if found is None:
            if not _given(text):
                raise Rejected("missing_field", f"{field}: empty")
            problem = "a spreadsheet has rounded its digits away" if "E+" in text else "not a phone number"
            raise Rejected("bad_number", f"{field}: {problem}")
        if found[1] != "cell_phone" and self.settings.numbers == "mobile":
            raise Rejected("bad_number", f"{field}: not a mobile, and numbers is set to mobile")
        return found[0]

    def _check_parties(self, caller: str, callee: str) -> None:
        if self._blocked.search(f"{caller},{callee}"):
            party = "caller" if self._blocked.search(caller) else "callee"
            raise Rejected("blocked_number", f"{party}: contains digits listed in blocked")
        if caller == callee:
            raise Rejected("same_number", "callee: the same as caller")

    def _span(self, start_text: str, end_text: str, duration: int | None) -> tuple[int, str, int, str, int]:
        """The start's `Time`, the end's and the duration. Either of the last two is derived if missing."""
        start, end = self._time("start", start_text), self._time("end", end_text)
        if start is None:
            raise Rejected("missing_field", "start: empty")
        if end is None and duration is None:
            raise Rejected("missing_field", "end and duration: both are empty")
        if end is not None:
            if end[0] < start[0] + max(0, (duration or 0) - SLACK) and self._clock.went_back(end[0]):
                end = self._clock.parse(end_text, fold=1)
            if end[0] < start[0]:
                raise Rejected("bad_time", "end: before start")
            duration = end[0] - start[0] if duration is None else duration
        if duration is None or duration <= 0:
            problem = "not a number of seconds" if duration else "not above 0"
            raise Rejected("bad_duration", f"duration: {problem}")
        if end is None:
            try:
                end = start[0] + duration, self._clock.show(start[0] + duration)
            except ValueError:
                raise Rejected("bad_duration", "duration: ends after the year 9999") from None
        elif duration > end[0] - start[0] + SLACK:
            raise Rejected("bad_duration", "duration: over a minute longer than end minus start")
        return start[0], start[1], end[0], end[1], duration

    def _time(self, field: str, text: str) -> Time | None:
        try:
            return self._clock.read(text) if text else None
        except ValueError as error:
            if _given(text):
                raise Rejected("bad_time", f"{field}: {error}") from None
            return None

    def validate_columns(
        self, fields: Sequence[Blobs], refs: Blobs | bytes, sieve: Sieve
    ) -> tuple[Parts, Parts]:
        """The steps of `validate`, a column at a time. Each takes only its odd rows to the general rule."""
        _, _, callers, callees, starts, ends, durations, origins, destinations = fields
        if self._needs_ref:
            refs = Blobs.join(Blobs.blank(len(callers)), refs)
            sieve.ask(refs.equal(b"null"), lambda _: _no_ref(), refs)
        callers, here = self._parties("caller", callers, sieve)
        callees, there = self._parties("callee", callees, sieve)
        blocked = matches(self._blocked_bytes, Blobs.join(callers, b",", callees, b"\n"))
        sieve.ask(blocked | callers.equal(callees), self._check_parties, callers, callees)
        began, starts, ended, ends, durations = self._spans(starts, ends, durations, sieve)

        origins, destinations = self._located(origins, here), self._located(destinations, there)
        key: Parts = []
        for part in self._key((callers, callees, began, ended, durations, origins, destinations, refs)):
            json = Blobs.of_numbers(part) if isinstance(part, np.ndarray) else part
            key += (b",", b'"', json, b'"') if part is callers or part is callees else (b",", json)
        return [b"[", *key[1:], b"]"], [
            b',"caller":"', callers, b'","callee":"', callees,
            b'","start":"', starts, b'","end":"', ends, b'","duration":', durations,
            b',"caller_location":', origins, self._places.caller.take(here),
            b',"callee_location":', destinations, self._places.callee.take(there), b"}",
        ]  # fmt: skip

    def _parties(self, field: str, texts: Blobs, sieve: Sieve) -> tuple[Blobs, Numbers]:
        """The numbers, and where each stands in `_places`."""
        rows, plain = characters(texts, b"13000000000", b"19999999999")
        index = np.frombuffer(self._ranges.index, np.uint16)
        places = index.take(number(rows, *range(7)) * plain).astype(np.int64)
        odd, numbers = sieve.ask(~plain, partial(self._number, field), texts)
        places[odd] = [self._places.number_of(self._ranges.locate(each)) for each in numbers]
        return texts.replace(odd, Blobs.of_texts(numbers)), places

    def _spans(
        self, starts: Blobs, ends: Blobs, durations: Blobs, sieve: Sieve
    ) -> tuple[Numbers, Blobs, Numbers, Blobs, Blobs]:
        """What `_span` gives, as columns."""
        (began, good_start), (ended, good_end) = map(self._clock.read_column, (starts, ends))
        spellings, which = durations.distinct()
        given = self._durations.each(spellings.texts())
        seconds = np.array([duration or 0 for duration in given])[which]
        plain = good_start & good_end & (ended >= began) & (seconds > 0) & (seconds <= ended - began + SLACK)
        odd, spans = sieve.ask(~plain, self._span, starts, ends, np.array(given, object)[which])
        if spans:
            began[odd], shown_starts, ended[odd], shown_ends, seconds[odd] = zip(*spans, strict=True)
            starts = starts.replace(odd, Blobs.of_texts(shown_starts))
            ends = ends.replace(odd, Blobs.of_texts(shown_ends))
        return began, starts, ended, ends, Blobs.of_numbers(seconds)

    def _located(self, sent: Blobs, places: Numbers) -> Blobs:
        """Each location as JSON: as it was sent, or else the number's province."""
        spellings, which = sent.distinct()
        given = Blobs.of(self._location_jsons.each(spellings.texts()))
        choices = Blobs.chain([given, self._places.provinces])
        return choices.take(np.where(given.sizes[which] > len('""'), which, len(given) + places))

    @cached_property
    def _ranges(self) -> Ranges:
        return load_ranges(self.shared)

    @cached_property
    def _places(self) -> "_Places":
        return _Places(self._ranges)


class _Places:
    """The JSON of every place, numbered as the ranges number them."""

    def __init__(self, ranges: Ranges) -> None:
        places = [*ranges.places, *ranges.areas.values(), NOWHERE]
        self._numbers = {place: number for number, place in enumerate(places)}
        provinces, cities, _, _, operators = (
            Blobs.of([*map(encode, each)]) for each in zip(*places, strict=True)
        )
        self.provinces = provinces
        self.caller, self.callee = (
            Blobs.join(
                *(b',"%b_province":' % party, provinces, b',"%b_city":' % party, cities),
                *(b',"%b_operator":' % party, operators),
            )
            for party in (b"caller", b"callee")
        )

    def number_of(self, place: Place) -> int:
        """One that is not listed has an area code and nothing else."""
        return self._numbers.get(place) or self._numbers[NOWHERE]


def _no_ref() -> NoReturn:
    raise Rejected("missing_field", "ref: empty, and the key needs it")


def _any_of(runs: Collection[str]) -> str:
    """A pattern that branches digit by digit, so that a long list is searched as fast as a short one."""
    if "" in runs:
        return ""
    groups = groupby(sorted(runs), itemgetter(0))
    return f"(?:{'|'.join(digit + _any_of([run[1:] for run in group]) for digit, group in groups)})"


def _given(text: str) -> str:
    """The text, trimmed, unless it is a database's or a dataframe's word for nothing."""
    text = text.strip()
    return "" if text.lower() in _NULLS else text


def _seconds(duration: str | float) -> int | None:
    """To the nearest second, though never down to 0. None if it is missing, and -1 if it is no duration."""
    text = _given(str(duration))
    seconds = parse_duration(text)
    if seconds is None:
        return -1 if text else None
    return max(1, int(min(seconds + 0.5, _LONGEST))) if seconds > 0 else 0


FEED = Calls
