"""Commands on the synthetic demo, and summaries of the views that they fill.

Only the command line and plain SQL are used. Release 0.1.0 ran them without `--realign`, which was its default.
"""

import subprocess

import duckdb

from tests.shared import COARTIC

LEXICON = "--lexicon demo/lexicon.dict"
TINY_NETS = "--weights 20000 --epochs 3 --test-every 4 --threads 1"

# Each scenario fills the warehouse of its name, in a folder that holds the corpus `demo`.
SCENARIOS = {
    "measured": [  # with the feature sets whose methods are those of every release
        "build demo --features mfcc,f0,intensity,plp+deltas --heldout",
        "trajectories --feature-set f0",
        "clusters grow paper --preset paper",
        f"variants demo {LEXICON} --rules english",
    ],
    "aligned": [
        f"build demo {LEXICON} --realign --rules english",
        f"variants demo {LEXICON} --rules english --automatic",
    ],
    "recognised": [
        "experiment phones demo --folds 4 --only-fold 1 --gaussians 2",
        "experiment ptm demo --folds 2",
        "experiment digits demo --test synth_f1/* --states 3 --alpha 1 --lambda 2",
    ],
    "hybrid": [
        f"experiment context demo {LEXICON} --rules english --automatic --windows 70 {TINY_NETS}",
        f"experiment words demo {LEXICON} --rules english --vocabulary 40 {TINY_NETS}",
    ],
}
# These tell when, where and by which release a result was made.
PROVENANCE = {"builds", "experiment_runs", "view_catalogue"}
NUMBERS = {"FLOAT", "DOUBLE", "TINYINT", "UTINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT"}


def coartic(command, folder):
    done = subprocess.run([*COARTIC, *command.split()], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, f"coartic {command}\n{done.stderr}"
    return done.stdout


def run_scenario(name, folder):
    for command in SCENARIOS[name]:
        coartic(f"{command} --db {name}.duckdb", folder)
    return folder / f"{name}.duckdb"


def summarise(db, only=None):
    """Return a summary of each view that has rows, among all or `only` some."""
    with duckdb.connect(db, read_only=True) as con:
        views = con.execute("select view_name from duckdb_views() where not internal order by 1").fetchall()
        wanted = [view for (view,) in views if view not in PROVENANCE and (only is None or view in only)]
        summaries = {view: summarise_view(con, view) for view in wanted}
    return {view: summary for view, summary in summaries.items() if summary["rows"]}


def views_with_rows(db, views):
    with duckdb.connect(db, read_only=True) as con:
        return {view for view in views if con.execute(f"select 1 from {view} limit 1").fetchall()}


def lasting_digest(values):
    """Return SQL that digests the sum of every row's MD5. MD5 is slow, so it is taken once for each distinct value."""
    share = "lambda entry: md5_number_lower(entry.key::varchar)::hugeint * entry.value"
    return f"left(md5(list_sum(list_transform(map_entries(histogram({values})), {share}))::varchar), 8)"


def summarise_view(con, view, digest=lasting_digest):
    """Count the rows, add up the size of each column of numbers, and digest each column of ids or text."""
    measures = {"rows": "count(*)"}
    if view.startswith("heldout_"):  # the frozen results have no such level
        view = f"(from {view} where level != 'refitted_tree')"
    for column, kind, *_ in con.execute(f"describe from {view}").fetchall():
        if column == "ipa":  # the frozen results spell the demo's AH0 and ER0 as their stressed vowels
            measures[column] = digest("translate(ipa, 'əɚ', 'ʌɝ')")
        elif kind in ("VARCHAR", "BOOLEAN") or column.endswith("_id"):
            measures[column] = digest(f'"{column}"')
        elif kind in NUMBERS:
            measures[column] = f'printf(\'%.7g\', sum(abs("{column}"::double)) filter (isfinite("{column}")))::double'
        elif kind in ("FLOAT[]", "DOUBLE[]"):
            size = f'list_sum(list_transform("{column}", lambda value: abs(value::double)))'
            measures[column] = f"printf('%.7g', sum({size}))::double"
    [row] = con.execute(f"select {', '.join(measures.values())} from {view}").fetchall()
    return dict(zip(measures, row, strict=True))
