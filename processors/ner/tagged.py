"""What a model says of one segment: its words, and the names among them."""

import re
from typing import NamedTuple

from msgspec import Struct

_PARTS_OF_SPEECH = "TIME a ad an c d f m n nw nz p q r s u v vd vn w xc"
LABELS = ("", "PER", "LOC", "ORG", *_PARTS_OF_SPEECH.split(), "other")
CODES = {label: code for code, label in enumerate(LABELS) if code}
WORD = re.compile(rb"[^\0]\0*")


class Word(NamedTuple):
    start: int
    end: int
    label: str
    """One of `LABELS`: a kind of name, or a part of speech as LAC writes it."""


class Tagged(Struct, frozen=True, gc=False):
    """Words are read from `marks` on demand, as most are never asked for."""

    marks: bytes
    """A byte for each character: the word's label from `CODES` where one starts, and 0 inside a word."""

    @property
    def words(self) -> list[Word]:
        marks = self.marks
        return [Word(*word.span(), LABELS[marks[word.start()]]) for word in WORD.finditer(marks)]
