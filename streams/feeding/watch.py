"""Loading a drop folder's files as they come to rest."""

import asyncio
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from ..sources.files import is_page
from ..sources.inputs import files_in
from .feeder import Feeder
from .files import FileLoader

Look = tuple[int, int, int]
"""A file's inode, size and time of change."""


async def watch(
    feeder: Feeder, folder: Path, settle: float, note: Callable[[str], None], say: Callable[[str], None]
) -> NoReturn:
    """Load each file once it has not changed for `settle` seconds, and again whenever it has changed."""
    since: dict[tuple[Path, Look], float] = {}
    handled: dict[Path, Look] = {}
    while True:
        now, looks = time.monotonic(), _looks(folder)
        since = {state: since.get(state, now) for state in looks.items()}
        handled = {file: look for file, look in handled.items() if looks.get(file) == look}
        at_rest = [file for (file, _), seen in since.items() if seen <= now - settle and file not in handled]
        for group in _groups(feeder, at_rest):
            loader, before = FileLoader(feeder, False, note), feeder.loaded
            ready = [file for file in group if _look(file) == looks[file] and not _open_for_writing(file)]
            await loader.load(ready)
            handled |= {file: looks[file] for file in ready}
            for error in loader.failed.values():
                say(f"{error}\nThis file is left alone until it changes.")
            if feeder.loaded > before:
                what = ready[0] if len(ready) == 1 else f"{len(ready):,} files"
                say(f"Loaded {feeder.loaded - before:,} records from {what}")
        await asyncio.sleep(min(1, settle / 2))


def _groups(feeder: Feeder, files: list[Path]) -> list[list[Path]]:
    """Pages go together. Any other file goes alone, so that it is looked at just before it is read."""
    pages = [file for file in files if is_page(feeder.feed, file)]
    return [[file] for file in files if not is_page(feeder.feed, file)] + [pages] * bool(pages)


def _looks(folder: Path) -> dict[Path, Look]:
    return {file: look for file in files_in(folder, strict=False) if (look := _look(file))}


def _look(file: Path) -> Look | None:
    try:
        stat = file.stat()
    except OSError:
        return None  # moved away just now
    return stat.st_ino, stat.st_size, stat.st_ctime_ns


def _open_for_writing(file: Path) -> bool:
    """Catches a writer that has stalled. Linux refuses a read lease on such a file, to its owner or root."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError), file.open("rb") as opened:
            fcntl.fcntl(opened, fcntl.F_SETSIG, signal.SIGURG)  # the default signal would end this process
            try:
                fcntl.fcntl(opened, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except BlockingIOError:
                return True
    return False
