import json
import os
import subprocess
import sys

import pytest

from coartic.warehouse import build
from coartic.warehouse.store import queries
from coartic.warehouse.store.definitions import definitions
from tests.references import CHECKSUMS
from tests.shared import ROOT

VIEWS = [name for name, definition in definitions().items() if definition.kind == "view"]
PLAIN_CLIENT = """
import duckdb, json, sys
con = duckdb.connect(sys.argv[1], read_only=True)
counts = {}
for name, query in json.load(sys.stdin).items():
    print(name, file=sys.stderr)
    counts[name] = con.execute(f"select count(*), max(hash(*columns(*))) from ({query})").fetchall()[0][0]
print(json.dumps([duckdb.__version__, counts, con.execute("select sum(mse_mean) from mse_by_level").fetchall()[0][0]]))
"""


def test_a_changed_definition_has_a_new_version():
    recorded = json.loads(CHECKSUMS.read_text())
    current = {name: [definition.version, definition.checksum[:16]] for name, definition in definitions().items()}
    assert current == recorded, "raise the version of each changed view or macro, then run `make docs`"


def test_every_view_and_column_has_a_comment(con):
    assert con.execute("select view_name from duckdb_views() where not internal and comment is null").fetchall() == []
    bare = [
        f"{name}.{column}"
        for name in VIEWS
        for column in con.view(name).columns
        if not definitions()[name].meaning_of(column)
    ]
    assert bare == []
    stored = con.execute("select comment from duckdb_columns() where (table_name, column_name) = ('fits', 'slope')")
    assert stored.fetchall() == [(definitions()["fits"].meaning_of("slope"),)]


def test_every_view_and_report_runs_in_a_plain_client_of_each_release(demo_corpus, own_db):
    old_release = ROOT / ".cache" / "duckdb-1.5"
    if not old_release.exists():
        pytest.skip("needs DuckDB 1.5, which `make test` installs")
    build(demo_corpus, own_db, features="mfcc,f0,formants,intensity", heldout=True)
    asked = {name: f"from {name}" for name in VIEWS} | {
        f"report {name}": each.body for name, each in queries.reports().items()
    }
    old, new = (
        json.loads(
            subprocess.run(
                [sys.executable, "-c", PLAIN_CLIENT, own_db],
                input=json.dumps(asked),
                stdout=subprocess.PIPE,
                text=True,
                env=os.environ | {"PYTHONPATH": str(path)},
                check=True,
            ).stdout
        )
        for path in (old_release, "")
    )
    assert old[0].startswith("1.5") and not new[0].startswith("1.")
    assert old[1:] == [new[1], pytest.approx(new[2])]
    assert new[1]["heldout_mse_by_level"] > 0
