"""Arrays made from buffers, and read from them, agree with PyArrow's own conversions."""

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays, from_dtype

from coartic.warehouse.store import arrow

DTYPES = st.sampled_from(["bool", "int8", "uint8", "int16", "int32", "int64", "uint64", "float32", "float64"]).map(
    np.dtype
)
SCALARS = [st.booleans(), st.integers(-(2**63), 2**63 - 1), st.floats(), st.text()]
# Long enough for NULLs and slices to cross the bytes of a bitmap.
SEQUENCES = st.one_of([st.lists(scalar | st.none(), max_size=30) for scalar in SCALARS])
MATRICES = arrays(DTYPES, array_shapes(min_dims=2, max_dims=2, min_side=0))


def values_of(dtype):
    return from_dtype(dtype).map(lambda value: value.item())


def assert_same(found, expected):
    found.validate(full=True)
    assert found.to_pylist() == expected.to_pylist()


@st.composite
def in_pieces(draw, items, kind):
    """Draw a list, and the same as a slice of a longer Arrow array, or as any number of such chunks."""

    def piece():
        before, own, after = (draw(st.lists(items, max_size=12)) for _ in range(3))
        return own, pa.array(before + own + after, kind).slice(len(before), len(own))

    if draw(st.booleans()):
        return piece()
    pieces = [piece() for _ in range(draw(st.integers(0, 3)))]
    return [item for own, _ in pieces for item in own], pa.chunked_array([chunk for _, chunk in pieces], kind)


@given(SEQUENCES)
def test_a_sequence_converts_as_pyarrow_converts_it(values):
    assert_same(arrow.arrow_array(values), pa.array(values, from_pandas=True))


def test_nan_is_null_beside_none_too():
    assert arrow.arrow_array([1.5, None, np.nan]).to_pylist() == [1.5, None, None]


@given(arrays(DTYPES, st.integers(0, 30)), st.slices(30), st.sampled_from("<>"))
def test_a_vector_converts_whatever_its_strides_and_byte_order(values, part, byte_order):
    found = arrow.arrow_array(values.astype(values.dtype.newbyteorder(byte_order))[part])
    expected = pa.array(values[part], from_pandas=True)
    assert_same(found, expected)
    assert found.type == expected.type


@pytest.mark.parametrize("dtype", [str, object])
def test_an_array_of_text_converts(dtype):
    assert_same(arrow.arrow_array(np.array(["ʃ", "", "aa"], dtype)), pa.array(["ʃ", "", "aa"]))


@pytest.mark.parametrize("values", [[b"ab"], [2**70], [1.5, "a"], np.zeros((1, 1, 1))])
def test_what_has_no_conversion_is_refused(values):
    with pytest.raises(TypeError, match="must hold numbers, booleans or text"):
        arrow.arrow_array(values)


@given(MATRICES, st.booleans())
def test_a_matrix_becomes_lists_and_comes_back(matrix, is_transposed):
    matrix = matrix.T if is_transposed else matrix
    lists = arrow.arrow_array(matrix)
    assert_same(lists, pa.array(matrix.tolist(), pa.list_(pa.from_numpy_dtype(matrix.dtype)), from_pandas=True))
    np.testing.assert_array_equal(arrow.to_matrix(lists, matrix.shape[1]), matrix, strict=True)


def test_a_matrix_may_be_given_as_lists():
    assert arrow.arrow_array([[1, 2], [3, 4]]).to_pylist() == [[1, 2], [3, 4]]


@given(SEQUENCES, st.data())
def test_coded_values_are_those_of_their_codes(values, data):
    codes = data.draw(st.lists(st.sampled_from(range(len(values))))) if values else []
    found = arrow.coded_array(np.array(codes, np.int64), values)
    assert_same(found, pa.array([values[code] for code in codes], from_pandas=True))


@given(st.lists(st.tuples(st.integers(-9, 9), st.floats(), st.booleans()), max_size=30))
def test_a_struct_is_null_where_it_is_missing(rows):
    counts, levels, missing = np.array(rows, float).reshape(-1, 3).T
    fields = {"count": counts.astype(np.int32), "level": levels}
    children = [pa.array(values, from_pandas=True) for values in fields.values()]
    expected = pa.StructArray.from_arrays(children, list(fields), mask=pa.array(missing != 0))
    assert_same(arrow.struct_array(fields, missing != 0), expected)


@given(st.lists(st.lists(st.text())))
def test_lists_of_text_keep_their_items(lists):
    assert_same(arrow.text_lists(lists), pa.array(lists))


@given(MATRICES, st.integers(0, 5), st.integers(0, 5), st.sampled_from([pa.binary(), pa.large_binary()]))
def test_blobs_hold_each_rows_bytes(matrix, start, length, kind):
    expected = pa.array([row.tobytes() for row in matrix], kind)
    assert_same(arrow.blob_array(matrix), expected)
    found = arrow.blob_values(expected[start : start + length], matrix.dtype.str)
    np.testing.assert_array_equal(found, matrix[start : start + length].ravel(), strict=True)


@given(DTYPES, st.booleans(), st.data())
def test_numbers_come_back_from_slices_and_chunks(dtype, has_nulls, data):
    items = values_of(dtype) | st.none() if has_nulls else values_of(dtype)
    values, column = data.draw(in_pieces(items, pa.from_numpy_dtype(dtype)))
    if None in values and dtype.kind != "f":
        dtype = np.dtype(float)
    expected = np.array([np.nan if value is None else value for value in values], dtype)
    np.testing.assert_array_equal(arrow.to_numpy(column), expected, strict=True)


@given(in_pieces(st.lists(st.integers(0, 99) | st.none(), max_size=4) | st.none(), pa.list_(pa.int32())))
def test_lists_come_apart_from_slices_and_chunks(drawn):
    lists, column = drawn
    lists = [items or [] for items in lists]
    offsets, items = arrow.list_parts(column)
    assert offsets.tolist() == np.cumsum([0, *map(len, lists)]).tolist()
    assert items.to_pylist() == [item for items in lists for item in items]


def test_rows_reach_duckdb_by_name_and_a_lent_table_is_taken_back():
    with duckdb.connect() as con:
        con.execute("create table phones (speaker varchar, phone varchar, stress integer)")
        arrow.insert(con, "phones", {"stress": [1, None], "phone": ["a", "ʃ"]}, speaker="Ann")
        with arrow.lent(con, "wanted", arrow.rows_table(["phone"], [("ʃ",)])):
            assert con.execute("from phones semi join wanted using (phone)").fetchall() == [("Ann", "ʃ", None)]
        with pytest.raises(duckdb.CatalogException):
            con.execute("from wanted")
