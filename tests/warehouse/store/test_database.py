import weakref

import duckdb
import numpy as np

from coartic.warehouse import connect
from coartic.warehouse.store.arrow import insert
from coartic.warehouse.store.database import transaction


def test_work_past_the_memory_limit_spills_beside_the_file(own_db):
    with connect(own_db, memory_limit="60MB") as con:
        con.execute("create temp table large as select random() as value from range(12_000_000)")
        assert any(own_db.with_name(f"{own_db.name}.tmp").iterdir())


def test_a_transaction_does_not_hold_on_to_inserted_rows(own_db):
    with transaction(own_db) as con:
        con.execute("create table mine (value double)")
        values = np.arange(3.0)
        held = weakref.ref(values)
        insert(con, "mine", {"value": values})
        del values
        assert con.execute("select sum(value) from mine").fetchall() == [(3,)]
        assert held() is None


def test_names_with_spaces_quotes_and_a_schemas_stem_work(demo_db, tmp_path):
    for name in ("Ann's été.v2.duckdb", "main.duckdb", "phones.db"):
        with transaction(tmp_path / name) as con:
            con.execute("create table mine as select count(*) as n from mse_by_level")
        with duckdb.connect(tmp_path / name) as plain:
            assert plain.execute("select n from mine").fetchall() == [(0,)]


def test_a_new_warehouse_does_without_a_cache_that_is_damaged_or_cannot_be_written(tmp_path, monkeypatch):
    def start(name):
        with transaction(tmp_path / name) as con:
            assert con.execute("select count(*) from phones").fetchall() == [(0,)]

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    start("first.duckdb")
    [cached] = (tmp_path / "cache" / "coartic").iterdir()
    cached.write_bytes(cached.read_bytes()[:100_000])
    start("after damage.duckdb")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "first.duckdb"))
    start("without.duckdb")
