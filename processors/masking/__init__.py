"""Hiding personal identifiers in prose."""

import re
from collections.abc import Iterator
from typing import Any

from ...schemas.letters import Kind
from ..markup import strip_markup
from ..numbers.context import CODES, label_before
from ..numbers.folding import fold
from ..numbers.grammar import ID_NUMBER, USUAL
from ..numbers.scanner import scan
from .emails import find_emails
from .long_numbers import find_long_numbers
from .odd_phones import find_odd_phones
from .spans import Span, replace_spans

__all__ = ["hide", "mask"]

# The grammar is worth running only where seven digits stand close together, or eleven across commas.
# A list of numbers is one stretch.
_WORDS = r"A-NP-WYZa-wyz\u4e01-\u9fff"  # not 一, O or X, which stand for a dash, a zero and a check digit
_STRETCH = re.compile(
    rf"""[0-9](?=[^{_WORDS}]{{6}})
    (?=(?:[^\d,，、。{_WORDS}]*+\d){{6}}|(?:[^\d{_WORDS}]*+\d){{10}})
    (?:[^{_WORDS}]++|[或和及与转年]|[Ee](?=\+?\d)|(?<=[(（])[\u4e00-\u9fff]{{1,4}}+(?=[)）]))*+""",
    re.ASCII | re.VERBOSE,
)
# A shortcut: one number in a usual spelling, with Chinese before it and the end of a clause after it.
_ALONE = re.compile(
    rf"""(?<=[\u4e00-\u9fff，。])(?:{USUAL.pattern}|(?!6)(?=\d{{17}}[\dX])(?P<id_card>{ID_NUMBER})|(?P<other>\d{{19,21}}))
    (?=[，；。！？]\D*+\Z|\Z)""",
    re.ASCII | re.VERBOSE,
)
_KINDS: dict[str, Kind] = {"cell_phone": "cell_phone", "id_card": "id_card"}
_OPENING = len("(+ (")


def mask(text: str) -> str:
    """`text` without markup, and with phone, ID and bank card numbers and e-mail addresses hidden."""
    return hide(strip_markup(text), {})


def hide(text: str, counts: dict[Kind, int]) -> str:
    """Mask a text that has no markup, and add what was hidden to `counts`."""
    folded = fold(text)
    if spans := find_emails(folded):
        text = replace_spans(text, spans, counts)
        folded = replace_spans(folded, spans, {})
    while True:
        spans, settled = _find_numbers(folded)
        if not spans:
            return text
        text = replace_spans(text, spans, counts)
        if settled:
            return text
        folded = fold(text)  # a placeholder can bring a neighbour to light


def _find_numbers(text: str) -> tuple[list[Span], bool]:
    """The numbers to hide, and whether each stood alone, so that hiding it changes nothing for another."""
    spans: list[Span] = []
    stop, settled = 0, True
    while stretch := _STRETCH.search(text, stop):
        floor, (start, stop) = stop, stretch.span()
        if alone := _ALONE.match(text, start, stop + 1):
            kind: Any = alone.lastgroup
            label = label_before(text, start)
            is_code = label in CODES
            # With its country code, a phone number is long enough to pass for what the label names.
            if kind != "other" and not is_code and (kind == "id_card" or label in (None, "phone")):
                spans.append((start, alone.end(), _KINDS.get(kind, "phone")))
                continue
            if is_code and kind in ("other", "landline_phone"):
                continue
        settled = False
        at = max(floor, start - _OPENING)
        for span in find_long_numbers(text, start, stop):
            spans += *_find_phones(text, at, span[0]), span
            at = span[1]
        spans += _find_phones(text, at, stop)
    return spans, settled


def _find_phones(text: str, at: int, stop: int) -> Iterator[Span]:
    if stop - at < 7:
        return
    listed = False
    for _, _, kind, start, end in scan(text, None, True, at, stop):
        yield from find_odd_phones(text, at, start, listed)
        at, listed = end, kind != "service"
        if listed:
            yield start, end, _KINDS.get(kind, "phone")
    yield from find_odd_phones(text, at, stop, listed)
