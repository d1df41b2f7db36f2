"""What a contender wrote, boiled down so that it can be compared with what the rules say."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec
from xxhash import xxh3_64_intdigest

from qingliu.processors import pipeline
from qingliu.processors.registry import load_feed
from qingliu.schemas.records import Chunk, Reject
from qingliu.schemas.settings import Settings

_decode_reject = msgspec.json.Decoder(Reject).decode
_CHUNK = 10_000


@dataclass
class Outputs:
    """Sums of hashes do not depend on order, and change with any record lost, doubled or altered."""

    counts: Counter[str] = field(default_factory=Counter)
    hashes: Counter[str] = field(default_factory=Counter)

    def add_clean(self, key: bytes | None, value: bytes) -> None:
        self.counts["clean"] += 1
        self.hashes["clean"] += xxh3_64_intdigest((key or b"") + value)

    def add_rejected(self, key: bytes | None, value: bytes) -> None:
        """The wording of `detail` is free, and so is which copy of a call is the duplicate."""
        reject = _decode_reject(value)
        self.counts[reject.reason] += 1
        whole = reject.detail and reject.raw and reject.origin.offset is not None
        same = reject.stage if reject.reason == "duplicate" else f"{reject.stage} {reject.raw}"
        self.hashes[reject.reason] += xxh3_64_intdigest(same.encode()) if whole else 0

    def differences(self, expected: "Outputs") -> list[str]:
        return [
            f"{self.counts[name]:,} {name} for {expected.counts[name]:,}"
            if self.counts[name] != expected.counts[name]
            else f"the content of {name}"
            for name in self.counts | expected.counts
            if (self.counts[name], self.hashes[name]) != (expected.counts[name], expected.hashes[name])
        ]


def cleaned(messages: Sequence[bytes]) -> Outputs:
    """The reference: the rules in a plain loop, with a set for the window."""
    feed, outputs, seen = load_feed("calls", Settings()), Outputs(), set()
    for start in range(0, len(messages), _CHUNK):
        values = messages[start : start + _CHUNK]
        chunk = Chunk(values, [0] * len(values), offsets=range(len(values)))
        passed, refusals = pipeline.validate(feed, chunk)
        duplicates = []
        for place, record in enumerate(passed.records):
            if (key := record[pipeline.ID_IN_JSON]) in seen:
                duplicates.append(place)
            else:
                seen.add(key)
                outputs.add_clean(key, record)
        for refusal in refusals + pipeline.refuse_duplicates(feed, passed.chunk(duplicates)):
            outputs.add_rejected(None, refusal.json)
    return outputs


def copied(messages: Sequence[bytes]) -> Outputs:
    outputs = Outputs()
    for message in messages:
        outputs.add_clean(None, message)
    return outputs
