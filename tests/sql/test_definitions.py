import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from coartic.ingest.demo import write_demo
from coartic.warehouse.checks.views import check_definitions
from coartic.warehouse.store import queries
from coartic.warehouse.store.database import open_warehouse
from coartic.warehouse.store.definitions import SqlFile, definitions
from tests.references import CHECKSUMS
from tests.released.frozen import assert_holds, unpacked
from tests.released.scenarios import LEXICON
from tests.shared import ROOT

VIEWS = [name for name, definition in definitions().items() if definition.kind == "view"]
PLAIN_CLIENT = """
import duckdb, json, sys
from tests.released.scenarios import summarise_view
con = duckdb.connect(sys.argv[1], read_only=True)
con.execute("set enable_progress_bar = false")  # it would print among the results on a busy machine
summaries = {}
for name, query in json.load(sys.stdin).items():
    print(name, file=sys.stderr)
    summaries[name] = summarise_view(con, f"({query})")
print(json.dumps([duckdb.__version__, summaries]))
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


def test_every_view_states_its_grain_and_a_key_among_its_columns(con):
    for name in VIEWS:
        view = definitions()[name]
        assert view.description.startswith("One row for each" if view.key else "One row:"), name
        assert set(view.key) <= set(con.view(name).columns), name


def test_a_view_without_a_key_is_refused(tmp_path):
    path = tmp_path / "loose.sql"
    path.write_text("-- version: 1\n-- One row for each speaker.\nselect speaker from speakers")
    with pytest.raises(ValueError, match="second line is `-- key"):
        SqlFile.read(path, "view")


@pytest.fixture
def full_db(tmp_path, monkeypatch, cli):
    """A warehouse in which every view has rows: the released one with all its experiments, and a little more."""
    monkeypatch.chdir(tmp_path)
    write_demo("demo", recordings_per_speaker=5)  # with fewer, some views have too few tokens for a row
    Path("demo/synth_f1/synth_f1_001.txt").write_text("an unheard-of sentence")
    Path("demo/unlabelled.wav").write_bytes(b"")
    Path("demo/synth_f1/spare.wav").write_bytes(Path("demo/synth_f1/synth_f1_001.wav").read_bytes())
    db = unpacked("warehouse.duckdb", tmp_path)
    for grid in Path("demo").rglob("*.TextGrid"):
        grid.write_text(grid.read_text().replace('"Z"', '"S"'))
    queries.query("create or replace macro bark(hz) as hz", db, write=True)
    commands = [
        f"build demo {LEXICON} --realign --replace --heldout --features mfcc,f0,formants,intensity,voice",
        f"variants demo {LEXICON} --rules english",
        "experiment ptm demo --folds 2",
    ]
    for command in commands:
        done = cli(*command.split(), "--db", db.name)
        assert done.code == 0, done.err
    # The demo's lexicon is too small to guess from, and its vowels are too regular for an outlier.
    queries.query("update stored_missing_words set guess = 'AH0'", db, write=True)
    last = "select arg_max(phone_id, end_tick) from stored_phones where phone = 'AH' and stress = 0 and is_pooled"
    queries.query(f"update stored_phones set end_tick = end_tick + 9000000 where phone_id = ({last})", db, write=True)
    for row in ("min(phone_id), 'excluded', 1, 'a cough'", "max(phone_id), 'f2', 999, null"):
        queries.query(f"insert into corrections select {row} from vowels", db, write=True)
    queries.query("insert into vowel_rules (vowel_class, phone, stress) values ('schwa', 'AH', '0')", db, write=True)
    return db


def test_every_view_has_its_grain_and_it_and_each_report_give_the_same_rows_in_a_client_of_each_release(full_db):
    with open_warehouse(full_db) as con:
        assert [result for result in check_definitions(con) if not result.passed] == []
    old_release = ROOT / ".cache" / "duckdb-1.5"
    if not old_release.exists():
        pytest.skip("needs DuckDB 1.5, which `make test` installs")
    asked = {name: f"from {name}" for name in VIEWS}
    asked |= {f"report {name}": report.body for name, report in queries.reports().items()}

    def ask(*paths):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
        command = [sys.executable, "-c", PLAIN_CLIENT, full_db]
        done = subprocess.run(command, input=json.dumps(asked), capture_output=True, text=True, env=environment)
        assert done.returncode == 0, done.stderr[-2000:]
        return json.loads(done.stdout)

    old_version, old = ask(old_release, ROOT)
    new_version, new = ask(ROOT)
    assert old_version.startswith("1.5") and not new_version.startswith("1.")
    # These need feature sets of two steps, a larger corpus, and a slow experiment.
    empty = {"unshared_transitions", "definite_transitions", "scarcity_accuracy"}
    assert {name for name in VIEWS if not new[name]["rows"]} == empty
    assert_holds(old, new, 1e-4)
