"""Starts, stops and kills the nodes of the embedded cluster."""

import os
import re
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from ...schemas.errors import BrokerError, UsageError
from . import watchdog
from .config import HOST, JAVA_OPTIONS, Ports, Security, server_properties
from .install import DEFAULT_VERSION, Progress, find_jars, find_java, pinned

START_SECONDS = 180
STOP_SECONDS = 20
_UNMARKED_VERSION = "4.4.0"
"""What made the data folders of Qingliu 0.1.0, which do not say."""


class EmbeddedKafka:
    """Apache Kafka on loopback, for the length of a `with` block or the life of this process.

    Entering blocks until every node serves clients. It raises `KafkaUnavailable` without Java or
    the jars, and `BrokerError` when Kafka cannot start. Nodes are numbered from 0, as their Kafka ids
    are, and listen from `port` upwards; port 0 picks free ones. Without `data_dir` nothing is kept.
    """

    def __init__(
        self,
        port: int = 0,
        data_dir: str | Path | None = None,
        *,
        version: str | None = None,
        nodes: int = 1,
        properties: Mapping[str, object] | None = None,
        security: Security | None = None,
        java_options: Sequence[str] = (),
        progress: Progress | None = None,
    ) -> None:
        if nodes < 1:
            raise UsageError(f"nodes must be 1 or more, not {nodes}")
        if not 0 <= port <= 65536 - nodes:
            raise UsageError(f"port must be from 0 to {65536 - nodes}, not {port}")
        self._port = port
        self._data_dir = Path(data_dir).expanduser().absolute() if data_dir else None
        self._version = version
        self._nodes = range(nodes)
        self._properties = properties or {}
        self._security = security or Security()
        self._java_options = java_options
        self._progress = progress
        self._ports: list[Ports] = []
        self._processes: dict[int, subprocess.Popen[bytes]] = {}

    @property
    def address(self) -> str:
        """The bootstrap servers, as in `127.0.0.1:9092`."""
        return ",".join(f"{HOST}:{ports.client}" for ports in self._ports)

    @property
    def admin_address(self) -> str:
        """The nodes' listeners for each other: plain text and all rights, whatever `security` says."""
        return ",".join(f"{HOST}:{ports.internal}" for ports in self._ports)

    @property
    def pids(self) -> list[int]:
        """The process ids of the nodes that are running, in the nodes' order."""
        return [process.pid for process in self._processes.values() if process.poll() is None]

    def __enter__(self) -> Self:
        java = find_java()
        with ExitStack() as stack:
            self._scratch = Path(tempfile.mkdtemp(prefix="qingliu-kafka-"))
            stack.callback(shutil.rmtree, self._scratch, ignore_errors=True)
            command = [sys.executable, "-I", "-S", watchdog.__file__, str(os.getpid()), str(self._scratch)]
            quiet = subprocess.DEVNULL
            self._watchdog = subprocess.Popen(
                command, stdin=quiet, stdout=quiet, stderr=quiet, process_group=0
            )
            stack.enter_context(self._watchdog)
            stack.callback(self._watchdog.kill)

            self._data = self._data_dir or self._scratch
            self._claim_data(stack)
            self._ports = [
                Ports(_reserve(stack, self._port and self._port + node), _reserve(stack), _reserve(stack))
                for node in self._nodes
            ]
            jars = os.pathsep.join(map(str, find_jars(self._version, self._progress, self._data_version())))
            # Compression libraries unpack themselves into Java's temporary folder.
            options = [*JAVA_OPTIONS, f"-Djava.io.tmpdir={self._scratch}", *self._java_options]
            self._java = [java, *options, "-cp", jars]

            stack.callback(self._end, self._nodes, 0)
            self._format()
            self._launch(self._nodes)
            if self._data_dir:
                stack.callback(self._end, self._nodes, STOP_SECONDS)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def kill(self, node: int = 0) -> None:
        """End a node as a crash would."""
        self._end([self._nodes[node]], 0)

    def stop(self, node: int = 0) -> None:
        """Shut a node down in good order."""
        self._end([self._nodes[node]], STOP_SECONDS)

    def start(self, *nodes: int) -> None:
        """Bring nodes back on their ports and data (by default all that are down), and wait for them.

        A node can serve only while most of the cluster runs, so start together those that this takes.
        """
        self._launch([node for node in nodes or self._nodes if self._processes[node].poll() is not None])

    def check(self) -> None:
        """Raise `BrokerError`, with Kafka's own words, if a node is not running."""
        for node, process in self._processes.items():
            if process.poll() is not None:
                raise self._failure(node, "ended")

    def log(self, node: int = 0) -> str:
        """A node's warnings and errors since it last started."""
        return (self._scratch / f"{node}.log").read_text(errors="replace")

    def _claim_data(self, stack: ExitStack) -> None:
        if "," in str(self._data):
            raise UsageError(f"Kafka cannot keep data under a name with a comma: {self._data}")
        try:
            self._data.mkdir(0o700, parents=True, exist_ok=True)  # raw topics hold personal data
            stack.enter_context(FileLock(self._data / "qingliu.lock", blocking=False, thread_local=False))
        except Timeout:
            raise BrokerError(
                f"another broker is using {self._data}: stop it, or choose another --data-dir"
            ) from None
        except OSError as error:
            raise BrokerError(
                f"cannot keep data in {self._data}: {error.strerror}; choose another --data-dir"
            ) from None
        if (kept := len(list(self._data.glob("node-*/")))) not in (0, len(self._nodes)):
            raise UsageError(f"{self._data} holds the data of {kept} node(s), not of {len(self._nodes)}")

    def _data_version(self) -> str:
        """The Kafka that the data was made with, or is about to be. An older one could not open it."""
        mark = self._data / "kafka-version"
        if not any(self._data.glob("node-*/meta.properties")):
            mark.write_text(pinned(self._version or DEFAULT_VERSION))
        return mark.read_text().strip() if mark.exists() else _UNMARKED_VERSION

    def _format(self) -> None:
        """Write each node's settings, and format its data unless an earlier run has."""
        kept = "".join(path.read_text() for path in self._data.glob("node-*/meta.properties"))
        cluster = next(iter(re.findall(r"cluster\.id=(\S+)", kept)), uuid.uuid4().hex[:21] + "A")
        formatting = []
        for node in self._nodes:
            data = self._data / f"node-{node}"
            data.mkdir(exist_ok=True)
            config = self._scratch / f"{node}.properties"
            config.write_text(server_properties(node, self._ports, data, self._security, self._properties))
            if not (data / "meta.properties").exists():
                arguments = ["format", "-t", cluster, "-c", str(config), *self._security.format_arguments()]
                self._spawn(node, "kafka.tools.StorageTool", *arguments)
                formatting.append(node)
        for node in formatting:
            if self._processes[node].wait():
                raise self._failure(node, "could not format its data")

    def _launch(self, nodes: Collection[int]) -> None:
        for node in nodes:
            self._spawn(node, "kafka.Kafka", str(self._scratch / f"{node}.properties"))
        deadline = time.monotonic() + START_SECONDS
        for node in nodes:
            while _brokers_known_to(self._ports[node]) < len(self.pids) or not self.pids:
                for each in nodes:
                    if self._processes[each].poll() is not None:
                        raise self._failure(each, "could not start")
                if time.monotonic() > deadline:
                    raise self._failure(node, f"was not ready after {START_SECONDS} s")
                time.sleep(0.05)

    def _spawn(self, node: int, *arguments: str) -> None:
        with (self._scratch / f"{node}.log").open("wb") as log:
            self._processes[node] = subprocess.Popen(
                [*self._java, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self._scratch,
                process_group=self._watchdog.pid,  # which also keeps Ctrl-C from it, so it stops last
            )

    def _end(self, nodes: Collection[int], seconds: float) -> None:
        processes = [process for node, process in self._processes.items() if node in nodes]
        deadline = time.monotonic() + seconds
        for process in processes if seconds else ():
            process.terminate()
        for process in processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0, deadline - time.monotonic()))
            process.kill()
            process.wait()

    def _failure(self, node: int, what: str) -> BrokerError:
        lines = [line for line in self.log(node).splitlines() if line and not line[0].isspace()]
        causes = [line for line in lines if re.search("Exception|Error", line)] or lines
        if (self._processes[node].returncode or 0) < 0:
            causes = [f"it was killed by signal {-self._processes[node].returncode}"]
        return BrokerError(f"Kafka node {node} {what}" + (f": {causes[-1]}" if causes else ""))


def _reserve(stack: ExitStack, port: int = 0) -> int:
    """Linux lets Kafka listen on a port that we hold bound, so no one is given it while a node is down."""
    holder = stack.enter_context(socket.socket())
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        holder.bind((HOST, port))
    except OSError as error:
        raise BrokerError(
            f"cannot listen on {HOST}:{port}: {error.strerror}. Choose another --port; 0 picks a free one"
        ) from None
    port = int(holder.getsockname()[1])
    if sys.platform != "linux":
        holder.close()
    return port


def _brokers_known_to(ports: Ports) -> int:
    """Ask a node with a bare Metadata request (version 4, no topics). 0 until it listens and answers."""
    request = struct.pack(">hhihi?", 3, 4, 0, 0, 0, False)
    try:
        with socket.create_connection((HOST, ports.internal), 1) as link, link.makefile("rb") as answer:
            link.sendall(struct.pack(">i", len(request)) + request)
            _size, _correlation, _throttle, brokers = struct.unpack(">4i", answer.read(16))
        socket.create_connection((HOST, ports.client), 1).close()
    except (OSError, struct.error):
        return 0
    return int(brokers)
