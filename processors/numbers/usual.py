"""A shortcut in front of the scanner.

Most cells are a list of usual spellings, perhaps with a name before it and a remark after.
"""

import re

from ...dicts.ranges import Ranges
from ...schemas.phones import NumberType, PhoneNumber
from .context import CODES, label_before
from .folding import NUMERALS
from .grammar import USUAL
from .scanner import digits_of

_WORDS = rf"(?:(?![{NUMERALS}])[\u4e00-\u9fff]){{1,6}}+"
_name = re.compile(rf"{_WORDS}[ ：]?").match
_listed = re.compile(
    rf"""(?!086)  # which may be the country code
    (?:{USUAL.pattern} | [(（](0(?:[3-9]\d\d[)）][1-9]\d{{6,7}}|(?:10|2\d)[)）][1-9]\d{{7}})))
    (?:[转-](\d{{1,6}}))?  # an extension
    (?:\Z | [、，；,;/]\ ? | （{_WORDS}）\Z)""",
    USUAL.flags,
).match


def read_usual(cell: str, ranges: Ranges) -> list[PhoneNumber] | None:
    """The numbers that the scanner would find, or None for a cell of another kind."""
    numbers, at = [], 0
    if cell >= "一" and (name := _name(cell)) and label_before(cell, name.end()) not in CODES:
        at = name.end()
    while usual := _listed(cell, at):
        mobile, landline, bracketed, extension = usual.groups()
        kind: NumberType = "cell_phone" if mobile else "landline_phone"
        if mobile:
            number, span = mobile if len(mobile) == 11 else digits_of(mobile), (at, usual.end(1))
        elif landline:
            number, span = landline.replace("-", ""), (at, usual.end(2))
        else:
            number, span = digits_of(bracketed), (at, usual.end(3))
        province, city, code, zip_code, operator = ranges.locate(number)
        numbers.append(PhoneNumber(number, extension, kind, province, city, code, zip_code, operator, span))
        if (at := usual.end()) == len(cell):
            return numbers
    return None
