"""Reads what `freeze` wrote."""

import json
import lzma
from pathlib import Path

import pytest

FROZEN = Path(__file__).parent / "format-1"


def frozen(name):
    return json.loads((FROZEN / f"{name}.json").read_text())


def unpacked(name, folder):
    (folder / name).write_bytes(lzma.decompress((FROZEN / f"{name}.xz").read_bytes()))
    return folder / name


def assert_holds(found, expected, tolerance):
    """Every frozen column is as it was. Later releases may add columns and views."""
    for view, summary in expected.items():
        for column, value in summary.items():
            close = pytest.approx(value, rel=tolerance) if isinstance(value, int | float) else value
            assert found[view][column] == close, f"{view}.{column}"
