"""Where `feed` has got to. Users keep these across releases: a change needs a new format number.

A message's key is `lease/source/slot`. Its value is the format's number, then one of the types below as JSON.
"""

from collections import Counter
from typing import NamedTuple

import msgspec
from msgspec import Struct

from ..formats import body_of, stamp
from ..kafka import Cluster


class FilePlace(Struct, tag="file"):
    """The first `records` records of a file are loaded."""

    records: int
    digest: str
    """Of those records."""
    digest_before_last: str
    """The last one may have been half written, and be different next time."""
    at: int
    """When, in Unix milliseconds."""


class RowsPlace(Struct, tag="rows"):
    """These rows, whose cursor is above `after` and at most `upto`, are loaded."""

    after: tuple[str, str] | None
    upto: tuple[str, str]
    """The name of the value's type, and its text."""
    digests: bytes
    """Eight bytes a row."""
    at: int


Place = FilePlace | RowsPlace


class Key(NamedTuple):
    lease: str
    """Ends the transactional id. Only its holder writes under this key."""
    source: str
    slot: str

    def __bytes__(self) -> bytes:
        return "/".join(self).encode()


def encode_place(place: Place | None) -> bytes | None:
    return stamp(msgspec.json.encode(place)) if place else None


def decode_place(message: bytes, topic: str) -> Place:
    place: Place = _decode(body_of(message, topic))
    return place


_decode = msgspec.json.Decoder(Place).decode


class Positions:
    """A copy of the positions topic."""

    def __init__(self, cluster: Cluster, topic: str) -> None:
        self._cluster, self._topic = cluster, topic
        self._offset = 0
        self._places: dict[tuple[str, str], dict[str, Place]] = {}
        self.changes: Counter[str] = Counter()
        """How many messages each lease has had."""

    def of(self, lease: str, source: str) -> dict[str, Place]:
        return dict(self._places.get((lease, source), {}))

    async def catch_up(self, wait: bool) -> None:
        """With `wait`, the copy is then exact for a lease that this process holds.

        Without, it stops at the first open transaction, which may be a dead feeder's that only
        taking its lease would end soon.
        """
        goal = None
        while True:
            (fetched,) = await self._cluster.fetch(
                self._topic, {0: self._offset}, 0 if goal is None else 0.25
            )
            for message in fetched.messages:
                key = Key(*(message.key or b"").decode().split("/"))
                self._apply(key, message.value and decode_place(message.value, self._topic))
            self._offset = fetched.offset
            if goal is None:
                goal = fetched.end if wait else fetched.stable
            if self._offset >= goal:
                return

    def _apply(self, key: Key, place: Place | None) -> None:
        self.changes[key.lease] += 1
        slots = self._places.setdefault((key.lease, key.source), {})
        if place:
            slots[key.slot] = place
        else:
            slots.pop(key.slot, None)
