"""Points Great Expectations at an open DuckDB connection."""

from pathlib import Path
from typing import Any

import great_expectations as gx
from duckdb import DuckDBPyConnection
from duckdb_engine import ConnectionWrapper, Dialect
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from sqlalchemy.dialects import registry
from sqlalchemy.pool import StaticPool

from coartic.warehouse.checks.rules import CheckRule

_lent: dict[str, DuckDBPyConnection] = {}


class LentConnectionDialect(Dialect):
    """Uses the caller's connection, with no transactions: results are read after the pool has rolled back."""

    def connect(self, *arguments: Any, **options: Any) -> ConnectionWrapper:
        return ConnectionWrapper(_lent[options["database"]])

    @classmethod
    def get_pool_class(cls, url: Any) -> type[StaticPool]:
        return StaticPool

    def do_begin(self, connection: Any) -> None:
        pass

    do_commit = do_rollback = do_close = do_begin


registry.register("duckdb.lent", __name__, LentConnectionDialect.__name__)


def over_connection(con: DuckDBPyConnection, site: Path | None) -> tuple[Any, Any]:
    """Return a context that keeps nothing on disk but its Data Docs, and its data source."""
    sites = {}
    if site:
        store = {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(site)}
        sites["warehouse"] = {"class_name": "SiteBuilder", "store_backend": store, "show_how_to_buttons": False}
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=ProgressBarsConfig(globally=False),
        data_docs_sites=sites,
        analytics_enabled=False,
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    _lent[key := str(id(con))] = con
    return context, context.data_sources.add_sql("warehouse", connection_string=f"duckdb+lent:///{key}")


def validate(context: Any, source: Any, table: str, rules: list[CheckRule]) -> list[Any]:
    expectations = [
        gx.expectations.ExpectColumnValuesToBeBetween(
            column=rule.measure, min_value=rule.lowest, max_value=rule.highest, description=rule.description
        )
        for rule in rules
    ]
    suite = context.suites.add(gx.ExpectationSuite(table, expectations))
    asset = source.add_query_asset(table, query=f"select * from {table}_by_recording")
    definition = gx.ValidationDefinition(name=table, data=asset.add_batch_definition_whole_table(table), suite=suite)
    form = {"result_format": "SUMMARY", "unexpected_index_column_names": ["recording"]}
    return context.validation_definitions.add(definition).run(result_format=form).results
