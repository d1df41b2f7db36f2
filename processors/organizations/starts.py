"""Where a name starts, given its suffix. Each rule can only move the start to the right."""

import re

from ..ner.tagged import CODES, WORD
from .generic import is_generic
from .patterns import BOUNDARIES, SOFT_STOP
from .phrases import NUMBERING, Ending
from .places import COUNTY, KNOWN_START, LISTED_PLACE, PARENT, is_placed, only_places
from .reading import BRACKET, FUNCTION, LEADS, ORG, PROPER, TAIL, Reading

_CONNECTING = FUNCTION | {CODES[label] for label in ("v", "d", "m", "q", "f")}
_TIMELESS = frozenset(BOUNDARIES["timeless"])
_SOFT_STOP = re.compile(SOFT_STOP)
_NUMBER_END = re.compile("[0-9０-９](?<!第.)(?<!第..)(?<!第...)(?![0-9０-９A-Za-z])")


def find_start(phrase: Reading, start: int, ending: Ending) -> int:
    """The start of the name with this ending, at `start` or later."""
    for rule in (_after_brackets, _after_gaps, _after_soft_stops, _after_sentence):
        start = rule(phrase, start, ending)
    if start or not (phrase.label and phrase.endings[-1].closed):  # a field's whole value is taken as it is
        start = _at_place(phrase, start, ending)
        if not phrase.is_place(start):
            start = _after_other_cells(phrase, start, ending)
    number = NUMBERING.match(phrase.text, start)
    return number.end() if number else start


def _after_brackets(phrase: Reading, start: int, ending: Ending) -> int:
    for bracket in BRACKET.finditer(phrase.text, start, ending.start):
        holds_suffix = bracket.end() == ending.start and bracket[0] in "（("
        if bracket.start() == start or not (holds_suffix or phrase.bracket_fits(bracket.start())):
            start = bracket.end()
    return start


def _after_gaps(phrase: Reading, start: int, ending: Ending) -> int:
    """A space is a stray if the name plainly began before it, or if too little follows it."""
    text, offset = phrase.text, phrase.offset
    gaps = phrase.draft.gaps.intersection(range(offset + start + 1, offset + ending.start - 2))
    for gap in sorted(gap - offset for gap in gaps):
        if phrase.is_gap(gap + 1) or text[gap] in "（(":
            continue
        if text[gap - 1].isdigit() and phrase.is_gap(gap - 1):
            stray = False  # a serial number
        elif phrase.is_place(gap):
            stray = gap - start <= 3 and is_placed(text, start)
        else:
            begun = (phrase.label and phrase.before(start) in ":：") or (
                phrase.is_place(start) and gap - start <= 12
            )
            stray = bool(begun) or is_generic(text[gap : ending.end])
        if not stray:
            start = gap
    return start


def _after_soft_stops(phrase: Reading, start: int, ending: Ending) -> int:
    if ending.tier == "legal":  # other phrases have been cut at these already
        for stop in _SOFT_STOP.finditer(phrase.text, start, max(start, ending.start - 2)):
            if phrase.marks[stop.start()] and phrase.marks[stop.end()]:
                start = stop.end()
    return start


def _after_sentence(phrase: Reading, start: int, ending: Ending) -> int:
    """Skip the words that lead up to a name: 请向|青石县财政局."""
    text = phrase.text
    for word in WORD.finditer(phrase.marks, start, ending.start):
        first, after = word.span()
        if after < ending.start and (phrase.marks[first] in _CONNECTING or text[first:after] in LEADS):
            if after - first > 1 and LISTED_PLACE.match(text, after - 1):
                after -= 1  # the model read 向上海 as 向上|海
            if _leads_up(phrase, start, first, after) and not is_generic(text[after : ending.end]):
                start = after
    if text[start : start + 1] in LEADS and not is_placed(text, start) and is_placed(text, start + 1):
        return start + 1
    return start


def _leads_up(phrase: Reading, start: int, first: int, after: int) -> bool:
    """Whether a verb or particle belongs to the sentence. Names hold them too: 住房和城乡建设局, 向阳区."""
    text, word = phrase.text, phrase.text[first:after]
    if word in _TIMELESS or (first == start and is_placed(text, first)):
        return False
    particle = phrase.marks[first] in FUNCTION or word in LEADS
    if phrase.label and not start:
        ends_sentence = len(word) > 1 and not phrase.endings[-1].closed
        return particle and (ends_sentence or is_placed(text, after))
    begun = first > start and phrase.is_place(start)
    if is_placed(text, after) or (phrase.is_place(after) and (particle or len(word) > 1)):
        return particle or not begun
    if begun and first - start < 12 and not (particle and len(word) > 1):
        return word in "由向在受对经" and phrase.marks[after] == ORG
    if word in "和与及" and first > start:
        return phrase.marks[after] == ORG
    return particle or (len(word) > 1 and phrase.marks[after] in PROPER)


def _at_place(phrase: Reading, start: int, ending: Ending) -> int:
    """Most names start with a place, so whatever runs into one from the left is not part of it."""
    text, marks = phrase.text, phrase.marks
    words = {word.start() for word in WORD.finditer(marks, start + 1, ending.start - 1)}
    places = {place.start() for place in KNOWN_START.finditer(text, start + 1, ending.start)}
    for at in sorted(words | places):
        if PARENT.match(text, start):
            break
        possible = text[at - 1] not in "（()）" and (marks[at] or _splits_word(phrase, start, at, ending))
        if possible and _restarts(phrase, start, at, ending):
            start = at
    return start


def _splits_word(phrase: Reading, start: int, at: int, ending: Ending) -> bool:
    """Whether a place inside one of the model's words may start a name all the same."""
    text = phrase.text
    before = text[start:at]
    if _repeats(text, start, at) or before.isascii() or _NUMBER_END.search(phrase.before(start) + before):
        return True
    public_body = ending.tier == "plain" and at - start >= 2 and ending.start - at >= 4
    return not phrase.is_place(start) and bool(public_body or text[at - 1] in LEADS or COUNTY.match(text, at))


def _restarts(phrase: Reading, start: int, at: int, ending: Ending) -> bool:
    text, length, placed = phrase.text, at - start, phrase.is_place(start)
    if not phrase.is_place(at):
        if phrase.marks[at] != ORG or length == 1 or is_generic(text[at : ending.end]):
            return False
        return (
            length > 8 and not only_places(text, start, at)
            if placed
            else not _is_brand(phrase, start, at, ending)
        )
    if not placed:
        return bool(COUNTY.match(text, at)) or not _is_brand(phrase, start, at, ending)
    if _repeats(text, start, at):
        return True
    major = LISTED_PLACE.match(text, at) or text.startswith("中国", at) or text[at + 2] in "市县"
    trade_name = length <= 4 or (length <= 8 and is_generic(text[at + 2 : ending.end]))
    return bool(major) and not trade_name and not only_places(text, start, at)


def _repeats(text: str, start: int, at: int) -> bool:
    """An address that runs into a name says its place twice: 青石县城关镇|青石县水利局."""
    return at - start >= 3 and text.startswith(text[at : at + 3], start)


def _is_brand(phrase: Reading, start: int, end: int, ending: Ending) -> bool:
    """A company that fills its cell keeps a short first word: 特变电工|衡阳变压器有限公司."""
    opens = phrase.is_gap(start) or phrase.before(start) in "\n\t、：:"
    closes = phrase.is_gap(ending.end) or not phrase.after(ending.end)[:1].isalpha()
    short = 2 <= end - start <= 4 and not is_generic(phrase.text[start:end])
    short = short and not phrase.text[end - 1].isdigit()
    return ending.tier == "legal" and opens and closes and short


def _after_other_cells(phrase: Reading, start: int, ending: Ending) -> int:
    """Drop the number or title that ends the cell before: 系统工程|吉天（武汉）有限公司."""
    text = phrase.text
    for number in _NUMBER_END.finditer(text, start):
        if number.end() < ending.start - 3:
            start = number.end()
    bracket = BRACKET.search(text, start, ending.start)
    brand = bracket.start() - 2 if bracket and bracket.start() - start > 6 else 0
    for tail in TAIL.finditer(text, start, max(start, ending.start - 2)):
        if tail.start() == start or tail.end() <= brand or is_placed(text, tail.end()):
            start = tail.end()
    return start
