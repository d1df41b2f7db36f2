"""Looking at a column of text, and writing it as JSON."""

import re

import numpy as np
from msgspec.json import encode
from numpy.typing import NDArray

from ..blobs import Blobs

Codes = NDArray[np.uint8]
Mask = NDArray[np.bool_]

QUOTE = ord('"')
_POWERS = 10 ** np.arange(8, dtype=np.int32)[::-1]


def codes_of(texts: Blobs) -> Codes:
    return np.frombuffer(texts.data, np.uint8)


def windows(data: Codes, starts: NDArray[np.int64], width: int) -> Codes:
    """A row of `width` bytes from each start. One that would run off an end is moved inside."""
    if len(data) < width:
        return np.zeros((len(starts), width), np.uint8)
    every = np.ndarray(len(data) - width + 1, f"V{width}", data, strides=1)
    rows: Codes = every[np.minimum(np.abs(starts), len(every) - 1)].view(np.uint8).reshape(-1, width)
    return rows


def between(rows: Codes, low: bytes, high: bytes) -> Mask:
    """Whether each row's bytes lie, one by one, between `low` and `high`."""
    floor = np.frombuffer(low * len(rows), np.uint8)
    if low == high:
        outside = rows.ravel() != floor
    else:
        outside = rows.ravel() - floor > np.frombuffer(high * len(rows), np.uint8) - floor
    fits = np.ones(len(rows), np.bool_)
    fits[np.flatnonzero(outside) // len(low)] = False
    return fits


def characters(texts: Blobs, low: bytes, high: bytes) -> tuple[Codes, Mask]:
    """Each text as a row of bytes, and whether it is as long as `low` and `high`, and `between` them."""
    rows = windows(codes_of(texts), texts.bounds[:-1], len(low))
    return rows, (texts.sizes == len(low)) & between(rows, low, high)


def number(rows: Codes, *places: int) -> NDArray[np.int32]:
    """The number that up to eight digits at these places spell, in each row of `characters`."""
    digits = (rows.T[list(places)] & 15).astype(np.int32)
    value: NDArray[np.int32] = np.einsum("i,ij", _POWERS[-len(places) :], digits)
    return value


def matches(pattern: re.Pattern[bytes], lines: Blobs) -> Mask:
    """Which lines hold a match of a pattern that matches no line break."""
    return lines.rows_at([match.start() for match in pattern.finditer(lines.data)])


def have_escapes(texts: Blobs) -> Mask:
    """Which texts hold a backslash or a control character."""
    data = codes_of(texts)
    odd = data == ord("\\")
    if data.min(initial=255) < ord(" "):
        odd |= data < ord(" ")
    return texts.rows_at(np.flatnonzero(odd))


def as_json(texts: Blobs, instead: str | None) -> Blobs:
    """Each text as a JSON string, with `instead` for an empty one."""
    quoting = texts.rows_at(np.flatnonzero(codes_of(texts) == QUOTE))
    odd = np.flatnonzero(have_escapes(texts) | quoting | (texts.sizes == 0))
    jsons = Blobs.of([encode(text or instead) for text in texts.take(odd).texts()])
    return Blobs.join(b'"', texts, b'"').replace(odd, jsons)
