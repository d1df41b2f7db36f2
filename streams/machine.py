"""How a process uses its machine's cores and memory."""

import gc
import os
from contextlib import suppress


def cores() -> int:
    with suppress(AttributeError):  # only Linux tells which cores this process may use
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def collect_less() -> None:
    """Set a process up for batches, each of which needs the memory that the last has freed."""
    gc.set_threshold(200_000, 5, 5)  # records come in their thousands and form no cycles
    # glibc keeps twice the largest block that it has freed, and hands the rest back to be faulted in again.
    bytes(24 << 20)
