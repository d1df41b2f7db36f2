"""Made-up call records."""

import time
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from random import Random
from typing import Any

import orjson

from . import people
from .repeats import with_repeats

_NAMES = ("张伟", "王芳", "李娜", "刘洋", "陈静", "杨建国", "赵敏", "欧阳雪")
_LOCATIONS = ("北京市", "上海市", "广东省", "浙江省", "四川省", "", "")
_CHINA = timezone(timedelta(hours=8))
_TIME_SPELLINGS = ("%Y/%m/%d %H:%M:%S", "%Y%m%d%H%M%S", "%Y年%m月%d日 %H:%M:%S", "%Y-%m-%dT%H:%M:%S+08:00")


def records(rng: Random) -> Iterator[bytes]:
    """Endless raw messages: about a fifth are rejected, duplicates included."""
    return with_repeats(rng, lambda _: _message(rng))


def _message(rng: Random) -> bytes:
    call, luck = _call(rng), rng.random()
    if luck < 0.15:
        call |= _fault(rng, call)
    elif luck < 0.25:
        call |= _spelling(rng, call)
    message = orjson.dumps(call) if rng.random() < 0.95 else ",".join(map(str, call.values())).encode()
    return message[:30] if luck < 0.01 else message


def _call(rng: Random) -> dict[str, Any]:
    duration = 1 + int(rng.expovariate(1 / 120))
    end = datetime.fromtimestamp(int(time.time()) - rng.randrange(3 * 7 * 86400), _CHINA).replace(tzinfo=None)
    return {
        "caller_name": rng.choice(_NAMES),
        "callee_name": rng.choice(_NAMES),
        "caller": people.mobile(rng),
        "callee": people.mobile(rng),
        "start": str(end - timedelta(seconds=duration)),
        "end": str(end),
        "duration": duration,
        "caller_location": rng.choice(_LOCATIONS),
        "callee_location": rng.choice(_LOCATIONS),
    }


def _fault(rng: Random, call: dict[str, Any]) -> dict[str, Any]:
    faults: list[dict[str, Any]] = [
        {"caller": call["caller"][:9]},
        {"callee": "00000000000"},
        {"caller": call["caller"][:5] + "666666"},
        {"callee": call["caller"]},
        {"start": call["start"][:5] + "13-45" + call["start"][10:]},
        {"start": call["end"], "end": call["start"]},
        {"duration": 0},
        {"duration": call["duration"] + 3600},
    ]
    return rng.choice(faults)


def _spelling(rng: Random, call: dict[str, Any]) -> dict[str, Any]:
    caller, spelling = call["caller"], rng.choice(_TIME_SPELLINGS)
    spellings: list[dict[str, Any]] = [
        {"caller": f"+86 {caller[:3]}-{caller[3:7]}-{caller[7:]}"},
        {"caller": f"86{caller}"},
        {"caller": rng.choice((f"17951{caller}", people.wide(caller)))},
        {"callee": rng.choice(("", "-")).join(people.landline(rng))},
        {field: datetime.fromisoformat(call[field]).strftime(spelling) for field in ("start", "end")},
        {rng.choice(("end", "duration")): ""},
    ]
    return rng.choice(spellings)
