"""From HTML to records on one core. Every round starts with an empty cache, and no notice comes twice."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from qingliu.processors import pipeline
from qingliu.processors.ner.lac.fetch import cached_folder
from qingliu.processors.registry import load_feed
from qingliu.schemas.records import Chunk
from qingliu.schemas.settings import Settings

from ..harness import (
    OURS,
    PEER_ENVIRON,
    BenchmarkError,
    Contender,
    Figure,
    Measurement,
    Options,
    Result,
    environment,
    measure,
    output_of,
    race,
)
from . import data
from .peer import NOTICES, sentences

JOB = "notices"
PEERS = {"paddle-lac": 128, "paddle-lac-single": 1}
"""With the sentences in each call. Paddle gains nothing from more than 128."""


def compare(options: Options) -> list[Result | Figure]:
    return compare_on(list(data.notices(options.scaled(300))), options)


def compare_on(notices: Sequence[dict[str, Any]], options: Options) -> list[Result | Figure]:
    notices = list({notice["html"]: notice for notice in notices}.values())
    warm_up, lines = _lines(list(data.notices(10, seed=0))), _lines(notices)
    hit_rates: list[float] = []
    with TemporaryDirectory() as folder:
        file = Path(folder, "notices.jsonl")
        file.write_bytes(b"\n".join(lines))
        file.with_suffix(".warm").write_bytes(b"\n".join(warm_up))
        contenders = [
            Contender(OURS, partial(_ours, warm_up, lines, hit_rates)),
            *(Contender(name, partial(_peer, file, batch)) for name, batch in PEERS.items()),
        ]
        results = race(JOB, contenders, options, partial(_check, notices))
    texts = [text for notice in notices for text in sentences(notice["html"])]
    characters = sum(map(len, texts))
    return [
        *results,
        Figure(JOB, "text in a notice", characters / len(notices), "characters"),
        Figure(JOB, "text in repeated sentences", 100 - 100 * sum(map(len, set(texts))) / characters, "%"),
        Figure(JOB, "cache hit rate", 100 * hit_rates[-1], "%"),
    ]


def _lines(notices: Sequence[dict[str, Any]]) -> list[bytes]:
    return [json.dumps({"id": n.get("id"), "html": n["html"]}, ensure_ascii=False).encode() for n in notices]


def _ours(warm_up: list[bytes], lines: list[bytes], hit_rates: list[float]) -> tuple[Measurement, Any]:
    feed: Any = load_feed(JOB, Settings(tables={JOB: {"device": "cpu"}}))
    feed.load()
    _records(feed, warm_up)
    tagger = feed.tagger
    tagger.forget()
    output = []
    with measure(len(lines)) as cost:
        for start in range(0, len(lines), NOTICES):
            output += _records(feed, lines[start : start + NOTICES])
    cost.peak_memory = None  # this process has held the other jobs' data
    hit_rates.append(tagger.hits / max(1, tagger.hits + tagger.misses))
    return cost, output


def _records(feed: Any, lines: list[bytes]) -> list[bytes | Exception]:
    passed, refusals = pipeline.validate(feed, Chunk(lines, [0] * len(lines)))
    if refusals:
        raise BenchmarkError(f"a notice is rejected as {refusals[0].reason}: take it out of the input")
    return pipeline.enrich(feed, passed.records)


def _peer(file: Path, batch: int) -> tuple[Measurement, Any]:
    command = [environment("paddle-lac"), "-m", f"{__package__}.peer", cached_folder(), file, str(batch)]
    cost, output = json.loads(output_of(command, env={**PEER_ENVIRON, "OMP_NUM_THREADS": "1"}))
    return Measurement(**cost), output


def _check(notices: Sequence[dict[str, Any]], outputs: dict[str, Any]) -> None:
    """Qingliu's rules mend names and drop false ones, so its output can only overlap the bare model's."""
    if errors := [record for record in outputs[OURS] if isinstance(record, Exception)]:
        raise BenchmarkError(f"Qingliu failed on a notice: {errors[0]!r}")
    names = {
        contender: [[each["name"] for each in json.loads(record)["organizations"]] for record in records]
        for contender, records in outputs.items()
    }
    ours = names.pop(OURS)
    parties = [name in found for n, found in zip(notices, ours, strict=True) for name in n.get("parties", ())]
    if sum(parties) < 0.95 * len(parties):
        raise BenchmarkError(f"Qingliu found only {sum(parties)} of the {len(parties)} parties")
    for peer, theirs in names.items():
        shared = [
            any(name in own or own in name for own in found)
            for found, others in zip(ours, theirs, strict=True)
            for name in others
        ]
        if not shared or sum(shared) < 0.7 * len(shared):
            raise BenchmarkError(f"Qingliu's names overlap only {sum(shared)} of {peer}'s {len(shared)}")
