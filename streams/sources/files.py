"""The one file reader behind `feed` and `clean`. A file's content, not its name, says what it is."""

import gzip
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from io import BufferedIOBase, BufferedReader
from itertools import chain
from pathlib import Path
from typing import Any, cast

from ...processors.feed import Feed
from ...schemas.errors import InputError
from ...schemas.records import Chunk, Source
from .arrays import split_items
from .inputs import STDIN
from .layouts import header_in
from .tables import Reading
from .text import BLOCK, Batch, Pending, Start, split_lines, utf8_blocks

_GZIP = b"\x1f\x8b"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PAGES = {".html", ".htm", ".shtml", ".xhtml"}
_TABLES = {".csv", ".tsv"}

_WIDE = re.compile(rb"(?:[ -~]\0){8}")
_ARRAY = re.compile(rb'\s*\[(?=\s*(?:[{"\]]|\Z))')
_WRAPPED = re.compile(rb'\s*\{((?:[^\[\]"]|"[^"]*")*?)"[^"]*"\s*:\s*\[(?=\s*\{)')
_INDENTED = re.compile(rb'\s*\{(?:[ \t\r]*\n\s*"|[^\n]*[,{\[][ \t\r]*\n[ \t]+"|[^\n]*\},[ \t\r]*\n)')
_OBJECT_LINE = re.compile(rb'^\s?[ \t]*\{[ \t]*"[^"\n]*"[ \t]*:', re.MULTILINE)


def weight(chunk: Chunk) -> int:
    """Roughly the memory that a chunk takes."""
    return sum(map(len, cast(Iterable[bytes], chunk.values))) + 100 * len(chunk.values)


def is_page(feed: Feed[Any], path: Path) -> bool:
    """Whether, by its name, the file is most likely one record."""
    return feed.layout.pages and _suffix(path) in (*_PAGES, ".txt")


def read_file(
    feed: Feed[Any],
    path: Path,
    note: Callable[[str], None] = lambda text: None,
    advance: Callable[[int], None] = lambda size: None,
) -> Iterator[Chunk]:
    """The file's records. `note` hears of what is left out, and `advance` of bytes as they are read.

    Raises `InputError` if the file does not fit the feed, before its first record, or if it is damaged.
    """
    name = os.fsencode("stdin" if path == STDIN else path).decode(errors="backslashreplace")
    reading = Reading(feed, name, note)
    try:
        # Not sys.stdin itself: Python cannot exit while a thread is waiting on that.
        with open(sys.stdin.fileno() if path == STDIN else path, "rb", closefd=path != STDIN) as file:
            done = 0
            for chunk in _read(reading, file, path):
                yield chunk
                if file.seekable():
                    advance(-done + (done := file.tell()))
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{name} is cut short or damaged ({error}): copy it again") from None
    except UnicodeError as error:
        raise InputError(f"{name} is not in the --encoding given: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None


def _read(reading: Reading, file: BufferedReader, path: Path) -> Iterator[Chunk]:
    feed, limit = reading.feed, reading.feed.settings.max_record
    with ExitStack() as stack:
        if file.peek(2).startswith(_GZIP):
            file = BufferedReader(cast(Any, stack.enter_context(gzip.GzipFile(fileobj=file))), BLOCK)
        if file.peek(4).startswith(_WORKBOOKS):
            from .sheets import read_workbook

            yield from read_workbook(reading, file.read())
        elif feed.layout.pages and _holds_page(feed, path, file.peek(BLOCK)):
            yield from _read_page(reading, file)
        else:
            blocks = utf8_blocks(file, feed.settings.encoding)
            head = next(blocks).removeprefix("\ufeff".encode())
            while len(head) < BLOCK and len(head.strip()) < 2 and (more := next(blocks, None)) is not None:
                head += more
            if _WIDE.search(head, 0, 4096):
                raise InputError(f"{reading.file} looks like UTF-16 with no mark: give --encoding utf-16-le")
            blocks = chain([head], blocks)
            if opening := _ARRAY.match(head) or _wrapper(feed, head):
                yield from reading.objects(split_items(blocks, opening.end(), limit))
            elif _INDENTED.match(head):
                yield from reading.objects(split_items(blocks, 0, limit))
            elif _is_json_lines(path, head):
                yield from reading.objects(split_lines(blocks, limit))
            elif _suffix(path) == ".json":
                raise InputError(
                    f"{reading.file} does not begin as JSON objects do: remove what stands above"
                )
            else:
                yield from reading.text(split_lines(blocks, limit))


def _wrapper(feed: Feed[Any], head: bytes) -> re.Match[bytes] | None:
    """The opening of `{"RECORDS": [`, as database tools and APIs put around an array."""
    opening = _WRAPPED.match(head[:4096])
    if opening and opening[1].count(b"{") >= opening[1].count(b"}"):
        keys = re.findall(r'"([^"]*)"\s*:', opening[0].decode(errors="replace"))
        first, _, rest = head.strip().partition(b"\n")
        is_json_lines = rest and first.rstrip().endswith(b"}")
        if not is_json_lines and not any(map(feed.layout.field_named, keys)):
            return opening
    return None


def _is_json_lines(path: Path, head: bytes) -> bool:
    top = [line for line in head[: 1 << 16].split(b"\n", 20)[:20] if line.strip()]
    objects = sum(bool(_OBJECT_LINE.match(line)) for line in top)
    return objects * 2 >= len(top) or (bool(objects) and _suffix(path) in (".jsonl", ".ndjson"))


def _holds_page(feed: Feed[Any], path: Path, head: bytes) -> bool:
    suffix = _suffix(path)
    if suffix in _PAGES:
        return True
    if suffix in (*_TABLES, ".json", ".jsonl", ".ndjson") or feed.settings.columns or not head:
        return False
    head = head.removeprefix("\ufeff".encode())
    is_table = any(len(header_in(feed, head.partition(b"\n")[0], each) or ()) > 1 for each in ",\t")
    return not (is_table or _ARRAY.match(head) or _OBJECT_LINE.match(head) or _INDENTED.match(head))


def _read_page(reading: Reading, file: BufferedIOBase) -> Iterator[Chunk]:
    from .pages import page_as_utf8

    pending = Pending(reading.feed.settings.max_record)
    while block := file.read1(BLOCK):
        pending.add(block)
    page = pending.take()
    if not isinstance(page, Start):
        page = page_as_utf8(page, reading.feed.settings.encoding)
    fields = reading.feed.layout.fields
    source = Source(reading.file, fields[:1], "", "utf-8", ref=Path(reading.file).name)
    return reading.chunks(Batch([page], [1]), source)


def _suffix(path: Path) -> str:
    return os.path.splitext(path.name.lower().removesuffix(".gz"))[1]  # noqa: PTH122
