"""Contact cells as they come out of spreadsheets and web forms."""

from collections.abc import Iterator
from random import Random

import orjson

from . import people
from .repeats import with_repeats


def records(rng: Random) -> Iterator[bytes]:
    return with_repeats(rng, lambda serial: _message(rng, serial))


def _message(rng: Random, serial: int) -> bytes:
    cell = _cell(rng) if rng.random() < 0.85 else _hopeless(rng)
    return orjson.dumps({"id": f"C{serial:07}", "联系电话": cell})


def _cell(rng: Random) -> str:
    mobile, (area_code, local) = people.mobile(rng), people.landline(rng)
    return rng.choice(
        [
            mobile,
            people.untidy(rng, mobile),
            f"{mobile}.0",
            f"{people.name(rng)}{mobile}（微信同号）",
            f"{area_code}-{local}",
            f"（{area_code}）{local}转{rng.randint(100, 999)}",
            f"{area_code}-{local}/{int(local) + 1}、{mobile}",
            f"客服400-{people.digits(rng, 3)}-{people.digits(rng, 4)}",
        ]
    )


def _hopeless(rng: Random) -> str:
    mobile = people.mobile(rng)
    return rng.choice(["无", "", mobile[:-1], f"{mobile[:3]}****{mobile[7:]}", f"1.{mobile[1:3]}E+10"])
