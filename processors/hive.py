"""Hive `TRANSFORM` scripts: rows of tab-separated cells in and out, with `\\N` for null."""

import codecs
from collections.abc import Callable, Iterator
from functools import partial
from io import BufferedIOBase
from itertools import chain
from typing import Any

import numpy as np
import orjson

from ..schemas.errors import Rejected
from ..schemas.records import pick
from .batches import Errors, attempt, lengths
from .cents import quick_totals
from .discounts import NULLS, sum_by_category, totals
from .feed import Feed, validate_table

NULL = b"\\N"
_NO_SUMS = b"\t".join([NULL] * 3)
_BLOCK = 1 << 17
"""Larger blocks are slower: their arrays would be mapped afresh each time."""

Script = Callable[[Feed[Any], bytes, Errors], tuple[bytes, Errors]]
"""Takes whole lines, and which of them have an unreadable last cell. Gives rows, and all that was wrong."""


def transform(feed: Feed[Any], source: BufferedIOBase) -> Iterator[tuple[bytes, str]]:
    """Blocks of output in UTF-8, each with a log line for every bad row. The log quotes no value."""
    script, done = SCRIPTS[feed.name], 0
    for block in _blocks(source):
        block, garbled, unreadable = _in_utf8(feed, block if done else block.removeprefix(codecs.BOM_UTF8))
        rows, errors = script(feed, block, unreadable)
        errors = garbled | errors
        yield rows, "".join([f"qingliu: line {done + at + 1}: {_why(errors[at])}\n" for at in sorted(errors)])
        done += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))  # sooner than `count`


def _blocks(source: BufferedIOBase) -> Iterator[bytes]:
    """Whole lines, as soon as they have come."""
    unfinished: list[bytes] = []
    while block := source.read1(_BLOCK):
        if end := block.rfind(b"\n") + 1:
            yield b"".join([*unfinished, block[:end]])
            unfinished.clear()
        unfinished.append(block[end:])
    if last := b"".join(unfinished):
        yield last + b"\n"


def _in_utf8(feed: Feed[Any], block: bytes) -> tuple[bytes, Errors, Errors]:
    """The block with U+FFFD for each bad byte, the lines that had one, and those that cannot be used."""
    encoding, limit = feed.settings.encoding or "utf-8", feed.settings.max_record
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n")
    if encoding == "utf-8" and len(block) <= limit and _is_utf8(block):
        return block, {}, {}
    lines = block.split(b"\n")
    texts = [line.decode(encoding, "replace") for line in lines]
    undecoded = attempt(partial(bytes.decode, encoding=encoding), lines, blank="")[1]
    garbled: Errors = dict.fromkeys(undecoded, Rejected("bad_encoding", f"the row is not {encoding}"))
    unreadable = {at: error for at, error in garbled.items() if "\ufffd" in texts[at].rpartition("\t")[2]}
    for at in np.flatnonzero(lengths(lines) > limit).tolist():
        unreadable[at] = Rejected("too_large", f"the row is over max_record, which is {limit} bytes")
    return "\n".join(texts).encode(), garbled, unreadable


def _is_utf8(block: bytes) -> bool:
    try:
        block.decode()
    except UnicodeDecodeError:
        return False
    return True


def _why(error: Exception) -> str:
    if isinstance(error, Rejected):
        return ": ".join(error.args)
    return f"processing_error: {type(error).__name__}"


def _orders(feed: Feed[Any], block: bytes, unreadable: Errors) -> tuple[bytes, Errors]:
    """The first two cells as they came, then marketing, pricing and other."""
    cells, malformed = _in_threes(block)
    details = cells[2::3]
    quick, doubtful, cut = quick_totals(details)
    # A float of up to 15 digits prints as the decimal that it came from.
    printed = orjson.dumps(quick, option=orjson.OPT_SERIALIZE_NUMPY)
    sums = printed[2:-2].replace(b",", b"\t").split(b"]\t[")
    doubtful[list(unreadable)] = False
    places = np.flatnonzero(doubtful).tolist()
    exact, failed = attempt(_exact_sums, pick(details, places), blank=b"")
    errors = {places[at]: error for at, error in failed.items()} | cut | malformed | unreadable
    for at, three in (*zip(places, exact, strict=True), *dict.fromkeys(errors, _NO_SUMS).items()):
        sums[at] = three
    cells[2::3] = sums
    return b"%b\t%b\t%b\n" * len(sums) % tuple(cells), errors


def _in_threes(block: bytes) -> tuple[list[bytes], Errors]:
    """Three cells for each line, end to end, and the lines that had fewer."""
    codes = np.frombuffer(block, np.uint8)
    marks = codes[codes <= ord("\n")].tobytes()
    if marks == b"\t\t\n" * (len(marks) // 3):
        return block.replace(b"\n", b"\t").split(b"\t")[:-1], {}
    rows = [line.split(b"\t", 2) for line in block.split(b"\n")[:-1]]
    errors: Errors = {}
    for at in np.flatnonzero(lengths(rows) < 3).tolist():
        errors[at] = Rejected("malformed", f"{len(rows[at])} fields separated by '\\t', not 3")
        rows[at] = [rows[at][0] or NULL, *rows[at][1:], NULL, NULL][:3]
    return list(chain.from_iterable(rows)), errors


def _exact_sums(detail: bytes) -> bytes:
    marketing, pricing, other = totals(sum_by_category(detail.decode().strip()))
    return f"{marketing:f}\t{pricing:f}\t{other:f}".encode()


def _phones(feed: Feed[Any], block: bytes, unreadable: Errors) -> tuple[bytes, Errors]:
    """The row as it came, then number, type, province, city and operator: once for each number."""
    null = NULL.decode()
    unknown = f"\t{null}\tunknown\t{null}\t{null}\t{null}\n"
    lines = block.decode().split("\n")[:-1]
    cells = ["" if at in unreadable else line.rpartition("\t")[2] for at, line in enumerate(lines)]
    nothing = [None] * len(lines)
    _, records, errors = validate_table(feed, [cells, nothing, nothing], [0] * len(lines))
    rows = []
    for at, (line, record) in enumerate(zip(lines, records, strict=True)):
        if at in errors:
            rows.append(line + unknown)
            continue
        for n in record.numbers:
            place = f"{n.province or null}\t{n.city or null}\t{n.operator or null}"
            rows.append(f"{line}\t{n.number}\t{n.type}\t{place}\n")
    return "".join(rows).encode(), {at: e for at, e in errors.items() if cells[at] not in NULLS} | unreadable


SCRIPTS: dict[str, Script] = {"orders": _orders, "phones": _phones}
