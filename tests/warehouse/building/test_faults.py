import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time

import duckdb
import pytest

from coartic.ingest.errors import CoarticError
from coartic.warehouse import build, query
from tests.shared import COARTIC
from tests.warehouse.tiny_corpus import contents


def start_build(corpus, db, **options):
    """Start a build that changes every large table, and return once it has begun to."""
    command = [*COARTIC, "build", corpus, "--db", db, "--features", "fbank,mfcc+deltas", "--pause-transitions"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)
    assert process.stderr.readline().startswith("Reading")
    return process


def test_a_killed_build_leaves_the_old_contents_or_the_new(demo_corpus, own_db, tmp_path):
    query("create table notes as select 'mine' as note", own_db, write=True)
    trial = shutil.copy(own_db, tmp_path / "trial.duckdb")
    process, began = start_build(demo_corpus, trial), time.perf_counter()
    process.communicate()
    seconds, before, after = time.perf_counter() - began, contents(own_db), contents(trial)
    assert before != after
    kills, moments = int(os.environ.get("COARTIC_KILLS", 5)), random.Random(0)
    for kill in range(kills):
        trial = shutil.copy(own_db, tmp_path / f"trial-{kill}.duckdb")
        process = start_build(demo_corpus, trial)
        time.sleep(seconds * (kill + moments.random()) / kills)
        process.kill()
        process.communicate()
        assert contents(trial) in (before, after)
        if kill % 5 == 3 and contents(trial) == before:
            start_build(demo_corpus, trial).communicate()
            assert contents(trial) == after


@pytest.mark.parametrize("steps", [0, 1])
def test_ctrl_c_stops_quietly_and_changes_nothing(demo_corpus, own_db, steps):
    before = contents(own_db)
    process = start_build(demo_corpus, own_db, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    for _ in range(steps):
        process.stderr.readline()
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert contents(own_db) == before


def test_a_full_disk_is_named_and_changes_nothing(demo_corpus, own_db):
    before, room = contents(own_db), own_db.stat().st_size + 300_000
    process = start_build(
        demo_corpus, own_db, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    message = process.communicate()[1]
    assert process.returncode == 1
    assert "free some space" in message
    assert "Traceback" not in message
    assert contents(own_db) == before


def test_a_program_that_holds_the_file_is_named(demo_corpus, own_db):
    hold = f"import duckdb; con = duckdb.connect({str(own_db)!r}, read_only=True); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(CoarticError, match=rf"another program has it open: .*python.*PID {holder.pid}.*Close"):
            build(demo_corpus, own_db)
        holder.communicate(b"\n")
    with duckdb.connect(own_db, read_only=True), pytest.raises(CoarticError, match="close that connection"):
        build(demo_corpus, own_db)


@pytest.mark.parametrize("name", ["notes.csv", "long.txt", "lite.db", "other.duckdb"])
def test_a_file_that_is_not_ours_is_never_overwritten(demo_corpus, tmp_path, name):
    path = tmp_path / name
    if name.endswith("db"):
        con = (duckdb if name.endswith("duckdb") else sqlite3).connect(str(path))
        con.execute("create table phones (phone text)")
        con.close()
    else:
        path.write_text("a,b\n" * (9000 if name == "long.txt" else 2))
    before = path.read_bytes()
    with pytest.raises(CoarticError, match="not a coartic warehouse"):
        build(demo_corpus, path, replace=True)
    assert path.read_bytes() == before
