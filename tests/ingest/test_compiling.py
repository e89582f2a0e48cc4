import runpy

import pytest
from numba import config

from coartic.ingest.compiling import is_kept
from tests.shared import ROOT

SOURCE = """
from coartic.ingest.compiling import compiled

@compiled()
def double(value):
    return 2 * value
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Gives a fresh copy of one kernel, as a new process would get."""
    monkeypatch.setattr(config, "CACHE_DIR", "")
    (tmp_path / "kernel.py").write_text(SOURCE)
    return lambda: runpy.run_path(str(tmp_path / "kernel.py"), run_name="runpy")["double"]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: bytes(len(data)),
        lambda data: data[:90] + bytes(40) + data[130:],
    ],
    ids=["cut", "zeroed", "hole"],
)
def test_a_damaged_cache_is_written_again(load, tmp_path, suffix, damage):
    load()(1)
    [file] = tmp_path.glob(f"__pycache__/*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    for hits in (0, 1):
        kernel = load()
        assert (kernel(21), kernel.stats.cache_hits.total()) == (42, hits)


def test_a_kernel_runs_with_nowhere_to_cache(load, tmp_path, monkeypatch):
    (tmp_path / "__pycache__").touch()
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "kernel.py"))
    kernel = load()
    assert (kernel(21), is_kept(kernel)) == (42, False)


def test_no_kernel_uses_numbas_own_cache():
    sources = [path for top in ("ingest", "warehouse") for path in (ROOT / top).rglob("*.py")]
    assert [path.name for path in sources if "cache=True" in path.read_text(encoding="utf-8")] == ["compiling.py"]
