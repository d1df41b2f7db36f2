"""The one number grammar, which serves calls, phones and masking."""

import re
from collections.abc import Sequence
from typing import Any

from ...dicts.numbers import FACTS
from ...dicts.ranges import Ranges, load_ranges
from ...schemas.phones import NumberType, PhoneNumber
from ...schemas.settings import Settings
from ..markup import INVISIBLE, has_no_markup, strip_markup, strip_with_offsets
from .folding import FOLDED, NUMERALS, fold
from .grammar import EXTENSION, USUAL
from .scanner import Found, digits_of, is_plain_mobile, scan
from .usual import read_usual

__all__ = ["DIAL_PREFIXES", "find_phones", "is_plain_mobile", "numbers_in", "read_number"]

DIAL_PREFIXES = FACTS.dial_prefixes

_DEFAULTS = Settings()
_SHORTEST = 3
_is_botched_mobile = re.compile(r"1[3-9](?:[0-9]{7,8}|[0-9]{10})|1[0-2][0-9]{9}").fullmatch
"""A digit too few, too many or wrong: the commonest wrong numbers, and no other kind's shape."""
_is_usual = USUAL.fullmatch
_needs_care = re.compile(f"[<&{INVISIBLE}{FOLDED}{NUMERALS}]").search
_THOUSANDS = re.compile(r"\s*+(1[3-9](?:,\d{3}){3})(?:\.0+)?\s*+", re.ASCII)
_LEADER = re.compile(r"(?i:\W*+(?:tel:)?)")
_TRAILER = re.compile(r"(?:\.0+)?\W*+")


def find_phones(
    text: str, *, default_area_code: str | None = None, settings: Settings = _DEFAULTS
) -> list[PhoneNumber]:
    """Every phone number in a contact cell, in order. `settings` may name dictionaries of your own."""
    return numbers_in(text, load_ranges(settings), default_area_code)


def numbers_in(cell: str, ranges: Ranges, area_code: str | None) -> list[PhoneNumber]:
    """`find_phones`, for a caller that holds the table."""
    if usual := read_usual(cell, ranges):
        return usual
    numbers = []
    for number, extension, kind, start, end in _scan_cell(cell, area_code):
        province, city, code, zip_code, operator = ranges.locate(number)
        numbers.append(
            PhoneNumber(number, extension, kind, province, city, code, zip_code, operator, (start, end))
        )
    return numbers


def read_number(
    field: str, default_area_code: str | None = None, strip_prefixes: Sequence[str] = DIAL_PREFIXES
) -> tuple[str, NumberType] | None:
    """The number and type of a field that holds one whole number and no other words or digits.

    A mobile may follow one of `strip_prefixes`. A local number is whole only with `default_area_code`.
    """
    if usual := _is_usual(field):
        kind: Any = usual.lastgroup
        return usual[kind].replace("-", "").replace(" ", ""), kind
    if _is_botched_mobile(field):
        return None
    text = fold(strip_markup(field)) if _needs_care(field) else field
    digits = digits_of(text)
    if len(digits) < _SHORTEST:
        return None
    prefix = digits[:-11].removeprefix("00").removeprefix("86")
    dialled = prefix and is_plain_mobile(digits[-11:]) and not any(map(str.isalpha, text))
    if dialled and (digits[:-11] in strip_prefixes or prefix in strip_prefixes):
        return digits[-11:], "cell_phone"
    found = scan(text, default_area_code) or _with_thousands(text)
    if len(found) != 1 or (dialled and digits[:-11] in DIAL_PREFIXES):
        return None
    number, extension, kind, start, end = found[0]
    if extension and (suffix := EXTENSION.match(text, end)):
        end = suffix.end()
    if kind == "landline_phone" and number[0] != "0":
        return None
    return (number, kind) if _LEADER.fullmatch(text, 0, start) and _TRAILER.fullmatch(text, end) else None


def _scan_cell(cell: str, area_code: str | None) -> list[Found]:
    if not _needs_care(cell):
        return scan(cell, area_code) or _with_thousands(cell)
    if has_no_markup(cell):
        return scan(fold(cell), area_code)
    text, starts, ends = strip_with_offsets(cell)
    return [
        (number, extension, kind, starts[start], ends[end - 1])
        for number, extension, kind, start, end in scan(fold(text), area_code)
    ]


def _with_thousands(cell: str) -> list[Found]:
    """A spreadsheet writes `13,800,138,000`. With anything beside it, that would be an amount."""
    match = _THOUSANDS.fullmatch(cell)
    return [(digits_of(match[1]), None, "cell_phone", *match.span(1))] if match else []
