"""The study's tables, recomputed from the transitions' errors."""

import re

import numpy as np
import polars as pl
import pytest

from coartic.warehouse import query, report
from tests.shared import ROOT

POOLED = (pl.col("sse").sum() / pl.col("n_values").sum()).alias("pooled")


@pytest.fixture(scope="module")
def errors(demo_db):
    return query(
        """select level, first_phone, second_phone, a.broad_class as first_class, b.broad_class as second_class,
            sse, n_values, mse
        from transition_errors inner join transitions using (transition_id)
        inner join phone_classes as a on a.phone = first_phone inner join phone_classes as b on b.phone = second_phone
        where reference != 'static'""",
        demo_db,
    )


@pytest.fixture(scope="module")
def frequent(errors):
    diphones = errors.group_by("level", "first_phone", "second_phone").agg(POOLED, pl.len()).filter(pl.col("len") >= 10)
    return diphones.pivot("level", values="pooled")


@pytest.mark.parametrize(
    ("name", "keys"),
    [("from-class", ["first_class"]), ("to-class", ["second_class"]), ("class-pairs", ["first_class", "second_class"])],
)
def test_class_tables_pool_squared_errors(demo_db, errors, name, keys):
    expected = errors.group_by("level", *keys).agg(POOLED, pl.col("n_values").sum())
    expected = expected.pivot("level", values="pooled").sort(keys)
    table = report(name, demo_db)
    table = table.sort(table.columns[1 : 1 + len(keys)])
    columns = ["triphone", "biphone", "tree", "monophone", "n_values"]
    assert table[columns].to_numpy() == pytest.approx(expected[columns].to_numpy())


def test_equation_5_averages_classes(demo_db, errors):
    table = report("global-mse", demo_db)
    kinds = {
        "diphones": ["first_phone", "second_phone"],
        "class pairs": ["first_class", "second_class"],
        "first classes": ["first_class"],
        "second classes": ["second_class"],
    }
    for classes, keys in kinds.items():
        expected = errors.group_by("level", *keys).agg(POOLED).group_by("level").agg(pl.mean("pooled"))
        assert dict(table.filter(classes=classes)["level", "mse_mean"].rows()) == pytest.approx(dict(expected.rows()))


def test_correlations_cover_every_pair_of_levels(demo_db, frequent):
    rows = report("correlations", demo_db)["level", "other_level", "n_diphones", "correlation"].rows()
    assert len(rows) == 15
    for level, other, count, correlation in rows:
        assert (count, correlation) == pytest.approx(
            (len(frequent), np.corrcoef(frequent[level], frequent[other])[0, 1])
        )


def test_table_2_lists_where_biphones_win(demo_db, errors, frequent):
    gap = errors.filter(level="biphone")["mse"].mean() - errors.filter(level="triphone")["mse"].mean()
    triphone, biphone, tree = map(pl.col, ("triphone", "biphone", "tree"))
    expected = frequent.filter(biphone < tree - 1e-9, biphone - triphone < gap)
    assert 0 < len(expected) < len(frequent)
    listed = report("biphone-wins", demo_db)["first_phone", "second_phone"].rows()
    assert sorted(listed) == sorted(expected["first_phone", "second_phone"].rows())


def test_a_report_with_no_rows_says_why(cli, demo_db):
    assert "--heldout" in cli("report", "heldout", "--db", demo_db).err


def test_the_manuals_sql_runs(heldout_db):
    blocks = re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / "context-sizes.md").read_text(encoding="utf-8"), re.S)
    assert len(blocks) >= 3
    assert all(len(query(block, heldout_db)) for block in blocks)
