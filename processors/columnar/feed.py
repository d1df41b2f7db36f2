"""What a feed implements to be validated in columns."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..batches import Errors, attempt, without
from ..blobs import Blobs, Numbers
from ..feed import Feed, S

T = TypeVar("T")

Parts = list[Blobs | bytes]
"""Text for each row, in pieces for `Blobs.join`."""


class Cells(NamedTuple):
    """Many `Row`s."""

    fields: list[Blobs]
    """In UTF-8."""
    refs: Blobs | bytes
    """As JSON. Plain bytes stand for every row."""
    extras: Blobs | bytes
    """As a member of a JSON object, with the comma before it, or empty."""


class Sieve:
    """Takes odd rows to a general rule. A row's first error counts, and no later rule sees it."""

    def __init__(self, count: int, errors: Errors) -> None:
        self.errors, self.passing = errors, without(errors, count)

    def ask(self, odd: NDArray[np.bool_], rule: Callable[..., T], *columns: Any) -> tuple[Numbers, list[T]]:
        """Call `rule` with the cells of each odd row. Returns the places and results of those that pass."""
        places = np.flatnonzero(odd & self.passing)
        cells = [
            each.take(places).texts() if isinstance(each, Blobs) else each[places].tolist()
            for each in columns
        ]
        blank: Any = None
        results, errors = attempt(rule, *cells, blank=blank)
        failed = places[list(errors)]
        self.errors.update(zip(failed.tolist(), errors.values(), strict=True))
        self.passing[failed] = False
        passed = self.passing[places]
        return places[passed], list(compress(results, passed.tobytes()))


class ColumnFeed(Feed[S]):
    """A feed with a shortcut in front of `validate`."""

    @abstractmethod
    def validate_columns(
        self, fields: Sequence[Blobs], refs: Blobs | bytes, sieve: Sieve
    ) -> tuple[Parts, Parts]:
        """What `validate` gives: the keys, and the records' JSON after `extra`. The errors go in `sieve`."""
