"""Setting values that are written as text: durations, sizes, lists of names and secrets."""

import os
import re
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

_MOST = 36_500 * 86_400_000
"""A hundred years, in milliseconds."""


def _quantity(value: object, units: Mapping[str, int], examples: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *([a-z]*)", str(value).strip().lower())
    if not match or match[2] not in units or not float(match[1]):
        raise ValueError(f"expected an amount above 0 such as {examples}, got {value!r}")
    if (amount := float(match[1]) * units[match[2]]) > _MOST:
        raise ValueError(f"{value!r} is too large: expected an amount such as {examples}")
    return max(1, round(amount))


class Duration(int):
    """Milliseconds, written as `90s`, `24h` or a number of seconds."""

    @classmethod
    def parse(cls, value: object) -> Self:
        units = {"ms": 1, "": 1000, "s": 1000, "m": 60_000, "min": 60_000, "h": 3_600_000, "d": 86_400_000}
        return cls(_quantity(value, units, "90s, 15m, 24h or 7d"))


class Size(int):
    """Bytes, written as `512KiB`, `8MiB` or a number."""

    @classmethod
    def parse(cls, value: object) -> Self:
        units = {"": 1, "b": 1, "kb": 1000, "kib": 1 << 10, "mb": 1000**2, "mib": 1 << 20}
        return cls(_quantity(value, units, "512KiB or 8MiB"))


class Names(tuple[str, ...]):
    """A list of strings, or one string with commas between them."""

    @classmethod
    def parse(cls, value: object) -> Self:
        items = re.split("[,，]", value) if isinstance(value, str) else value
        if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
            raise ValueError(f'expected a list of strings such as ["a", "b"], got {value!r}')
        return cls(item.strip() for item in items if item.strip())


class Secret:
    """A value that no log or traceback can print."""

    def __init__(self, value: str) -> None:
        self._value = value

    @classmethod
    def parse(cls, value: object) -> Self:
        if not isinstance(value, str) or not value:
            raise ValueError("expected text that is not empty, and in quotes in the file")
        return cls(value)

    def reveal(self) -> str:
        return self._value

    def __repr__(self) -> str:
        return "Secret(…)"


def parse_path(value: object) -> Path:
    if not isinstance(value, str | Path) or not value or "\0" in str(value):
        raise ValueError("expected a path")
    return Path(os.path.expanduser(value))  # noqa: PTH111 (pathlib's raises at a `~` that is no user's)


def parse_unit(kind: type[Any], value: object) -> object:
    """The msgspec hook for the types above, and for paths."""
    return parse_path(value) if kind is Path else kind.parse(value)


def reads_back(strptime_format: str, sample: datetime) -> bool:
    """Whether the format spells all of `sample`. One without the year, say, would put everything in 1900."""
    try:
        written = sample.replace(tzinfo=UTC).strftime(strptime_format)
        return datetime.strptime(written, strptime_format).replace(tzinfo=None) == sample
    except (ValueError, re.error):
        return False


def now() -> int:
    """Unix milliseconds by this machine's clock."""
    return time.time_ns() // 1_000_000
