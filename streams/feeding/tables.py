"""Loading an SQL table or query in the order of a cursor column.

Rows are read a page at a time: those above one cursor value, up to and including another. A cursor
alone would miss a row that commits late with a lower value, so recent pages stay open: their rows'
digests are kept, and a page is read again when its count of rows changes, and once more as it closes.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from ...schemas.records import Chunk
from ...schemas.units import now
from ..kafka import Writer
from ..sources.sql import Cursor, SqlSource
from .feeder import Feeder, Step
from .positions import Key, RowsPlace

OPEN_ROWS = 1_000_000
"""Pages close early once this many newer rows are loaded."""
_POLL_SECONDS = 1


@dataclass
class Page:
    number: int
    after: Cursor | None
    upto: Cursor
    opened: int
    """When, in Unix milliseconds."""
    parts: list[bytes] = field(default_factory=list)
    """The digests of its loaded rows, as they were committed."""
    counted: int = 0
    """How many rows it had when it was last read."""

    def size(self) -> int:
        return sum(map(len, self.parts)) // 8


class TableLoader:
    def __init__(
        self, feeder: Feeder, source: SqlSource, late: int, progress: Callable[[int, int | None], None]
    ) -> None:
        """A row may commit `late` milliseconds after a row with a higher cursor was loaded."""
        self._feeder, self._source, self._late, self._progress = feeder, source, late, progress

    async def load(self, again: bool, follow: bool) -> None:
        feeder, lease = self._feeder, self._source.identity

        async def work(writer: Writer) -> None:
            nonlocal again
            pages = self._restore()
            if again and pages:
                await feeder.send(writer, [self._forget(pages)])
                pages = []
            again = False
            await feeder.send(writer, self._steps(pages))
            while follow:
                await asyncio.sleep(_POLL_SECONDS)
                await feeder.send(writer, self._steps(pages))
                await feeder.positions.catch_up(wait=False)  # or it might miss a deletion to compaction

        await feeder.holding(lease, work)

    def _restore(self) -> list[Page]:
        lease, pages = self._source.identity, dict[int, Page]()
        for slot, place in sorted(self._feeder.positions.of(lease, "").items()):
            if isinstance(place, RowsPlace):
                number = int(slot.partition(".")[0])
                page = pages.setdefault(number, Page(number, place.after, place.upto, place.at))
                page.parts.append(place.digests)
                page.counted = page.size()
        return [*pages.values()]

    def _steps(self, pages: list[Page]) -> Iterator[Step]:
        """One pass: late rows, then new pages."""
        source, too_old = self._source, now() - self._late
        source.check()
        known = sum(page.counted for page in pages)
        changed = bool(pages) and source.count(pages[0].after, pages[-1].upto) != known
        for page in pages:
            # A count misses a late row if another row has left the page, hence the reading as it closes.
            last_chance = page.opened < too_old and page is not pages[-1]
            if last_chance or (changed and source.count(page.after, page.upto) != page.counted):
                yield from self._read(page)
        yield from self._close(pages, lambda: pages[0].opened < too_old)
        after = pages[-1].upto if pages else None
        done, total = 0, source.count(after, None)
        while done < total and (upto := source.page_end(after)):
            pages.append(page := Page(pages[-1].number + 1 if pages else 0, after, upto, now()))
            yield from self._read(page)
            yield from self._close(pages, lambda: sum(map(Page.size, pages[1:])) >= OPEN_ROWS)
            after, done = upto, done + page.counted
            self._progress(done, total)

    def _read(self, page: Page) -> Iterator[Step]:
        """Load those of the page's rows that are not among its digests. Equal rows each count."""
        seen = Counter(np.frombuffer(b"".join(page.parts), "<u8").tolist())
        page.counted = 0
        for rows, digests in self._source.read(page.after, page.upto):
            page.counted += len(rows)
            if seen:
                fresh = []
                for at, digest in enumerate(digests):
                    if seen.get(digest):
                        seen[digest] -= 1
                    else:
                        fresh.append(at)
                rows, digests = [rows[at] for at in fresh], [digests[at] for at in fresh]
            if rows:
                yield self._step(page, self._source.chunks(rows), np.array(digests, "<u8").tobytes())
        if not page.parts:  # its rows were deleted just now, but pages must leave no gap
            yield self._step(page, [], b"")

    def _step(self, page: Page, chunks: list[Chunk], digests: bytes) -> Step:
        page.parts.append(digests)
        place = RowsPlace(page.after, page.upto, digests, page.opened)
        return Step(chunks, {self._key(page, len(page.parts) - 1): place})

    def _close(self, pages: list[Page], due: Callable[[], bool]) -> Iterator[Step]:
        """Forget the oldest pages. The newest stays: it holds the cursor, and ties with it may yet come."""
        while len(pages) > 1 and due():
            yield self._forget([pages.pop(0)])

    def _forget(self, pages: list[Page]) -> Step:
        return Step([], {self._key(page, part): None for page in pages for part in range(len(page.parts))})

    def _key(self, page: Page, part: int) -> Key:
        return Key(self._source.identity, "", f"{page.number:012}.{part:06}")
