"""Cutting a JSON array, or a run of indented objects, into its items without decoding them.

A JSON parser stops at the first bad item, so it serves only as a shortcut through sound ones.
"""

import re
from collections.abc import Iterable, Iterator

import msgspec

from .text import Batch, Pending, Start

_STRING = rb'"(?:[^"\\\n]++|\\[^\n]?)*+["\n]'
_INSIDE = re.compile(rb'(?:[^"\[\]{}]++|%s)*+' % _STRING).match
_BETWEEN = re.compile(rb'(?:[^"\[\]{},]++|%s)*+' % _STRING).match
_QUOTE, _COMMA, _OPEN_OBJECT, _OPEN_ARRAY = b'",{['
_OPENING = re.compile(rb'\{\s*"[^"]*"').match
_decode_items = msgspec.json.Decoder(list[msgspec.Raw]).decode


def split_items(blocks: Iterable[bytes], skip: int, limit: int) -> Iterator[Batch]:
    """The items that follow the first `skip` bytes, which open the array if there is one."""
    item, line, first, depth, reopen = Pending(limit), 1, 0, 0, b""
    in_array, wrapped, in_object, after_colon = bool(skip), False, False, False
    values: list[bytes] = []
    lines: list[int] = []

    def add(part: bytes) -> None:
        nonlocal line, first
        if not item.size:
            text = part.lstrip()
            first = line + part.count(b"\n", 0, len(part) - len(text))
            item.add(text)
        else:
            item.add(part)
        line += part.count(b"\n")

    def finish(part: bytes) -> None:
        add(part)
        value = item.take()
        # What follows the array in an object that wraps it, such as `"total": 2`, is no record.
        if value and (in_array or not wrapped or value.startswith(b"{")):
            values.append(value if isinstance(value, Start) else value.rstrip(b", \t\r\n"))
            lines.append(first)

    def leap(text: bytes, at: int) -> int:
        """Take the sound items from here on, and give the place after them."""
        nonlocal line
        end = at
        for value in _sound_items(text, at):
            line += text.count(b"\n", at, at := text.index(value[0], end))
            values.append(value)
            lines.append(line)
            end = at + len(value)
        line += text.count(b"\n", at, end)
        return end

    for block in blocks:
        line, wrapped = line + block.count(b"\n", 0, skip), wrapped or b"{" in block[:skip]
        text, start, at, skip = reopen + block, len(reopen) + skip, skip, 0
        reopen, may_leap = b"", True
        while (at := (_INSIDE if depth else _BETWEEN)(text, at).end()) < len(text):  # type: ignore[union-attr]
            mark = text[at]
            if mark == _QUOTE:  # a string that goes on in the next block
                reopen = b'"' + b"\\" * ((len(text) - len(text.rstrip(b"\\"))) % 2)
                break
            if (
                mark == _OPEN_OBJECT
                and depth == 1
                and in_object
                and not _follows_colon(text, at, after_colon)
            ):
                depth = 0  # the item before lacks its closing brace
            if depth:
                depth += 1 if mark in b"{[" else -1
                if not depth:
                    finish(text[start : at + 1])
                    start = at + 1
            elif may_leap and in_array and mark == _OPEN_OBJECT:
                finish(text[start:at])
                start = at = leap(text, at)
                may_leap = False  # a second try in one block would read the same bytes again
                continue
            else:
                finish(text[start:at])
                start = at + 1
                if mark == _OPEN_OBJECT or (mark == _OPEN_ARRAY and in_array):
                    depth, start, in_object = 1, at, mark == _OPEN_OBJECT
                elif mark != _COMMA:
                    in_array = mark == _OPEN_ARRAY
            at += 1
        add(text[start:])
        after_colon = _follows_colon(text, len(text), after_colon)
        yield Batch(values, lines)
        values, lines = [], []
    finish(b"")
    yield Batch(values, lines)


def _sound_items(text: bytes, at: int) -> list[bytes]:
    """The items from `at` to the last object with the same first key. None, unless all are valid JSON."""
    opening = _OPENING(text, at)
    run = text[at : text.rfind(opening[0])].rstrip().removesuffix(b",") if opening else b""
    try:
        return [*map(bytes, _decode_items(b"[%s]" % run))]
    except (ValueError, RecursionError, msgspec.DecodeError):
        return []


def _follows_colon(text: bytes, at: int, at_start: bool) -> bool:
    while at and text[at - 1] in b" \t\r\n":
        at -= 1
    return text[at - 1] == ord(":") if at else at_start
