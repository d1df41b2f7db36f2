import pytest
from hypothesis import given
from hypothesis import strategies as st

from qingliu.processors.ner import Tagged, Tagger, Word
from qingliu.processors.ner.tagged import CODES
from qingliu.processors.ner.tagger import LONGEST_CACHED
from qingliu.schemas.errors import ModelError


class Echo:
    """A model whose marks are its text, so that a mark in the wrong place shows."""

    device = "cuda"
    batch_characters = 40

    def __init__(self, longest=10, room=1000):
        self.longest, self.room, self.batches = longest, room, []

    def mark(self, texts):
        if sum(map(len, texts)) > self.room:
            raise MemoryError
        self.batches.append(list(texts))
        return [text.encode("ascii", "replace") for text in texts]


@given(st.lists(st.lists(st.text("ab,。 ", max_size=35), max_size=12), max_size=4), st.integers(0, 5))
def test_neither_cache_nor_batches_nor_cuts_move_a_result(calls, cache_segments):
    model = Echo()
    tagger = Tagger(model, None, cache_segments)
    for segments in calls:
        assert tagger.tag(segments) == [Tagged(text.encode("ascii", "replace")) for text in segments]
    assert tagger.hits + tagger.misses == sum(map(len, calls))
    for batch in model.batches:
        lengths = list(map(len, batch))
        assert lengths == sorted(lengths, reverse=True)
        assert 0 < lengths[-1] <= lengths[0] <= model.longest
        assert sum(lengths) <= model.batch_characters


def test_the_cache_keeps_what_was_used_last():
    model = Echo()
    tagger = Tagger(model, None, 2)
    for segments in (["a", "b", "a"], ["a"], ["c"], ["a", "b"]):
        tagger.tag(segments)
    assert model.batches == [["a", "b"], ["c"], ["b"]]
    assert (tagger.hits, tagger.misses) == (3, 4)
    tagger.forget()
    tagger.tag(["a"])
    assert (tagger.hits, tagger.misses) == (0, 1)


def test_long_segments_stay_out_of_the_cache():
    tagger = Tagger(Echo(), None, 10)
    for _ in range(2):
        tagger.tag(["a" * (LONGEST_CACHED + 1)])
    assert tagger.hits == 0


def test_a_long_segment_is_cut_after_a_sentence_or_else_a_clause():
    model = Echo()
    Tagger(model, None, 0).tag(["aaaaa。aa，bbbb，cccccccccccc"])
    assert model.batches == [["cccccccccc", "aa，bbbb，", "aaaaa。", "cc"]]


def test_running_out_of_memory_halves_the_batch_for_good():
    tagger = Tagger(Echo(room=12), None, 0)
    segments = [f"{number:04}" for number in range(30)]
    assert [each.marks.decode() for each in tagger.tag(segments)] == segments
    assert tagger.batch_characters == 10


def test_no_memory_for_one_sentence_is_the_machines_fault():
    with pytest.raises(ModelError, match="out of cuda memory"):
        Tagger(Echo(room=1), None, 0).tag(["abc", "de"])


def test_the_probe_reaches_the_model_every_time():
    model = Echo(longest=100)
    tagger = Tagger(model, None, 10)
    tagger.probe()
    tagger.tag(model.batches[0])
    model.room = None
    with pytest.raises(ModelError, match="harmless text"):
        tagger.probe()


def test_words_are_read_from_marks():
    tagged = Tagged(bytes([CODES["ORG"], 0, 0, CODES["w"], CODES["PER"], 0]))
    assert tagged.words == [Word(0, 3, "ORG"), Word(3, 4, "w"), Word(4, 6, "PER")]
