"""Tools for working on many records at once, with the loop in C."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..schemas.errors import QingliuError

T = TypeVar("T")

FEW = 64
"""Fewer records than this are done sooner one by one."""

Errors = dict[int, Exception]
"""What went wrong, by place."""


def attempt(
    function: Callable[..., T], first: Sequence[Any], *others: Iterable[Any], blank: T
) -> tuple[list[T], Errors]:
    """`map`, where a call that raises gives `blank`. Raises only if the machine is at fault."""
    results: list[T] = []
    errors: Errors = {}
    calls, count = map(function, first, *others), len(first)
    while len(results) < count:
        try:
            results.extend(calls)
            if len(results) < count:
                raise RuntimeError("StopIteration")  # which `extend` took for the end
        except (QingliuError, MemoryError):
            raise
        except Exception as error:
            error.__traceback__ = error.__context__ = None  # their frames would hold the whole batch
            errors[len(results)] = error
            results.append(blank)
    return results, errors


def without(errors: Errors, count: int) -> NDArray[np.bool_]:
    """Which of so many places have no error."""
    passing = np.ones(count, np.bool_)
    passing[list(errors)] = False
    return passing


def lengths(column: Sequence[Any]) -> NDArray[np.intp]:
    return np.fromiter(map(len, column), np.intp, len(column))


def samples(values: Sequence[T]) -> Sequence[T]:
    """A few, from all over."""
    return values[:: len(values) // 7 + 1]


class Memo(dict[Any, T]):
    """`memo[key]` is `function(key)`, at the price of a look-up. Its size is bounded, whatever is sent."""

    def __init__(self, function: Callable[[Any], T]) -> None:
        self._function = function

    def __missing__(self, key: Hashable) -> T:
        value = self._function(key)
        if not isinstance(key, str | bytes) or len(key) <= 64:
            if len(self) >= 1 << 16:
                self.clear()
            self[key] = value
        return value

    def each(self, keys: Sequence[Any]) -> list[T]:
        return list(map(self.__getitem__, keys))
