"""Which files a command is to read, and how far it has got."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from ...schemas.errors import InputError

STDIN = Path("-")
_UNFINISHED = {".tmp", ".part", ".partial", ".filepart", ".crdownload", ".swp"}
_ASSETS = {".css", ".js", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".ico", ".webp", ".woff", ".woff2", ".ttf"}


def list_files(paths: Iterable[Path], note: Callable[[str], None]) -> list[Path]:
    """Each path, with a folder's files in its place, in order of name."""
    files = []
    for path in paths:
        if path != STDIN and not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if path != STDIN and path.is_dir():
            files += (found := files_in(path))
            if not found:
                note(f"No files to read in {path}")
        else:
            files.append(path)
    return files


def files_in(folder: Path, strict: bool = True) -> list[Path]:
    """The files at any depth, but for hidden ones, unfinished downloads and the assets of saved pages.

    Unless `strict`, a folder that cannot be listed counts as empty.
    """

    def fail(error: OSError) -> None:
        raise error

    files: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=fail if strict else None):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        if parent.endswith("_files") and Path(parent.removesuffix("_files") + ".html").exists():
            continue
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
        files += (
            path
            for path in paths
            if path.suffix.lower() not in _UNFINISHED | _ASSETS
            and path.name != "Thumbs.db"
            and path.is_file()
        )
    return files


class Meter:
    """Reports the bytes read and their total, which is None if a pipe is among the files."""

    def __init__(self, files: Iterable[Path], report: Callable[[int, int | None], None]) -> None:
        sizes = [None if is_pipe(path) else path.stat().st_size for path in files]
        self._total, self._report = None if None in sizes else sum(filter(None, sizes)), report
        self.done = 0

    def advance(self, size: int) -> None:
        self.done += size
        self._report(self.done, self._total)


def is_pipe(path: Path) -> bool:
    return path == STDIN or not path.is_file()
