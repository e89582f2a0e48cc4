"""The warehouse as web pages."""

from coartic.warehouse.page.study import write_page

__all__ = ["write_page"]
