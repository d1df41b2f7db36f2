"""Finds Java and Kafka's jars. `kafka-VERSION.txt` pins every jar of a version by its SHA-256."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from xml.etree import ElementTree

from filelock import FileLock
from platformdirs import user_cache_path

from ...schemas.errors import BrokerError, UsageError

Progress = Callable[[int, int | None], None]
"""Called with the jars fetched so far and their number. Never called when all are in the cache."""

PINS = {path.stem.removeprefix("kafka-"): path for path in Path(__file__).parent.glob("kafka-*.txt")}
DEFAULT_VERSION = "4.2.2"
"""The newest that passes the fault suite. In 4.3 and 4.4 a crash can leave a commit open (KAFKA-20734)."""
LOGGER = "org.slf4j:slf4j-simple:1.7.36"
OWN_CLUSTER = "or use a Kafka of your own with --broker (`qingliu clean` needs none)"


class KafkaUnavailable(BrokerError):
    """Java or Kafka's jars cannot be had on this machine."""


class Jar(NamedTuple):
    coordinate: str
    sha256: str

    @property
    def name(self) -> str:
        _, artifact, version = self.coordinate.split(":")
        return f"{artifact}-{version}.jar"


def find_java() -> str:
    """The first Java of version 17 or later: that of JAVA_HOME, then that on PATH."""
    home = os.environ.get("JAVA_HOME")
    found = "none is on PATH or in JAVA_HOME"
    for java in filter(None, [home and shutil.which(Path(home, "bin", "java")), shutil.which("java")]):
        said = subprocess.run([java, "-version"], capture_output=True, errors="replace", check=False).stderr
        major = re.search(r'version "(?:1\.)?(\d+)', said)
        if major and int(major[1]) >= 17:
            return str(java)
        found = f"{java} is Java {major[1]}" if major else f"{java} does not run"
    raise KafkaUnavailable(
        f"the embedded Kafka needs Java 17 or later, and {found}. Install it (apt install "
        f"openjdk-17-jre-headless, or brew install --cask temurin), {OWN_CLUSTER}"
    )


def pinned(version: str) -> str:
    """The pinned version that starts so, as 3.9.2 does with `3.9`. Any other stays as it is."""
    return next((each for each in (DEFAULT_VERSION, *PINS) if f"{each}.".startswith(f"{version}.")), version)


def find_jars(
    version: str | None, progress: Progress | None = None, default: str = DEFAULT_VERSION
) -> list[Path]:
    """Kafka's class path: that of KAFKA_HOME unless it holds another version, else the pinned jars."""
    if home := os.environ.get("KAFKA_HOME"):
        libs = Path(home, "libs").absolute()
        if any(libs.glob(f"kafka_2.*-{version}.*" if version else "kafka_2.*.jar")):
            return sorted(libs.glob("*.jar"))
        if not version:
            raise KafkaUnavailable(
                f"KAFKA_HOME is {home}, but {libs} holds no Kafka. Point it to an unpacked binary "
                "release of Apache Kafka, or unset it to have the jars fetched"
            )
    version = pinned(version or default)
    if version not in PINS:
        raise UsageError(
            f"Kafka {version} is not pinned: choose {' or '.join(sorted(PINS))}, or set KAFKA_HOME"
        )
    jars = [Jar(*line.split()) for line in PINS[version].read_text().splitlines() if line[0] != "#"]
    folder = user_cache_path("qingliu") / f"kafka-{version}"
    if not all((folder / jar.name).exists() for jar in jars):
        try:
            _fetch(jars, folder, progress or (lambda done, total: None))
        except (OSError, RuntimeError, ElementTree.ParseError) as error:
            cause = re.sub(r"//[^/@\s]+@", "//", str(error))  # a mirror's address may hold a password
            raise KafkaUnavailable(
                f"cannot fetch Kafka {version} into {folder}: {cause}. Try again, name a Maven mirror in "
                f"~/.m2/settings.xml, set KAFKA_HOME to an unpacked Kafka release, {OWN_CLUSTER}"
            ) from None
    return [folder / jar.name for jar in jars]


def _fetch(jars: list[Jar], folder: Path, progress: Progress) -> None:
    """A jar gets its name only once it is whole, so a broken download leaves the others to build on."""
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / "partial"
    progress(0, len(jars))
    with FileLock(folder / ".lock"):
        shutil.rmtree(partial, ignore_errors=True)
        maven = _maven(partial)

        def fetch(jar: Jar) -> None:
            if not (folder / jar.name).exists():
                path = _component(maven, jar.coordinate).artifact().resolve()
                if _sha256(path) != jar.sha256:
                    raise RuntimeError(f"{jar.name} does not have its pinned SHA-256")
                path.replace(folder / jar.name)

        pool = ThreadPoolExecutor(8)
        try:
            for done, task in enumerate(as_completed([pool.submit(fetch, jar) for jar in jars]), 1):
                task.result()
                progress(done, len(jars))
        finally:
            pool.shutdown(cancel_futures=True)
            shutil.rmtree(partial, ignore_errors=True)


def _maven(downloads: Path) -> Any:
    from jgo.maven import MavenContext

    mirror = _mirror(Path.home() / ".m2" / "settings.xml")
    return MavenContext(repo_cache=downloads, remote_repos={"mirror": mirror} if mirror else None, timeout=30)


def _mirror(settings: Path) -> str | None:
    """Where Maven would fetch from: a mirror of `central` by name, else the first whose pattern covers it."""
    if not settings.exists():
        return None
    covering: list[str] = []
    for mirror in ElementTree.parse(settings).iterfind("{*}mirrors/{*}mirror"):
        of = set(re.split(r"[,\s]+", mirror.findtext("{*}mirrorOf", "").strip()))
        if of & {"central", "*", "external:*"} and "!central" not in of:
            url = os.path.expandvars(mirror.findtext("{*}url", "").strip().replace("${env.", "${"))
            covering.insert(0 if of == {"central"} else len(covering), url.rstrip("/"))
    return next(iter(covering), None)


def _component(maven: Any, coordinate: str) -> Any:
    group, artifact, version = coordinate.split(":")
    return maven.project(group, artifact).at_version(version)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _print_pins(version: str) -> None:
    from jgo.maven import Model

    print(f"# Written by: python -m {__spec__.name} {version}")
    with TemporaryDirectory() as downloads:
        maven = _maven(Path(downloads))
        broker = f"org.apache.kafka:kafka_2.13:{version}"
        needed, _ = Model(_component(maven, broker).pom(), maven).dependencies()
        for name in [broker, LOGGER, *sorted(f"{d.groupId}:{d.artifactId}:{d.version}" for d in needed)]:
            print(name, _sha256(_component(maven, name).artifact().resolve()))


if __name__ == "__main__":
    _print_pins(sys.argv[1])
