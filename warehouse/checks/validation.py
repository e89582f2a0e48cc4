"""Has Great Expectations compare each recording's measures with the rules' bounds."""

from collections.abc import Mapping
from typing import Any

import great_expectations as gx
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)

from coartic.ingest.errors import CoarticError
from coartic.warehouse.checks.rules import RULES, CheckResult, CheckRule

_EVERY_FAILING_RECORDING = {"result_format": "COMPLETE", "unexpected_index_column_names": ["recording"]}


def validate(measures: Mapping[str, Any]) -> list[CheckResult]:
    """Apply the rules to each table's pandas frame of measures."""
    context = _new_context()
    source = context.data_sources.add_pandas("warehouse")
    results = []
    for table, frame in measures.items():
        rules = RULES[table]
        definition = _define(context, source, table, [_expectation(rule) for rule in rules])
        run = definition.run(batch_parameters={"dataframe": frame}, result_format=_EVERY_FAILING_RECORDING)
        outcomes = {outcome.expectation_config.kwargs["column"]: outcome for outcome in run.results}
        results += [_result(table, rule, outcomes[rule.measure]) for rule in rules]
    return results


def _define(context: Any, source: Any, name: str, expectations: list[Any]) -> Any:
    suite = context.suites.add(gx.ExpectationSuite(name, expectations))
    batch = source.add_dataframe_asset(name).add_batch_definition_whole_dataframe(name)
    return context.validation_definitions.add(gx.ValidationDefinition(name=name, data=batch, suite=suite))


def _new_context() -> Any:
    """Return a context that keeps nothing on disk."""
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=ProgressBarsConfig(globally=False),
        data_docs_sites={},
        analytics_enabled=False,
    )
    return gx.get_context(project_config=config, mode="ephemeral")


def _expectation(rule: CheckRule) -> Any:
    return gx.expectations.ExpectColumnValuesToBeBetween(
        column=rule.measure, min_value=rule.lowest, max_value=rule.highest, description=rule.description
    )


def _result(table: str, rule: CheckRule, outcome: Any) -> CheckResult:
    errors = _exceptions(outcome.exception_info)
    if errors:
        raise CoarticError(f"the check of {table}.{rule.measure} could not run: {errors[0]}")
    recordings = [row["recording"] for row in outcome.result["unexpected_index_list"]]
    return CheckResult(table, rule.description, bool(outcome.success), recordings)


def _exceptions(info: dict[str, Any]) -> list[str]:
    """Great Expectations reports an exception as an ordinary failure, for the expectation or for each metric."""
    reports = [info] if "raised_exception" in info else info.values()
    return [report["exception_message"] for report in reports if report["raised_exception"]]
