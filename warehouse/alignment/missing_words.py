"""Tells the user of the words that have no pronunciation."""

from collections import Counter

from coartic.ingest.text import first_few
from coartic.warehouse.runtime.progress import counted, warn

_SHOWN = 8


def commonest_first(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def describe_missing(counts: Counter[str]) -> str:
    """Return one line about the words, or nothing if there are none."""
    if not counts:
        return ""
    listed = first_few([f"{word} ({count:,})" for word, count in commonest_first(counts)], _SHOWN)
    return f"{counted(len(counts), 'word')}, aligned as spoken noise: {listed}"


def warn_of_missing(counts: Counter[str]) -> None:
    if counts:
        warn(f"No pronunciation for {describe_missing(counts)}")
