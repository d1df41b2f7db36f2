import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from qingliu.streams.delimited import csv_rows

TABLES = st.integers(1, 3).flatmap(
    lambda width: st.lists(st.tuples(*[st.text(',\t"\r\n 中', max_size=3)] * width), min_size=1, max_size=4)
)


@given(TABLES, st.sampled_from(",\t"))
def test_rows_are_those_of_the_standard_library(rows, separator):
    csv.writer(expected := io.StringIO(), delimiter=separator).writerows(rows)
    written = csv_rows([*zip(*rows, strict=True)], separator)
    assert "".join(f"{row}\r\n" for row in written) == expected.getvalue()
