"""`Blobs` against plain lists."""

import pickle

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from qingliu.processors.blobs import Blobs

LISTS = st.lists(st.sampled_from([b"", b"a", b"\0"]) | st.binary(max_size=9), max_size=12)


@st.composite
def columns(draw):
    """A list and the same as `Blobs`, which may be a slice of a longer one, or taken from it."""
    items = draw(LISTS)
    blobs = Blobs.of(items)
    for _ in range(draw(st.integers(0, 3))):
        if items and draw(st.booleans()):
            places = draw(st.lists(st.integers(0, len(items) - 1), max_size=12))
            items, blobs = [items[place] for place in places], blobs.take(places)
        else:
            part = slice(draw(st.integers(0, 2)), draw(st.integers(2, 12)))
            items, blobs = items[part], blobs[part]
    return items, blobs


@given(columns())
def test_reading(column):
    items, blobs = column
    assert (len(blobs), blobs.sizes.tolist()) == (len(items), [len(item) for item in items])
    assert list(blobs) == [blobs[place] for place in range(len(items))] == items
    assert list(pickle.loads(pickle.dumps(blobs))) == items
    assert bytes(blobs.data) == b"".join(items)
    assert list(blobs.parts(slice(1, 3))) == [item[1:3] for item in items]
    assert blobs.equal(b"a").tolist() == [item == b"a" for item in items]
    zeros = [at for at, byte in enumerate(b"".join(items)) if byte == 0]
    assert blobs.rows_at(zeros).tolist() == [0 in item for item in items]
    values, which = blobs.distinct()
    assert (list(values), list(values.take(which))) == (list(dict.fromkeys(items)), items)


@given(columns(), columns())
def test_combining(first, second):
    (items, blobs), (others, other_blobs) = first, second
    assert list(Blobs.chain([blobs, other_blobs])) == items + others
    assert list(Blobs.join(b"<", b"(", blobs, blobs, b")")) == [b"<(%b%b)" % (item, item) for item in items]
    count = min(len(items), len(others))
    replaced = blobs.replace(np.arange(count)[::-1], other_blobs[:count])
    assert list(replaced) == others[:count][::-1] + items[count:]


@given(st.lists(st.text("a\0中😀", max_size=3), max_size=6), st.lists(st.integers(-(2**63), 2**63 - 1)))
def test_texts_and_numbers(texts, numbers):
    assert Blobs.of_texts(texts).texts() == texts
    assert Blobs.of_numbers(numbers).texts() == [str(number) for number in numbers]


def test_a_character_split_between_two_rows_is_not_utf8():
    whole = "中".encode()
    assert Blobs.of([whole, b""]).is_utf8()
    assert not Blobs.of([whole[:1], whole[1:]]).is_utf8()
