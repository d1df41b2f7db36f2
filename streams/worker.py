"""A worker: the Faust app in one or more processes, from start-up to a clean stop."""

import asyncio
import gc
import logging
import multiprocessing
import signal
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from multiprocessing.process import BaseProcess
from typing import Any

from ..processors.feed import ModelFeed
from ..processors.pipeline import NER, STAGES
from ..processors.registry import load_feed
from ..schemas.errors import QingliuError, UsageError
from ..schemas.settings import Settings
from .app import App
from .kafka import Cluster
from .machine import collect_less
from .runtime import run
from .stages.ner import MODEL_THREAD
from .topology import Topology
from .web import Door, Server

logger = logging.getLogger(__name__)

Until = Callable[[], Awaitable[Any]]


@dataclass(frozen=True)
class Job:
    """What a worker runs."""

    settings: Settings
    feeds: Sequence[str]
    stages: Sequence[str] = STAGES
    run: str | None = None
    processes: int = 1
    web: bool = False


async def work(job: Job, until: Until | None = None, on_web: Callable[[str], None] | None = None) -> bool:
    """Run the agents. Returns True when `until` ends, and False on SIGTERM or SIGINT.

    Either way open batches are finished first. Raises if any process cannot go on.
    `on_web` is told the web server's address.
    """
    topologies = [Topology(load_feed(name, job.settings), job.run) for name in job.feeds]
    topologies = [topology for topology in topologies if topology.inputs.keys() & set(job.stages)]
    if not topologies:
        raise UsageError(f"no feed among {', '.join(job.feeds)} has the stage {' or '.join(job.stages)}")
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stop.set)
    try:
        await _first(stop.wait(), _serve(job, topologies, until, on_web))
    finally:
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.remove_signal_handler(number)
    return not stop.is_set()


async def _serve(
    job: Job, topologies: list[Topology], until: Until | None, on_web: Callable[[str], None] | None
) -> None:
    async with AsyncExitStack() as stack:
        door = stack.enter_context(Door(job.settings)) if job.web else None
        app = App(await stack.enter_async_context(Cluster(job.settings)))
        if door:
            await stack.enter_async_context(Server(app, door, job.stages))
            if on_web:
                on_web(door.url)
        for topology in topologies:
            await app.add_feed(topology, job.stages)
            if isinstance(topology.feed, ModelFeed) and NER in job.stages:
                await asyncio.get_running_loop().run_in_executor(MODEL_THREAD, topology.feed.load)
        gc.freeze()  # what is loaded by now stays for good
        async with app:
            if not job.run:
                logger.info("running %s", ", ".join(member.group for member in app.consumer.members))
            children = [_run_child(job) for _ in range(job.processes - 1)]
            await _first(app.consumer.serve(), *children, *([until()] if until else []))


async def _first(*waits: Awaitable[Any]) -> None:
    """Wait for the first to end, then cancel the others and let them wind up. Raises what any raised."""
    tasks = [asyncio.ensure_future(wait) for wait in waits]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        results = await asyncio.gather(*tasks, return_exceptions=True)
    for result in results:
        if isinstance(result, Exception):
            raise result


async def _run_child(job: Job) -> None:
    """Run a further process until cancelled. If it ends first, so does the whole worker."""
    child = multiprocessing.get_context("spawn").Process(
        target=_child, args=(replace(job, processes=1, web=False),)
    )
    child.start()
    try:
        await _ended(child)
        await asyncio.sleep(1)  # a signal to the whole group is about to cancel this
    finally:
        child.terminate()
        await _ended(child)
        child.join()
    raise QingliuError(f"worker process {child.pid} ended with status {child.exitcode}")


async def _ended(process: BaseProcess) -> None:
    loop, ended = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(process.sentinel, ended.set)
    try:
        await ended.wait()
    finally:
        loop.remove_reader(process.sentinel)


def _child(job: Job) -> None:
    parent = multiprocessing.parent_process()
    assert parent
    collect_less()
    try:
        run(work(job, until=lambda: _ended(parent)), job.settings)
    except QingliuError as error:
        sys.exit(f"qingliu: {error}")
