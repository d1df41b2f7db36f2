"""Spreading work over processes, in order and in bounded memory."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from ..schemas.errors import QingliuError
from .machine import collect_less

W = TypeVar("W")
L = TypeVar("L")
T = TypeVar("T")
R = TypeVar("R")

_worker: Any = None


class Crew(Generic[W]):
    """Processes that each hold one worker object. With no pool, this process is the only one."""

    def __init__(self, worker: W, pool: ProcessPoolExecutor | None, size: int) -> None:
        self._worker, self._pool, self._size = worker, pool, size

    def map(self, method: Callable[[W, T], R], tasks: Iterable[tuple[L, T]]) -> Iterator[tuple[L, R]]:
        """Each task's label, which stays here, with its result, in order. Few tasks wait at a time."""
        if not self._pool:
            yield from ((label, method(self._worker, task)) for label, task in tasks)
            return
        waiting: deque[tuple[L, Future[R]]] = deque()
        for label, task in tasks:
            waiting.append((label, self._pool.submit(_call, method, task)))
            if len(waiting) > 2 * self._size:
                label, future = waiting.popleft()
                yield label, future.result()
        yield from ((label, future.result()) for label, future in waiting)


@contextmanager
def crew(worker: W, size: int) -> Iterator[Crew[W]]:
    """`size` copies of the worker, which must survive pickling."""
    if size < 2:
        yield Crew(worker, None, 1)
        return
    # Not fork: neither CUDA nor the progress bar's thread survives it.
    pool = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _start, (worker,))
    try:
        yield Crew(worker, pool, size)
    except BrokenExecutor:
        raise QingliuError(
            "a process was killed, perhaps for lack of memory: try fewer --processes"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(worker: object) -> None:
    global _worker
    _worker = worker
    collect_less()
    os.environ["OMP_NUM_THREADS"] = "1"  # each core has its own process already
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(method: Callable[[Any, T], R], task: T) -> R:
    return method(_worker, task)
