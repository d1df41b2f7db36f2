"""A phrase together with what the model made of it. Offsets count from the start of the phrase."""

import re

from ..ner import Tagged
from ..ner.tagged import CODES
from .patterns import BOUNDARIES, any_word
from .phrases import Draft, Phrase
from .places import COUNTY, DIVISION, KNOWN_START, PLACE

ORG, LOC = CODES["ORG"], CODES["LOC"]
PROPER = frozenset((ORG, LOC, CODES["nz"]))
FUNCTION = frozenset(CODES[label] for label in ("p", "c", "u", "r", "xc", "TIME"))
LEADS = frozenset(BOUNDARIES["leads"])
TAIL = re.compile(any_word(BOUNDARIES["tails"]))
BRACKET = re.compile("[（(]([^（()）]{1,8})[）)]|[（()）]")

_BRACKETED = re.compile(f"{PLACE}|{any_word(BOUNDARIES['bracketed'])}$|.{{1,5}}[省市县区]$")


class Reading:
    def __init__(self, draft: Draft, phrase: Phrase, tagged: Tagged) -> None:
        self.draft, self.offset, self.endings = draft, phrase.start, phrase.endings
        self.marks = tagged.marks
        self.text = draft.text[self.offset : self.offset + len(self.marks)]
        label = draft.label_before(self.offset)
        self.in_address = bool(label and label.kind == "address" and draft.same_field(label.end, self.offset))
        is_value = label and label.firm and label.end == self.offset and not self.in_address
        self.label = label.kind if label and is_value else None
        """The kind of label whose value this phrase is."""

    def is_gap(self, at: int) -> bool:
        return self.offset + at in self.draft.gaps

    def before(self, at: int) -> str:
        """The character before this offset, even outside the phrase. A notice starts after a line break."""
        return self.draft.text[self.offset + at - 1] if self.offset + at else "\n"

    def after(self, at: int) -> str:
        """The next few characters, even outside the phrase."""
        return self.draft.text[self.offset + at : self.offset + at + 8]

    def is_place(self, at: int) -> bool:
        """Whether a place starts here, by the word lists or the model."""
        text = self.text
        if KNOWN_START.match(text, at):
            return True
        code = self.marks[at] if at < len(text) else 0
        if code == LOC or COUNTY.match(text, at):
            return not TAIL.match(text, at)
        division = code == ORG and DIVISION.match(text, at)
        return bool(division and not KNOWN_START.search(division[0]) and not TAIL.search(division[0]))

    def ends_organization(self, end: int) -> bool:
        """Whether the model takes the character before `end` for part of an organisation's name."""
        at = end - 1
        while at and not self.marks[at]:
            at -= 1
        return self.marks[at] == ORG

    def bracket_fits(self, at: int) -> bool:
        """Whether these brackets can be part of a name, as （北京） and （集团） can."""
        bracket = BRACKET.match(self.text, at)
        inside = bracket[1] if bracket else None
        return bool(inside and (_BRACKETED.match(inside) or (self.marks[at + 1] == LOC and len(inside) < 5)))
