import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.notices.reference import PaddleLac, PlainSegmenter
from qingliu.processors.ner import load_tagger
from qingliu.processors.ner.lac import cpu
from qingliu.processors.ner.lac.fetch import cached_folder
from qingliu.schemas.errors import ModelError
from qingliu.schemas.ner import ModelSettings
from tests.ner.sentences import ODD, longest_first, made_up


@pytest.fixture(scope="module")
def tagger():
    return load_tagger(ModelSettings(device="cpu", cache_segments=0))


@pytest.fixture(scope="module")
def plain():
    return PlainSegmenter(cached_folder())


def words(text, tagged):
    return [(text[start:end], label) for start, end, label in tagged.words]


def test_it_finds_organisations_people_and_places(tagger):
    text = "中标人：青岛市第一建筑工程有限公司，联系人王建国在济南"
    assert [word for word in words(text, *tagger.tag([text])) if word[1].isupper()] == [
        ("青岛市第一建筑工程有限公司", "ORG"),
        ("王建国", "PER"),
        ("济南", "LOC"),
    ]


# Pieces that overlap as dictionary words, so that many cuts tie.
PIECES = [*ODD, *"中国人民大学生活动力工作家长期间", *"aBc+#T恤019", "2019", "大学生", "有限", "公司"]


@settings(max_examples=300)
@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=40).map("".join), min_size=1))
def test_the_fast_segmenter_agrees_with_the_plain_one(tagger, plain, texts):
    texts = longest_first(texts)
    ids, places, counts = tagger.model.segmenter.tokens(texts)
    expected = [plain.tokens(text) for text in texts]
    assert counts.tolist() == list(map(len, expected))
    assert ids.tolist() == [number for tokens in expected for number in plain.ids(tokens)]
    sizes = [len(token) + (n == len(tokens)) for tokens in expected for n, token in enumerate(tokens, 1)]
    assert places.tolist() == np.cumsum([0, *sizes[:-1]]).tolist()


@pytest.mark.parametrize("threads", [1, 2])
def test_a_sentence_scores_the_same_to_the_bit_alone_and_in_a_batch(tagger, monkeypatch, threads):
    seen, viterbi = [], cpu._viterbi

    def spy(scores, *rest):
        seen.extend(row.tobytes() for row in scores)
        return viterbi(scores, *rest)

    monkeypatch.setattr(cpu, "_viterbi", spy)
    texts = [*ODD, *made_up(250)]
    together = load_tagger(ModelSettings(device="cpu", threads=threads)).tag(texts)
    scores = set(seen)
    seen.clear()
    assert [tagger.tag([text])[0] for text in texts[::4]] == together[::4]
    assert seen and scores.issuperset(seen)


@pytest.mark.parametrize("text", ["", *ODD, "某" * 100_000, "9" * 5000], ids=lambda text: ascii(text[:8]))
def test_words_cover_any_text(tagger, text):
    assert "".join(word for word, _ in words(text, tagger.tag([text])[0])) == text


def test_model_dir_needs_no_cache(tmp_path, monkeypatch, tagger):
    folder = cached_folder()
    monkeypatch.setattr("qingliu.processors.ner.lac.model.cached_folder", pytest.fail)
    offline = load_tagger(ModelSettings(device="cpu", model_dir=folder))
    assert offline.tag(ODD) == tagger.tag(ODD)


@pytest.mark.parametrize("name", ["model/crfw", "conf/word.dic", "conf/tag.dic", "conf/small_seg.dic"])
def test_a_file_cut_short_is_named(tmp_path, name):
    folder = shutil.copytree(cached_folder(), tmp_path / "lac")
    os.truncate(folder / name, 101)
    with pytest.raises(ModelError, match=rf"{name.partition('/')[2]}.*notices\.model_dir"):
        load_tagger(ModelSettings(device="cpu", model_dir=folder))


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(ModelError, match="nowhere"):
        load_tagger(ModelSettings(device="cpu", model_dir=tmp_path / "nowhere"))


@pytest.mark.parametrize(
    ("setting", "extra"), [({"device": "cuda"}, "gpu"), ({"backend": "paddle"}, "paddle")]
)
def test_a_missing_extra_is_an_error_and_no_fallback(monkeypatch, setting, extra):
    for name in ("torch", "paddle"):
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(ModelError, match=f"with its {extra} .*extra"):
        load_tagger(ModelSettings(**setting))


def test_reporting_is_off_before_onnxruntime_is_imported():
    script = """if True:
        import os, sys
        os.environ.pop("ORT_DISABLE_TELEMETRY", None)
        def stop_at_import(event, args):
            if event == "import" and args[0] == "onnxruntime":
                os._exit(7 if os.environ.get("ORT_DISABLE_TELEMETRY") == "1" else 1)
        sys.addaudithook(stop_at_import)
        import qingliu.processors.ner.lac.cpu
    """
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 7


@pytest.mark.paddle
@pytest.mark.filterwarnings("ignore")  # Paddle's imports warn
def test_the_tags_are_those_of_paddle_inference(tagger):
    texts = [*ODD, *made_up(2000)]
    assert list(map(words, texts, tagger.tag(texts))) == PaddleLac(cached_folder()).run(texts)
