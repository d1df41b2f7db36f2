"""What senders do when they retry."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import count
from random import Random


def with_repeats(rng: Random, message: Callable[[int], bytes]) -> Iterator[bytes]:
    """`message(1)`, `message(2)` and so on. One in twenty is followed by a copy of a recent one."""
    sent: deque[bytes] = deque(maxlen=1000)
    for serial in count(1):
        sent.append(message(serial))
        yield sent[-1]
        if rng.random() < 0.05:
            yield rng.choice(sent)
