"""Written times as instants in one time zone."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from .batches import Memo
from .blobs import Blobs
from .columnar.text import characters, number
from .times import parse_time

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ISO = re.compile(r"([\d-]{10}[T ]\d\d:)([0-5]\d:[0-5]\d)(?:\.\d{1,9})?(Z|[-+]\d\d:?\d\d|)", re.ASCII)
_SECOND = timedelta(seconds=1)
_MINUTES_AND_SECONDS = [f"{minute:02}:{second:02}" for minute in range(60) for second in range(60)]
_PAST_THE_HOUR = {shown: (seconds, shown) for seconds, shown in enumerate(_MINUTES_AND_SECONDS)}

Time = tuple[int, str]
"""Unix seconds, and `YYYY-MM-DD HH:MM:SS` in the clock's zone."""


class Clock:
    """Reads written times into one zone. Fractions of a second are dropped."""

    def __init__(self, zone: str, time_format: str | None = None) -> None:
        self._zone, self._format = ZoneInfo(zone), time_format
        self._hours = Memo(self._whole_hour)
        self._compact_hours = Memo(partial(self._whole_hour, colon=""))
        self._offset_hours = Memo(lambda parts: None if time_format else self._whole_hour(*parts))
        self._others = Memo(self._time_or_problem)
        self._days = Memo(self._whole_day)
        self._shown_hours = Memo(lambda hour: self._hours[self._show(hour * 3600)[:-5]])

    def read(self, text: str) -> Time:
        """What `parse` gives. An hour is parsed once, and its minutes and seconds are looked up."""
        past = hour = None
        if len(text) == 14 and text.isdigit():
            if past := _PAST_THE_HOUR.get(f"{text[10:12]}:{text[12:]}"):
                hour = self._compact_hours[text[:10]]
        elif len(text) <= 20 and (past := _PAST_THE_HOUR.get(text[-5:])):
            hour = self._hours[text[:-5]]
        elif iso := _ISO.fullmatch(text):
            past, hour = _PAST_THE_HOUR[iso[2]], self._offset_hours[iso.group(1, 3)]
        if past and hour:
            return hour[0] + past[0], hour[1] + past[1]
        if isinstance(time := self._others[text], str):
            raise ValueError(time)
        return time

    def parse(self, text: str, fold: int = 0) -> Time:
        """The general rule. Raises `ValueError`. `fold=1` picks the later, where clocks went back."""
        moment = self._formatted(text) or parse_time(text)
        if isinstance(moment, int):
            return moment, self.show(moment)
        if not isinstance(moment, datetime):
            raise ValueError("has no time of day")
        if moment.tzinfo is None:
            earlier, later = moment.replace(tzinfo=self._zone), moment.replace(tzinfo=self._zone, fold=1)
            if later.timestamp() < earlier.timestamp():
                raise ValueError(f"was skipped when the clocks of {self._zone} went forward")
            moment = later if fold else earlier
        seconds = (moment - _EPOCH) // _SECOND
        return seconds, self._show(seconds)

    def show(self, seconds: int) -> str:
        """Raises `ValueError` past the year 9999."""
        hour = self._shown_hours[seconds // 3600]
        if hour and 0 <= seconds - hour[0] < 3600:
            return hour[1] + _MINUTES_AND_SECONDS[seconds - hour[0]]
        return self._show(seconds)

    def went_back(self, seconds: int) -> bool:
        """Whether the clocks showed this time twice."""
        moment = datetime.fromtimestamp(seconds, self._zone)
        return moment.utcoffset() != moment.replace(fold=1).utcoffset()

    def read_column(self, texts: Blobs) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """The Unix seconds of the texts that are already spelled as they come out, and which those are."""
        rows, fits = characters(texts, b"1000-00-00 00:00:00", b"9999-19-39 29:59:59")
        day, hours = number(rows, 0, 1, 2, 3, 5, 6, 8, 9) * fits, number(rows, 11, 12)
        ordered = np.sort(day)
        days = np.append(ordered[:-1][ordered[:-1] != ordered[1:]], ordered[-1])
        midnights = np.array(self._days.each(days.tolist()))[days.searchsorted(day)]
        seconds = midnights + hours * 3600 + number(rows, 14, 15) * 60 + number(rows, 17, 18)
        return seconds, fits & (midnights != 0) & (hours < 24)

    def _time_or_problem(self, text: str) -> Time | str:
        """Problems are remembered too: a sender's stand-in for no time comes again and again."""
        try:
            return self.parse(text)
        except ValueError as error:
            return str(error)

    def _whole_hour(self, head: str, offset: str = "", colon: str = ":") -> Time | None:
        """The start of the hour that `head` names, if minutes and seconds after it just add on."""
        with suppress(ValueError):
            seconds, shown = self.parse(f"{head}00{colon}00{offset}")
            later = self.parse(f"{head}59{colon}58{offset}")
            if shown[-5:] == "00:00" and later == (seconds + 3598, shown[:-5] + "59:58"):
                return seconds, shown[:-5]
        return None

    def _whole_day(self, day: int) -> int:
        """The midnight of `YYYYMMDD`, or 0 unless that is a real day of 24 hours."""
        written = f"{day // 10000}-{day // 100 % 100:02}-{day % 100:02} "
        first, last = self._hours[written + "00:"], self._hours[written + "23:"]
        if first and last and last[0] - first[0] == 23 * 3600 and first[1].startswith(written):
            return first[0]
        return 0

    def _show(self, seconds: int) -> str:
        try:
            return datetime.fromtimestamp(seconds, self._zone).isoformat(" ")[:19]
        except (ValueError, OverflowError, OSError):
            raise ValueError("lies outside the calendar") from None

    def _formatted(self, text: str) -> datetime | None:
        try:
            return datetime.strptime(text.strip(), self._format) if self._format else None
        except ValueError:
            return None
