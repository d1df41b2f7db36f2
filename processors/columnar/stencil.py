"""Finding the values of JSON objects by where their quotes stand, without decoding them."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from ..blobs import Blobs, Numbers
from .text import QUOTE, Mask, between, codes_of, have_escapes, windows

_TEXT = rb'[^"\\\x00-\x1f]*+'
_MEMBER = re.compile(rb'"(%b)" *: *(?:"(%b)"|([0-9]++))' % (_TEXT, _TEXT))
_OBJECT = re.compile(rb"\{ *%b(?: *, *%b){0,63} *\}" % (_MEMBER.pattern, _MEMBER.pattern))


class Stencil(NamedTuple):
    """Objects that differ only in their values, which are whole numbers or strings with no escape."""

    names: tuple[str, ...]
    literals: tuple[bytes, ...]
    """What stands before each value, and after the last."""

    @classmethod
    def of(cls, message: bytes) -> Self | None:
        if not _OBJECT.fullmatch(message):
            return None
        members = list(_MEMBER.finditer(message))
        edges = [
            0,
            *(edge for member in members for edge in member.span(member.lastindex or 0)),
            len(message),
        ]
        names = tuple(member[1].decode(errors="replace") for member in members)
        literals = tuple(message[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        return cls(names, literals) if len(set(names)) == len(names) else None

    def spans(self, messages: Blobs) -> tuple[Sequence[tuple[Numbers, Numbers]], Mask]:
        """Where each value starts and ends in the messages' data, and which messages fit."""
        data, bounds = codes_of(messages), messages.bounds
        quotes = np.flatnonzero(data == QUOTE)
        firsts = quotes.searchsorted(bounds)
        fits = (np.diff(firsts) == b"".join(self.literals).count(QUOTE)) & ~have_escapes(messages)
        starts, before = [bounds[:-1]], self.literals[0].count(QUOTE)
        for literal in self.literals[1:-1]:
            starts.append(quotes.take(firsts[:-1] + before, mode="clip") - literal.index(QUOTE))
            before += literal.count(QUOTE)
        starts.append(bounds[1:] - len(self.literals[-1]))
        spans = []
        for literal, (start, end) in zip(self.literals, pairwise(starts), strict=False):
            spans.append((start + len(literal), end))
            fits &= start + len(literal) <= end
        for literal, start in zip(self.literals, starts, strict=True):
            fits &= between(windows(data, start, len(literal)), literal, literal)
        for literal, span in zip(self.literals, spans, strict=False):
            if literal[-1] != QUOTE:
                fits &= _are_whole_numbers(cut(messages, span, fits))
        return spans, fits


def cut(messages: Blobs, span: tuple[Numbers, Numbers], fits: Mask) -> Blobs:
    """A cell of each message, left empty in those that do not fit."""
    starts, ends = (np.where(fits, edge, messages.bounds[:-1]) for edge in span)
    return messages.stretches(starts, ends)


def _are_whole_numbers(cells: Blobs) -> Mask:
    """As JSON spells them, with no zero in front."""
    digits = codes_of(cells)
    padded = (cells.sizes > 1) & (windows(digits, cells.bounds[:-1], 1)[:, 0] == ord("0"))
    whole: Mask = (cells.sizes > 0) & ~padded & ~cells.rows_at(np.flatnonzero(digits - ord("0") > 9))
    return whole
