"""Damages valid files, for property tests."""

from hypothesis import strategies as st

_HOSTILE = [
    b"",
    b'"',
    b"\n",
    b"\0",
    b"\xff\xff\xff\x7f",
    b"\xff" * 8,
    b"1e999",
    b"nan",
    b"-",
    b"9" * 30,
    b"[",
    b" ",
    b"0",
]


@st.composite
def damaged(draw, data):
    """Overwrite, insert or remove a few bytes, and perhaps cut the rest off."""
    data = bytearray(data if isinstance(data, bytes) else data.encode())
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.sampled_from(range(len(data) + 1)))
        patch = draw(st.sampled_from(_HOSTILE) | st.binary(max_size=4))
        data[start : start + draw(st.sampled_from([0, 1, len(patch), len(patch), 20, len(data)]))] = patch
    return bytes(data)
