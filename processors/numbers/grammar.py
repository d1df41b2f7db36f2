"""The shapes of numbers in folded text.

`TOKEN` takes every run of digits whole, as a number or as something else, so no search starts inside one.
"""

import re
from collections.abc import Iterable

from ...dicts.numbers import FACTS


def _any_of(numbers: Iterable[object], between: str = "") -> str:
    shapes = (between.join(map(str, str(number))).replace("x", r"\d") for number in numbers)
    return f"(?:{'|'.join(shapes)})"


GAP = r"[\s-]*+"
_END = r"(?!\d)"
MARKS = r"\s\-._/|·•・‧*~〜+一)）】〕\]"
"""What people put between the parts of a number, as the inside of a character class."""
_MARK = f"[{MARKS}]"

PLAIN_MOBILE = r"1[3-9]\d{9}"
_AREA = r"(?:10|2\d|[3-9]\d\d)"
_OPEN = r"(?:[(（](?=[+\d\s-]{2,8}[)）]))"
_COUNTRY = (
    rf"(?=[+0(（\s]{{0,7}}+86){_OPEN}?(?:\+\s?(?:00?)?|00?\s?)?{_OPEN}?86{_MARK}*+(?:[(（]0[)）]{GAP})?"
)

_A_DATE_NEXT = r"20[0-3]\d(?:年|[-./][01]?\d[-./])"
_MONTH_AND_DAY = rf"(?:0{GAP}[1-9]|1{GAP}[0-2]){GAP}(?:[0-2]{GAP}\d|3{GAP}[01])"
PROVINCE = _any_of(FACTS.id_provinces, GAP)
ID_NUMBER = (
    rf"(?=(?:\d{GAP}){{17}}){PROVINCE}(?:{GAP}\d){{4}}{GAP}(?:1{GAP}9|2{GAP}0)(?:{GAP}\d){{2}}{GAP}{_MONTH_AND_DAY}"
    rf"(?:{GAP}\d){{3}}{GAP}"
    rf"(?:\d(?=(?:{PLAIN_MOBILE}|[1-6]\d{{5}}(?:19|20)\d{{9}}[\dXx])?{_END}|{_A_DATE_NEXT})|[Xx×*])"
)

# A line break that was lost leaves two numbers with nothing between them.
_NEXT_NUMBER = rf"(?=(?:{PLAIN_MOBILE}){{1,5}}{_END}|0{_AREA}-\d{{7}}|{_A_DATE_NEXT}|(?=\d{{17}}){ID_NUMBER})"


def _row_of_locals(length: int) -> str:
    local = rf"[2-9]\d{{{length - 1}}}"
    return rf"{local}(?=(?:{local}){{1,5}}{_END})"


_SPACED_MOBILE = rf"1{GAP}[3-9](?:{GAP}\d){{9}}{_END}"
_FOUR_MORE = rf"[\s-]\d{{4}}{_END}"
# In `1502 138 0013 8000`, 1502 is a room, unless the last four digits open another mobile.
_AFTER_A_ROOM = (
    rf"(?<=\D[01]\d\d[\s-]\d{{4}})(?={_FOUR_MORE})(?!(?:[\s-]{_SPACED_MOBILE}){{1,5}}(?!{_FOUR_MORE}))"
)
_MOBILE = rf"""
    {PLAIN_MOBILE}(?:{_END}|{_NEXT_NUMBER})
  | 1[3-9]\d{_MARK}++\d{{4}}{_MARK}++\d{{4}}{_END}
  | 1[3-9]\d\d\.\d{{4}}\.\d{{3}}{_END}
  | 1[3-9]\d[)）]\s?\d{{8}}{_END}
  | 1[3-9]\d[,，、。]\d{{4}}[,，、。]\d{{4}}{_END}
  | {_SPACED_MOBILE}(?!{_AFTER_A_ROOM})
"""
_SUBSCRIBER = rf"""
    [1-9]\d{{6,7}}{_END}
  | (?<!\d)(?:[2-9]\d{{6,7}}{_NEXT_NUMBER}|{_row_of_locals(8)}|{_row_of_locals(7)})
  | [1-9]\d{{2,3}}[\s.-]++\d{{4}}{_END}
  | [1-9](?:{GAP}\d){{6,7}}{_END}
"""
_LOCAL = rf"""
    [2-9]\d{{6,7}}{_END}
  | (?<=\d)(?:{_row_of_locals(8)}|{_row_of_locals(7)})
  | (?<![\d-])(?!20\d\d[\s-][012]\d)[2-9]\d{{2,3}}[\s-]\d{{4}}
    (?:(?![-.]?\d|{GAP}\d{{3}})  # or its second half may be the start of another number
      |(?=\s++(?:{PLAIN_MOBILE}|0{_AREA}-\d{{7}}))
      |(?<=\d{{4}}.{{5}})(?=\s[2-9]\d{{3}}\s\d{{4}}(?![\s-]?\d)))
"""

_OLD_ID = rf"{PROVINCE}\d{{4}}[\s-]++\d{{6}}[\s-]++\d{{3}}{_END}"
_CARD = (
    rf"[3-69]\d{{3}}(?:(?:[\s-]++\d{{4}}){{3}}(?:[\s-]++\d{{1,3}}(?![\s-]?\d))?"
    rf"|\d\d[\s-]++(?![48]00\d{{7}}{_END})\d{{10}}(?:\d{{3}})?){_END}"
)
_DATE = r"(?:19|20)\d\d(?:[-/.][01]?\d[-/.][0-3]?\d|(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01]))" + _END
_DECIMAL = r"(?:0|\d{2,6}+)\.\d++"

_EXTENSION = rf"""
    (?:(?:[(（]总机[)）])?[\s,，(（-]{{0,3}}+
        (?i:{"|".join(map(re.escape, FACTS.extension_words))})[\s.:：(（-]{{0,3}}+
      |\s?-{{1,2}}\s?|[\s,，(（]{{1,2}}(?=\d{{1,6}}分机))
    (?P<extension>\d{{1,6}}+)(?!\d|-\d|\s\d{{4}}\s\d{{4}})
"""

_DIALLED = rf"(?:0|{_any_of(FACTS.dial_prefixes)}{GAP}(?={PLAIN_MOBILE}{_END}))"
_SHORT = _any_of(FACTS.hotlines + FACTS.emergency)
_NATIONWIDE = _any_of(FACTS.nationwide, r"[\s._·)）-]*+")
# Many mobiles would be valid North American numbers, but not after another number or grouped 3-4-4.
_PLUS_A_MOBILE = rf"(?:(?<=\d)\+{PLAIN_MOBILE}|\+1[3-9]\d[\s-]\d{{4}}[\s-]\d{{4}}){_END}"
_FOREIGN = rf"""
    {_OPEN}?(?!{_PLUS_A_MOBILE})(?:(?:\+|00)\s?(?!86)[1-9]|(?:85[23]|886)(?=[\s)）-]))
    (?:[\s().（）-]{{0,3}}+\d){{6,16}}+
"""
_NO_SUCH_AREA = rf"0\d{{2,3}}[)）-][2-9]\d{{6,7}}{_END}"

TOKEN = re.compile(
    rf"""(?=[\d+(（])(?=[+(（\s]{{0,5}}+\d)(?:
        (?:
            (?:|[(（](?=1[3-9]\d[)）])|{_COUNTRY}0?|{_DIALLED})(?=1)(?P<mobile>{_MOBILE})
          | (?:{_COUNTRY})?{_OPEN}?(?=[48])(?P<nationwide>{_NATIONWIDE}){_END}
          | (?:0|{_OPEN}\s?0|{_COUNTRY}{_OPEN}?0?)(?P<area>{_AREA})[{MARKS}:：]*+
            (?:[,，、=\\(（]\s?(?=[2-9]\d{{6,7}}{_END}))?
            (?:(?P<subscriber>{_SUBSCRIBER})|(?P<hotline>{_SHORT}){_END})
        )
      | (?P<foreign>{_FOREIGN})
      | (?=(?:\d{GAP}){{15}})(?:{ID_NUMBER}|{_OLD_ID}|{_CARD})
      | {_DATE}
      | {_NO_SUCH_AREA}
      | (?:\+86{GAP}|(?=[19]))(?P<short>{_SHORT}){_END}
      | (?P<local>{_LOCAL})
      | (?P<scientific>[1-9](?:\.\d{{1,20}})?[Ee]\+?\d{{1,3}}){_END}
      | {_DECIMAL}
      | \d++
    )""",
    re.ASCII | re.VERBOSE,
)
"""The last group that matched names the kind of token. With none, it is no phone number.

A lookahead that opens a branch only saves trying it.
"""
EXTENSION = re.compile(_EXTENSION, re.ASCII | re.VERBOSE)

USUAL = re.compile(
    r"""(?:(?:\+|00)?86[ -]?)?(?P<cell_phone>1[3-9]\d[ -]?\d{4}[ -]?\d{4})
      | (?P<landline_phone>0(?:[3-9]\d\d-?[1-9]\d{6,7}|(?:10|2\d)-?[1-9]\d{7}))""",
    re.ASCII | re.VERBOSE,
)
"""The commonest spellings, by type. Standing alone, one needs neither `TOKEN` nor a look at its context."""
