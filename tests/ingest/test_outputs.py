"""What an output may replace, and that a set of them appears whole."""

from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

from coartic.ingest.errors import CoarticError
from coartic.ingest.files import filling
from coartic.ingest.ledger import LEDGER
from coartic.ingest.outputs import Outputs


def write(path, text, kind="table", overwrite=False, **options):
    with Outputs(kind, [path], overwrite=overwrite, **options).writing_one(path) as draft:
        draft.write_text(text)


def test_only_an_empty_file_or_an_unedited_output_of_the_kind_is_replaced_unasked(tmp_path):
    path = tmp_path / "a.csv"
    path.touch()
    write(path, "one")
    write(path, "two")
    with pytest.raises(CoarticError, match="--overwrite"):
        write(path, "three", kind="lexicon")
    path.write_text("owt")
    with pytest.raises(CoarticError, match="--overwrite"):
        write(path, "three")
    assert path.read_text() == "owt"
    write(path, "three", overwrite=True)
    assert path.read_text() == "three"


def test_an_input_and_a_warehouse_are_never_replaced(tmp_path):
    write(tmp_path / "a.csv", "one")
    (tmp_path / "link.csv").symlink_to("a.csv")
    write(tmp_path / "link.csv", "two")
    with pytest.raises(CoarticError, match="is an input"):
        write(tmp_path / "link.csv", "three", overwrite=True, inputs=[tmp_path / "a.csv"])
    duckdb.connect(tmp_path / "w.duckdb").close()
    with pytest.raises(CoarticError, match="is a warehouse"):
        write(tmp_path / "w.duckdb", "three", overwrite=True)


def test_a_file_saved_while_the_command_runs_is_kept(tmp_path):
    path = tmp_path / "a.csv"
    outputs = Outputs("table", [path], overwrite=False)
    with pytest.raises(CoarticError, match="--overwrite"), outputs.writing_one(path) as draft:
        draft.write_text("ours")
        path.write_text("mine")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_a_set_that_fails_half_way_changes_nothing(tmp_path):
    write(tmp_path / "old.csv", "old")
    paths = [tmp_path / "old.csv", tmp_path / "new/a/1.csv", tmp_path / "new/b/2.csv"]
    outputs = Outputs("table", paths, overwrite=False)
    with pytest.raises(KeyboardInterrupt), outputs.writing():
        for path in paths:
            outputs.draft(path).write_text("new")
        raise KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt), filling(tmp_path / "new/corpus") as draft:
        (draft / "1.txt").write_text("new")
        raise KeyboardInterrupt
    assert sorted(path.name for path in tmp_path.iterdir()) == [LEDGER, "old.csv"]
    assert paths[0].read_text() == "old"


def test_writers_side_by_side_keep_each_other_s_entries(tmp_path):
    paths = [tmp_path / f"{number}.csv" for number in range(100)]
    with ThreadPoolExecutor(8) as pool:
        for text in ("one", "two"):
            list(pool.map(write, paths, [text] * len(paths)))
    assert {path.read_text() for path in paths} == {"two"}


def test_a_damaged_or_unwritable_ledger_stops_nothing(tmp_path):
    (tmp_path / LEDGER).write_bytes(b'\xff\x00\n7\n{}\n["a.csv", "tab')
    write(tmp_path / "a.csv", "one")
    write(tmp_path / "a.csv", "two")
    (tmp_path / "odd" / LEDGER).mkdir(parents=True)
    write(tmp_path / "odd/a.csv", "three")
    assert [path.read_text() for path in sorted(tmp_path.rglob("a.csv"))] == ["two", "three"]
