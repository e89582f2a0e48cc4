"""`coartic build` and `coartic upgrade`."""

from typing import Any

from coartic import warehouse
from coartic.warehouse.cli.adapter import options_of
from coartic.warehouse.runtime.progress import say, warn


@options_of("build")
def build(**options: Any) -> None:
    """Build a warehouse from a corpus, or bring it up to date. Settings that you leave out stay as they last were.

    Example: coartic build my-corpus --features mfcc,f0,formants
    """
    summary = warehouse.build(**options)
    tell = warn if summary.problems or summary.missing_words or summary.gone else say
    tell(f"{summary}\nStored in {options['db']}")


@options_of("upgrade")
def upgrade(**options: Any) -> None:
    """Give a warehouse this release's tables and views, without its corpus. A build does so too.

    Example: coartic upgrade --db old.duckdb
    """
    warehouse.upgrade(**options)
    say(f"{options['db']} is up to date.")
