"""Made-up hotel orders."""

import json
from collections.abc import Iterator
from random import Random

from .repeats import with_repeats

_DISCOUNTS = (
    ("新客立减", "营销"),
    ("周末红包", "营销"),
    ("连住优惠", "定价"),
    ("早订特价", "定价"),
    ("金卡折扣", "会员"),
    ("积分抵扣", "其他"),
)


def records(rng: Random) -> Iterator[bytes]:
    """Endless raw messages: about a fifth are rejected, duplicates included."""
    return with_repeats(rng, lambda _: _message(rng))


def _message(rng: Random) -> bytes:
    detail = _detail(rng) if rng.random() < 0.85 else "\\N"
    if rng.random() < 0.15:
        detail = rng.choice((_detail(rng)[:-9], '{"detail": [{"amount": "十元", "category": "营销"}]}'))
    return f"{rng.getrandbits(40):010X}\t{rng.randrange(2 * 10**7):08}\t{detail}".encode()


def _detail(rng: Random) -> str:
    discounts = [
        {
            "discount_name": name,
            "amount": rng.randrange(0, 30_000, rng.choice((1, 100))) / 100,
            "category": kind,
        }
        for name, kind in rng.sample(_DISCOUNTS, rng.randint(1, 4))
    ]
    return json.dumps({"detail": discounts}, ensure_ascii=False)
