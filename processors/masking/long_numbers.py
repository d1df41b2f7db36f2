"""ID and bank card numbers in folded text, told from order numbers by label, shape and check digit."""

import re
from collections.abc import Iterator

from ...schemas.letters import Kind
from ..numbers.context import CODES, continues_as_other, inside_code, label_before
from ..numbers.grammar import ID_NUMBER, MARKS, PROVINCE
from ..numbers.scanner import is_plain_mobile
from .spans import Span

_FEWEST, _MOST = 14, 21
_START = re.compile(
    rf"(?<!\d)(?:(?P<id>{ID_NUMBER})|(?=\d{{3}})(?=(?:\d[{MARKS},，]*+){{{_FEWEST}}})\d++)", re.ASCII
)
_GROUP = re.compile(r"(?:[\s-]++|\.(?=\d{4}(?:\.\d|(?<=\.\d{4}\.\d{4}))))?(\d++[Xx×]?)", re.ASCII)
_LABELLED_GROUP = re.compile(rf"(?:[\s-]++|[{MARKS},，](?=\d{{3}}))?(\d++[Xx×]?)", re.ASCII)
_OPENS_WITH_A_PHONE = re.compile(r"(?:1[3-9]\d\D+\d{4}\D+\d{4}|0\d{2,3}\D+\d{7,8})(?!\d)", re.ASCII).match
_PHONE_GOES_ON = re.compile(r"[\s-]\d{4}[\s-]?\d{3,4}(?!\d)", re.ASCII).match
_DAY = r"(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
# The old form of 15 digits, then the new one with a digit dropped or added, a wrong date, or a wrong region.
_LIKE_AN_ID = re.compile(
    rf"{PROVINCE}(?:\d{{4}}[2-9]\d{_DAY}\d{{3}}|\d{{3,5}}(?:19\d|20[0-2])\d{_DAY}\d{{2,4}}[\dX]"
    rf"|\d{{4}}(?:19\d|20[0-2])\d{{8}}[\dX])|\d{{17}}X|(?!20)\d{{6}}19[3-9]\d{_DAY}\d{{4}}"
).fullmatch
_LIKE_A_CARD = re.compile(r"(?:[3-6]\d|9[459])\d{14,17}|3[47]\d{13}").fullmatch
_OPENS_WITH_A_DATE = re.compile(rf"(?:19|20)\d\d{_DAY}").match
_DOUBLED = str.maketrans("0123456789", "0246813579")
_NO_MATCH, _BY_LABEL, _BY_SHAPE, _BY_CHECK_DIGIT = range(4)


def find_long_numbers(text: str, at: int, stop: int) -> Iterator[Span]:
    while stop - at >= _FEWEST and (first := _START.search(text, at, stop)):
        start, at = first.span()
        label = label_before(text, start)
        if first["id"]:
            if label != "code" or _is_valid_id(re.sub(r"[\s-]", "", first[0])):
                yield start, at, "bank_card" if label == "bank_card" and text[start] == "6" else "id_card"
        elif label not in CODES and (best := _best_reading(text, start, stop, label)):
            at = best[1]
            yield best


def _best_reading(text: str, start: int, stop: int, label: str | None) -> Span | None:
    """Groups of digits may run on into the next number: end where the evidence is best, or else last."""
    if _OPENS_WITH_A_PHONE(text, start, stop):
        return None
    best, best_evidence = None, _BY_LABEL
    groups: list[str] = []
    end = start
    next_group = _LABELLED_GROUP if label in ("id_card", "bank_card") else _GROUP
    while (group := next_group.match(text, end, stop)) and not is_plain_mobile(group[1]):
        groups.append(group[1])
        digits, end = "".join(groups).upper().replace("×", "X"), group.end()
        if len(digits) > _MOST or "X" in digits[:-1]:
            break
        if len(digits) < _FEWEST or continues_as_other(text, end):
            continue
        if best and len(group[1]) == 3 and _PHONE_GOES_ON(text, end):
            break
        evidence, kind = _weigh(digits, groups, label)
        if evidence >= best_evidence and (label or not inside_code(text, start, end, prose=True)):
            best, best_evidence = (start, end, kind), evidence
    return best


def _weigh(digits: str, groups: list[str], label: str | None) -> tuple[int, Kind]:
    like_an_id = 15 <= len(digits) <= 19 and _LIKE_AN_ID(digits)
    if _OPENS_WITH_A_DATE(digits) and not like_an_id:
        return _NO_MATCH, "id_card"  # a time, or the term of a card
    if label == "id_card":
        return _BY_SHAPE if len(digits) in (15, 18) else _BY_LABEL, "id_card"
    if label == "bank_card":
        return _BY_CHECK_DIGIT if len(digits) > 14 and _passes_luhn(digits) else _BY_LABEL, "bank_card"
    if any(len(group) < 4 for group in groups[:-1]) or (label == "phone" and len(groups[0]) in (7, 8)):
        return _NO_MATCH, "bank_card"  # a list of bus routes, or of local numbers
    if _LIKE_A_CARD(digits) and _passes_luhn(digits) and not (like_an_id and len(digits) == 18):
        return _BY_CHECK_DIGIT, "bank_card"
    if digits.startswith(("62", "955")) and len(digits) in (16, 19):
        return _BY_SHAPE, "bank_card"  # UnionPay's, mistyped
    return _BY_SHAPE if like_an_id else _NO_MATCH, "id_card"


def _is_valid_id(number: str) -> bool:
    """ISO 7064 MOD 11-2: the digits weighted by powers of two, which base 13 gives modulo 11."""
    check = int(number[-1]) if number[-1].isdigit() else 10
    return (2 * int(number[:-1], 13) + check) % 11 == 1


def _passes_luhn(digits: str) -> bool:
    doubled = digits[-2::-2].translate(_DOUBLED)
    return digits.isdigit() and sum(map(int, digits[::-2] + doubled)) % 10 == 0
