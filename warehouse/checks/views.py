"""Checks the views and macros: that each is ours, and that each view has the grain that it states."""

from duckdb import DuckDBPyConnection

from coartic.warehouse.checks.grain import KeyTest, measure_keys
from coartic.warehouse.checks.rules import CheckResult
from coartic.warehouse.store.definitions import definitions
from coartic.warehouse.store.replacements import Holdings


def check_definitions(con: DuckDBPyConnection) -> list[CheckResult]:
    """Return a result for each view's key, and a failure for each view or macro that is not ours.

    This must be the connection's last use: it is left with temporary stand-ins for some tables.
    """
    holdings = Holdings(con)
    replacements = holdings.replacements()
    # A file of an earlier release is checked for the views that it has.
    views = holdings.applied("view") & definitions().keys()
    tests = measure_keys(con, views, all_are_ours=not replacements)
    results = [_key_result(name, test) for name, test in tests.items()]
    failures = [
        CheckResult(each.name, f"coartic's {each}; `coartic upgrade` restores it", False, []) for each in replacements
    ]
    return results + (failures or [CheckResult("views and macros", "each is as coartic defined it", True, [])])


def _key_result(name: str, test: KeyTest) -> CheckResult:
    key = definitions()[name].key
    rule = f"one row for each {', '.join(key)}" if key else "one row at most"
    if test.is_sampled:
        rule += " (in a sample)"
    if test.error:
        rule = f"can be read ({test.error})"
    return CheckResult(name, rule, test.passed, list(test.recordings))
