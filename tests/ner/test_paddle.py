"""The real Taskflow, on tiny models with random weights."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from qingliu.processors.ner import load_tagger
from qingliu.schemas.errors import ModelError
from qingliu.schemas.ner import ModelSettings
from tests.ner.sentences import ODD, made_up
from tests.support import qingliu

pytestmark = [pytest.mark.paddle, pytest.mark.filterwarnings("ignore")]  # PaddleNLP warns a great deal

LABELS = {
    "accurate": {
        "组织机构类_企事业单位": "ORG",
        "组织机构类_概念": "n",
        "人物类_实体": "PER",
        "世界地区类": "LOC",
        "介词_方位介词": "p",
        "术语类": "n",
    },
    "fast": {label: label for label in ("ORG", "PER", "LOC", "n", "v")},
}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    subprocess.run([sys.executable, Path(__file__).with_name("tiny_models.py"), folder], check=True)
    return folder


@pytest.fixture(scope="module", params=LABELS)
def mode(request):
    return request.param


@pytest.fixture(scope="module")
def tagger(models, mode):
    settings = ModelSettings(backend="paddle", paddle_mode=mode, model_dir=models / mode, cache_segments=0)
    return load_tagger(settings)


def test_words_are_taskflows_own_under_our_labels(tagger, mode):
    texts, labels = made_up(60), set()
    for text, tagged in zip(texts, tagger.tag(texts), strict=True):
        expected = [(word, LABELS[mode][label]) for word, label in tagger.model._taskflow(text)]
        assert [(text[start:end], label) for start, end, label in tagged.words] == expected
        labels.update(label for _, label in expected)
    assert len(labels) >= 3


def test_odd_texts_keep_their_places_and_their_results(tagger):
    texts = ["", " ", "公", *ODD, "  ", "İ有限公司", "", "有限公司" * 400, *made_up(20)]
    together = tagger.tag(texts)
    assert [len(tagged.marks) for tagged in together] == list(map(len, texts))
    with ThreadPoolExecutor(1) as another_thread:
        assert [another_thread.submit(tagger.tag, [text]).result()[0] for text in texts] == together


def test_it_reports_to_nobody_and_leaves_sigterm_alone(models):
    script = """if True:
        import os, pathlib, signal, sys, time
        from qingliu.processors.ner import load_tagger
        from qingliu.schemas.ner import ModelSettings

        sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(1))
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))
        load_tagger(ModelSettings(backend="paddle", model_dir=pathlib.Path(sys.argv[1])))
        signal.raise_signal(signal.SIGTERM)
        time.sleep(10)
    """
    assert subprocess.run([sys.executable, "-c", script, models / "accurate"], check=False).returncode == 7


def test_the_feed_runs_on_it(models, tmp_path):
    file = tmp_path / "notice.jsonl"
    file.write_text(json.dumps({"html": "<p>中标人：青岚市第一建筑工程有限公司</p>"}))
    settings = ["--set", "notices.backend=paddle", "--set", f"notices.model_dir={models / 'accurate'}"]
    qingliu("clean", "notices", file, "--out", tmp_path / "out", *settings)
    record = json.loads((tmp_path / "out/clean.jsonl").read_bytes())
    assert "青岚市第一建筑工程有限公司" in [each["name"] for each in record["organizations"]]


def test_the_wrong_folder_is_an_error_and_no_download(models):
    with pytest.raises(ModelError, match=r"lacks tag\.dic"):
        load_tagger(ModelSettings(backend="paddle", paddle_mode="fast", model_dir=models / "accurate"))


def test_cuda_fails_where_paddle_has_no_gpu(models, tagger, monkeypatch):
    monkeypatch.setattr("paddle.is_compiled_with_cuda", lambda: False)
    with pytest.raises(ModelError, match="finds no GPU"):
        load_tagger(ModelSettings(backend="paddle", device="cuda", model_dir=models / "accurate"))
