"""What the grammar refuses, but the writer calls a phone number: it would leave a reader little to guess."""

import re
from collections.abc import Iterator

from ..numbers.context import continues_as_other, label_before
from ..numbers.grammar import PLAIN_MOBILE
from ..numbers.scanner import is_list_mark
from .spans import Span

_ANY_SIGN = r"[^\w:：\u4e00-\u9fff]{0,3}+"  # a colon would take in opening hours
_ODD_PHONE = re.compile(
    rf"""(?<![\d.])(?:
        (?P<cell_phone>1[3-9](?:
            \d[\s-]?\d{{3,5}}[\s-]?\d{{3,6}}  # a digit too many or too few
          | (?:{_ANY_SIGN}[\dO]){{9}}
        ) | {PLAIN_MOBILE}\d++ | \d+?{PLAIN_MOBILE})  # run together with a room number or a postcode
      | [(（]?0\d{{2,3}}[)）-]\d{{6,10}}
      | (?![48]00|1010)(?:(?:10|2\d)-?[2-9]\d{{7}}|[3-9]\d\d-?[2-9]\d{{6,7}})  # a spreadsheet drops the 0
      | (?!20|9[56]|[48]00)[2-9]\d{{1,4}}+(?:\ \d\d\ \d\d\ \d\d|(?<=\d{{3}})\ \d{{5}})  # a local number
    )(?!\d)""",
    re.ASCII | re.VERBOSE,
)


def find_odd_phones(text: str, at: int, stop: int, listed: bool) -> Iterator[Span]:
    """Those after a word such as 电话, or in a list of phones. `listed` says that one ends at `at`."""
    for odd in _ODD_PHONE.finditer(text, at, stop):
        start, end = odd.span()
        listed = (listed and bool(is_list_mark(text, at, start))) or label_before(text, start) == "phone"
        if listed and not continues_as_other(text, end):
            yield start, end, "cell_phone" if odd["cell_phone"] else "phone"
        at = end
