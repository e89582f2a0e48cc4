"""Reads the state clusters of other programs: HTK, Kaldi and tables."""

from pathlib import Path

from coartic.ingest.clusters.htk import read_htk_models
from coartic.ingest.clusters.kaldi import KaldiTree, read_kaldi_tree
from coartic.ingest.clusters.listed import ListedClusters, read_cluster_table
from coartic.ingest.errors import InputError
from coartic.ingest.text import read_bytes


def read_clusters(
    path: Path, companion: Path | None = None, encoding: str | None = None
) -> tuple[str, ListedClusters | KaldiTree]:
    """Return the kind of file and its clusters. The `tiedlist` or `phones.txt` is by default the one beside it."""
    data = read_bytes(path)
    if b"ContextDependency" in data[:40]:
        return "kaldi", read_kaldi_tree(path, data, companion or _beside(path, "phones.txt"), encoding)
    if data[:200].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"~"):
        return "htk", read_htk_models(path, data, companion or _beside(path, "tiedlist"), encoding)
    return "csv", read_cluster_table(path, encoding)


def _beside(path: Path, name: str) -> Path:
    found = path.with_name(name)
    if not found.is_file():
        raise InputError(path, f"needs its {name}, which is not beside it; give that file too")
    return found
