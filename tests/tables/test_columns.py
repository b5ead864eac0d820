import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from musicrules.tables.columns import arrow_tables, as_texts, coded_names


@given(st.lists(st.none() | st.text("abé", max_size=2), min_size=1, max_size=300))
def test_coded_texts_come_back_as_they_were(texts):
    columns = {"listed": as_texts(texts), "shared": coded_names(np.array(texts, object))}
    assert arrow_tables([columns])[0].to_pydict() == {"listed": texts, "shared": texts}


def test_one_text_fills_its_column_and_nan_is_missing():
    same = {"name": "a", "none": None}
    blocks = [same | {"x": np.array([1, np.nan])}, same | {"x": np.array([3.0])}]
    assert [table.to_pydict() for table in arrow_tables(blocks)] == [
        {"name": ["a", "a"], "none": [None, None], "x": [1, None]},
        {"name": ["a"], "none": [None], "x": [3]},
    ]
