"""The stage of a feed's model, which can run on machines of its own."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from ...processors import pipeline
from ...processors.blobs import Blobs
from ...processors.feed import ModelFeed
from ...processors.passed import Passed
from ..formats import unpack
from ..kafka import Fetched
from .stage import Outcome, Stage

MODEL_THREAD = ThreadPoolExecutor(1, "model")
"""Off the event loop, so that a slow batch holds up neither heartbeats nor other feeds."""


class Ner(Stage):
    name = pipeline.NER
    fetch_bytes = 1 << 20

    async def process(self, fetched: Fetched) -> Outcome:
        assert isinstance(self.feed, ModelFeed)
        await self.require_whole(self.topic, not fetched.lost)
        envelopes = [unpack(message.value, self.topic) for message in fetched.messages]
        batches = [envelope.passed for envelope in envelopes if envelope.passed]
        pending = [record for passed in batches for record in passed.records]
        run = asyncio.get_running_loop().run_in_executor
        results = iter(await run(MODEL_THREAD, pipeline.enrich, self.feed, pending))
        outcome = self.outcome(fetched.offset)
        outcome.checkpoint.took += len(pending)
        for passed in batches:
            self._emit(passed, list(islice(results, len(passed))), outcome)
        return outcome

    def _emit(self, passed: Passed, results: list[bytes | Exception], outcome: Outcome) -> None:
        errors = {at: result for at, result in enumerate(results) if isinstance(result, Exception)}
        outcome.reject(pipeline.refuse_failures(self.feed, passed.chunk([*errors]), errors.values()))
        done = passed.take([at for at in range(len(results)) if at not in errors])
        done.records = Blobs.of([result for result in results if isinstance(result, bytes)])
        for partition, share in outcome.by_key(self.topology.clean, done).items():
            outcome.clean(partition, share.records, share.arrivals)
