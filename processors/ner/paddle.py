"""PaddleNLP's Taskflow: WordTag in its accurate mode, and its own LAC in the fast one."""

import ctypes
import re
import signal
import warnings
import zlib  # noqa: F401  Paddle carries a zlib of its own, and crashes if that one loads first
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import groupby
from typing import Any

import platformdirs
from filelock import FileLock

from ...schemas.errors import ModelError
from ...schemas.ner import ModelSettings
from .tagged import CODES

FILES = {
    "accurate": "config.json tags.txt vocab.txt special_tokens_map.json tokenizer_config.json",
    "fast": "tag.dic q2b.dic word.dic",
}
WORDTAG = {
    "组织机构类": "ORG",
    "组织机构类_概念": "n",
    "人物类_实体": "PER",
    "世界地区类": "LOC",
    "品牌名": "nz",
    "作品类_实体": "nw",
    "时间类": "TIME",
    "位置方位": "f",
    "场景事件": "vn",
    "数量词": "m",
    "修饰词": "a",
    "介词": "p",
    "助词": "u",
    "代词": "r",
    "疑问词": "r",
    "连词": "c",
    "副词": "d",
    "否定词": "d",
    "肯定词": "v",
    "叹词": "xc",
}
"""WordTag's classes as LAC's labels. Other subclasses go by their class, and the rest are nouns."""
# The fast mode writes a name's label in lower case when it is less sure.
_LABELS = {**WORDTAG, "nr": "PER", "ns": "LOC", "nt": "ORG", "t": "TIME", "O": "other"}
# Taskflow drops a blank text and makes two tokens of İ, so later tags would belong to the wrong place.
_UNSAFE = re.compile(r"[\sİ]")


class PaddleModel:
    longest = 500
    batch_characters = 8192

    def __init__(self, settings: ModelSettings) -> None:
        if not (find_spec("paddle") and find_spec("paddlenlp")):
            raise ModelError(
                "notices.backend is paddle, but PaddleNLP is not installed: install Qingliu with its paddle "
                "or paddle-gpu extra, or set it to lac"
            )
        if folder := settings.model_dir:
            names = ["model_state.pdparams", *FILES[settings.paddle_mode].split()]
            if missing := [name for name in names if not (folder / name).is_file()]:
                raise ModelError(
                    f"{folder} lacks {', '.join(missing)}: set notices.model_dir to a copy of Taskflow's "
                    f"folder for the {settings.paddle_mode} mode"
                )
        # A predictor keeps state for each thread that has used it.
        self._thread = ThreadPoolExecutor(1, "paddle")
        try:
            self._thread.submit(self._load, settings).result()
        except ModelError:
            raise
        except Exception as error:
            raise ModelError(
                f"PaddleNLP cannot load its {settings.paddle_mode} model: {error!r}. Check that it is "
                "installed through Qingliu's extra; with no network, set notices.model_dir"
            ) from error

    def _load(self, settings: ModelSettings) -> None:
        # Taskflow fetches and converts its files in place, so processes must take turns.
        lock = FileLock(platformdirs.user_cache_path("qingliu", ensure_exists=True) / "paddle.lock")
        warnings.filterwarnings("ignore", "Truncation was not explicitly")  # no text is long enough for it
        with _own_sigterm(), warnings.catch_warnings(action="ignore"):
            import paddle
            from paddlenlp import Taskflow
            from paddlenlp.taskflow import utils
            from paddlenlp.utils.log import logger

            utils.DOWNLOAD_CHECK = True  # else it reports a hash of this machine to its makers
            logger.set_level("WARNING")
            has_gpu = paddle.is_compiled_with_cuda() and paddle.device.cuda.device_count() > 0
            if settings.device == "cuda" and not has_gpu:
                raise ModelError(
                    "notices.device is cuda, but Paddle finds no GPU: check the driver and that the "
                    "paddle-gpu extra is installed, or set it to cpu"
                )
            self.device = "cuda" if has_gpu and settings.device != "cpu" else "cpu"
            with lock:
                self._taskflow: Any = Taskflow(
                    "ner",
                    mode=settings.paddle_mode,
                    device_id=0 if self.device == "cuda" else -1,
                    num_threads=settings.threads,
                    batch_size=1 << 20,  # the tagger has already made the batches
                    **({"task_path": str(settings.model_dir)} if settings.model_dir else {}),
                )

    def mark(self, texts: Sequence[str]) -> list[bytes]:
        return self._thread.submit(self._mark, texts).result()

    def _mark(self, texts: Sequence[str]) -> list[bytes]:
        marks = []
        # Only texts of one length go together, so that no padding can reach a result.
        for length, group in groupby(texts, len):
            batch = [_UNSAFE.sub("，", text) for text in group]
            results = self._taskflow(batch)
            for _, words in zip(batch, results if len(batch) > 1 else [results], strict=True):
                marks.append(b"".join(_code(label).ljust(len(word), b"\0") for word, label in words))
                if len(marks[-1]) != length:
                    raise ValueError(f"Taskflow tagged {len(marks[-1])} characters of {length}")
        return marks


def _code(label: str) -> bytes:
    label = _LABELS.get(label) or _LABELS.get(label.partition("_")[0], label)
    return bytes([CODES.get(label, CODES["n"])])


@contextmanager
def _own_sigterm() -> Iterator[None]:
    """Paddle takes SIGTERM over, and a worker could no longer stop cleanly.

    This goes through Python's C interface because `signal.signal` works on the main thread only.
    """
    handler = ctypes.c_void_p
    get = ctypes.PYFUNCTYPE(handler, ctypes.c_int)(("PyOS_getsig", ctypes.pythonapi))
    put = ctypes.PYFUNCTYPE(handler, ctypes.c_int, handler)(("PyOS_setsig", ctypes.pythonapi))
    ours = get(signal.SIGTERM)
    try:
        yield
    finally:
        put(signal.SIGTERM, ours)
