"""Many byte strings in one buffer, so that picking, joining and sending them makes no object for each.

Arrow does the copying. Its arrays are made from buffers, since `pyarrow.array` would import pandas.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import groupby
from typing import Any, overload

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray
from pyarrow.compute import CastOptions, SliceOptions, call_function

from .batches import lengths

Numbers = NDArray[np.int64]

_POOL = pa.system_memory_pool()
"""Python's own allocator reuses what Arrow frees. Beside it, Arrow's would hold a third more memory."""
_call = partial(call_function, memory_pool=_POOL)


class Blobs(Sequence[bytes]):
    def __init__(self, array: pa.LargeBinaryArray) -> None:
        self._array = array

    @staticmethod
    def of(items: Sequence[bytes]) -> "Blobs":
        return items if isinstance(items, Blobs) else Blobs.cut(b"".join(items), lengths(items))

    @staticmethod
    def of_texts(texts: Sequence[str]) -> "Blobs":
        """In UTF-8. A mark shows where each ends, which is sooner than asking each, unless one holds it."""
        marked = Blobs.split("\0".join([*texts, ""]).encode(), b"\0")
        return marked if len(marked) == len(texts) else Blobs.of([text.encode() for text in texts])

    @staticmethod
    def split(data: bytes, mark: bytes) -> "Blobs":
        """What stands before each occurrence of one byte."""
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord(mark))
        return Blobs.cut(data, [len(data)]).stretches(np.concatenate([[0], ends + 1])[:-1], ends)

    @staticmethod
    def of_numbers(numbers: ArrayLike) -> "Blobs":
        """Whole numbers in decimal."""
        texts = _call("cast", [_numbers(numbers)], CastOptions(pa.large_string()))
        return Blobs(texts.view(pa.large_binary()))

    @staticmethod
    def blank(count: int) -> "Blobs":
        return _between(b"", np.zeros(count + 1, np.int64))

    @staticmethod
    def cut(data: bytes | memoryview, sizes: ArrayLike) -> "Blobs":
        """`data` in pieces of these sizes, with no copy."""
        return _between(data, np.concatenate([[0], np.asarray(sizes, np.int64)]).cumsum())

    @staticmethod
    def chain(columns: Sequence["Blobs"]) -> "Blobs":
        return Blobs(pa.concat_arrays([column._array for column in columns], _POOL))

    @staticmethod
    def join(*parts: "Blobs | bytes") -> "Blobs":
        """The parts side by side, row by row. Plain bytes stand in every row."""
        arrays = []
        for plain, run in groupby(parts, lambda part: isinstance(part, bytes)):
            neighbours: list[Any] = list(run)
            arrays += [_scalar(b"".join(neighbours))] if plain else [each._array for each in neighbours]
        return Blobs(_call("binary_join_element_wise", [*arrays, _scalar(b"")]))

    def __len__(self) -> int:
        return len(self._array)

    def __iter__(self) -> Iterator[bytes]:
        items: list[bytes] = self._array.to_pylist()
        return iter(items)

    @overload
    def __getitem__(self, place: int) -> bytes: ...
    @overload
    def __getitem__(self, place: slice) -> "Blobs": ...
    def __getitem__(self, place: int | slice) -> Any:
        return Blobs(self._array[place]) if isinstance(place, slice) else self._array[place].as_py()

    @cached_property
    def bounds(self) -> Numbers:
        """Where each starts in `data`, and where the last ends."""
        bounds: Numbers = self._offsets - self._offsets[0]
        return bounds

    @cached_property
    def sizes(self) -> Numbers:
        return self._offsets[1:] - self._offsets[:-1]

    @cached_property
    def data(self) -> memoryview:
        """All of them, end to end."""
        return memoryview(self._array.buffers()[2]).cast("B")[self._offsets[0] : self._offsets[-1]]

    def texts(self) -> list[str]:
        texts: list[str] = self._array.view(pa.large_string()).to_pylist()
        return texts

    def is_utf8(self) -> bool:
        try:
            self._array.view(pa.large_string()).validate(full=True)
        except pa.ArrowInvalid:
            return False
        return True

    def take(self, places: ArrayLike) -> "Blobs":
        return _Taken(self, np.asarray(places, np.int64))

    def replace(self, places: Numbers, others: "Blobs") -> "Blobs":
        """A copy with `others` at these places."""
        if not len(places):
            return self
        order = np.arange(len(self))
        order[places] = np.arange(len(self), len(self) + len(others))
        return Blobs.chain([self, others]).take(order)

    def parts(self, part: slice) -> "Blobs":
        """The same slice of each."""
        return Blobs(_call("binary_slice", [self._array], SliceOptions(part.start, part.stop)))

    def stretches(self, starts: Numbers, ends: Numbers) -> "Blobs":
        """These stretches of `data`, which must be in order."""
        bounds = np.zeros(2 * len(starts) + 1, np.int64)
        bounds[1::2], bounds[2::2] = starts, ends
        return _between(self.data, bounds).take(np.arange(1, len(bounds), 2))

    def distinct(self) -> tuple["Blobs", NDArray[np.int32]]:
        """Each value once, and where each row's stands among them."""
        encoded = _call("dictionary_encode", [self._array])
        return Blobs(encoded.dictionary), np.frombuffer(encoded.indices.buffers()[1], np.int32, len(self))

    def equal(self, other: "Blobs | bytes") -> NDArray[np.bool_]:
        same = _call("equal", [self._array, _scalar(other) if isinstance(other, bytes) else other._array])
        return np.unpackbits(
            np.frombuffer(same.buffers()[1], np.uint8), count=len(self), bitorder="little"
        ).view(np.bool_)

    def rows_at(self, positions: ArrayLike) -> NDArray[np.bool_]:
        """Which rows hold any of these positions of `data`."""
        found = np.zeros(len(self), np.bool_)
        found[self.bounds.searchsorted(positions, "right") - 1] = True
        return found

    @cached_property
    def _offsets(self) -> Numbers:
        return np.frombuffer(self._array.buffers()[1], np.int64, len(self) + 1, 8 * self._array.offset)

    def __reduce__(self) -> tuple[Any, ...]:
        return Blobs.cut, (bytes(self.data), self.sizes)


class _Taken(Blobs):
    """Nothing is copied until it is needed, so that a choice from a choice costs one copy."""

    def __init__(self, whole: Blobs, places: Numbers) -> None:
        self._whole, self._places = whole, places

    def __len__(self) -> int:
        return len(self._places)

    @cached_property
    def sizes(self) -> Numbers:
        return self._whole.sizes[self._places]

    def take(self, places: ArrayLike) -> Blobs:
        return self._whole.take(self._places.take(np.asarray(places, np.int64)))

    @cached_property
    def _array(self) -> pa.LargeBinaryArray:
        return _call("take", [self._whole._array, _numbers(self._places)])


def _between(data: bytes | memoryview, bounds: Numbers) -> Blobs:
    buffers = [None, pa.py_buffer(bounds), pa.py_buffer(data)]
    return Blobs(pa.Array.from_buffers(pa.large_binary(), len(bounds) - 1, buffers))


def _numbers(numbers: ArrayLike) -> pa.Int64Array:
    array = np.ascontiguousarray(numbers, np.int64)
    return pa.Array.from_buffers(pa.int64(), len(array), [None, pa.py_buffer(array)])


@lru_cache(maxsize=128)
def _scalar(value: bytes) -> pa.LargeBinaryScalar:
    return Blobs.of([value])._array[0]
