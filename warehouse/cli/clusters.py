"""`coartic clusters`."""

from typing import Any

from coartic import warehouse
from coartic.warehouse.cli.adapter import options_of
from coartic.warehouse.cli.formats import Format, RowFormat, print_frame


@options_of("grow_clusters")
def grow(form: RowFormat = Format.TABLE, **options: Any) -> None:
    """Grow a tree beside the default one. Later builds grow it again.

    Example: coartic clusters grow paper --preset paper
    """
    print_frame(warehouse.grow_clusters(**options), form)


@options_of("import_clusters")
def import_(form: RowFormat = Format.TABLE, **options: Any) -> None:
    """Import another program's clusters. A CSV file has the columns left, phone, right, state and cluster.

    Example: coartic clusters import tri1 exp/tri1/tree data/lang/phones.txt
    """
    print_frame(warehouse.import_clusters(**options), form)


@options_of("use_clusters")
def use(form: RowFormat = Format.TABLE, **options: Any) -> None:
    """Make a clustering the `tree` level of the views and reports.

    Example: coartic clusters use default
    """
    print_frame(warehouse.use_clusters(**options), form)


@options_of("drop_clusters")
def drop(form: RowFormat = Format.TABLE, **options: Any) -> None:
    """Remove a clustering.

    Example: coartic clusters drop tri1
    """
    print_frame(warehouse.drop_clusters(**options), form)
