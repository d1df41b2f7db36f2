"""Contenders that stay loaded between rounds, for jobs whose start-up takes longer than their work.

A contender is a module with a function for each task, from a list of inputs to a list of outputs.
"""

import gc
import pickle
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, redirect_stdout
from functools import partial
from importlib import import_module
from itertools import chain
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

from .harness import (
    OURS,
    PEER_ENVIRON,
    ROOT,
    BenchmarkError,
    Contender,
    Measurement,
    Options,
    Result,
    measure,
    race,
)

BATCH = 1000


Job = tuple[str, Sequence[Any], Callable[[dict[str, Any]], None]]
"""A task's name, its inputs, and the check of every contender's outputs."""


def race_residents(
    package: str, peers: Mapping[str, Callable[[], str | Path]], jobs: Mapping[str, Job], options: Options
) -> list[Result]:
    """Race `package.ours` against each `package.with_PEER`. `peers` gives the Python that runs each."""
    programs = {OURS: (sys.executable, f"{package}.ours")}
    programs |= {
        name: (python(), f"{package}.with_{name}") for name, python in peers.items() if options.wants(name)
    }
    results = []
    with ExitStack() as stack:
        processes = {
            name: stack.enter_context(
                Popen([python, "-m", __name__, module], stdin=PIPE, stdout=PIPE, cwd=ROOT, env=PEER_ENVIRON)
            )
            for name, (python, module) in programs.items()
        }
        for job, (task, inputs, check) in jobs.items():
            contenders = [
                Contender(name, partial(_ask, each, task, inputs)) for name, each in processes.items()
            ]
            results += race(job, contenders, options, check)
    return results


def _ask(process: Popen[bytes], task: str, inputs: Sequence[Any]) -> tuple[Measurement, list[Any]]:
    try:
        pickle.dump((task, inputs), process.stdin)
        process.stdin.flush()
        return pickle.load(process.stdout)
    except (EOFError, BrokenPipeError):
        raise BenchmarkError(f"{process.args[-1]} ended with status {process.wait()}") from None


def _serve(module: str) -> None:
    with redirect_stdout(None):  # JioNLP prints a banner
        contender = import_module(module)
    gc.set_threshold(200_000, 5, 5)  # as Qingliu's commands do, and so for every contender
    while sys.stdin.buffer.peek(1):
        task, inputs = pickle.load(sys.stdin.buffer)
        work = getattr(contender, task)
        batches = [inputs[at : at + BATCH] for at in range(0, len(inputs), BATCH)]
        work(batches[0])
        gc.freeze()  # or the collector's walks over a peer's dictionaries would count against it
        total, outputs = Measurement(len(inputs), 0, 0), []
        for batch in batches:
            with measure(len(batch)) as cost:
                done = work(batch)
            outputs.append(pickle.dumps(done))  # a stream lets each batch go, and uses its memory again
            del done
            total = Measurement(total.records, total.cpu + cost.cpu, total.wall + cost.wall, cost.peak_memory)
        pickle.dump((total, list(chain.from_iterable(map(pickle.loads, outputs)))), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve(sys.argv[1])
