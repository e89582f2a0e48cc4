"""Times the same work through the command line, Python and SQL, at the usual size and ten times that.

`COARTIC_BENCH_SIZES=1` keeps to the usual size, and `COARTIC_BENCH_INTERFACES=command` or `Python` to one of those two.
"""

import json
import os
import sys
from functools import partial
from typing import NamedTuple

import duckdb

import coartic.warehouse as api
from coartic.warehouse.runtime.signatures import flag_of
from coartic.warehouse.store.definitions import definitions
from coartic.warehouse.store.queries import reports
from tests.benchmarks.harness import HERE

SIZES = [int(count) for count in os.environ.get("COARTIC_BENCH_SIZES", "1,10").split(",")]
INTERFACES = os.environ.get("COARTIC_BENCH_INTERFACES", "command,Python").split(",")
MOST_GROWTH = 15
SHOWN = 6
# Below these seconds, a ratio of two times is mostly noise.
LEAST_QUERY, LEAST_PROCESS = 0.1, 2
# A row for each value of each frame, which nobody reads whole.
NOT_READ_WHOLE = {"frame_values", "normalised_frame_values"}
# The commands whose Python function has another name.
FUNCTIONS = {
    "classes": "classify_vowels",
    "clusters drop": "drop_clusters",
    "clusters grow": "grow_clusters",
    "corrections confirm": "confirm_corrections",
    "corrections export": "export_corrections",
    "corrections import": "import_corrections",
    "experiment context": "experiments.context",
    "experiment digits": "experiments.digits",
    "experiment scarcity": "experiments.scarcity",
    "export": "export_table",
    "export clips": "export_clips",
    "export textgrids": "export_textgrids",
    "export tracks": "export_tracks",
    "graphs best": "search_graphs",
    "report --html": "write_page",
    "sql": "query",
    "trajectories": "fit_trajectories",
    "variants": "compare_pronunciations",
}


class Job(NamedTuple):
    """A command, with its arguments and options as its Python function takes them."""

    command: str
    arguments: tuple
    options: dict

    def command_line(self):
        words = self.command.split()
        for argument in self.arguments:
            words += argument if isinstance(argument, list) else [argument]
        for keyword, value in self.options.items():
            if isinstance(value, bool):
                words.append(flag_of(keyword if value else f"no_{keyword}"))
            else:
                words += [flag_of(keyword), value]
        return words


def job(command, *arguments, **options):
    return Job(command, arguments, options)


def time_job(bench, work, interface):
    """Either way it is a new process, which has none of the settings that the benchmarks give their peers."""
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    if interface == "command":
        return bench.coartic(*work.command_line(), env=environment)
    call = bench.work / "call.json"
    call.write_text(json.dumps([FUNCTIONS.get(work.command, work.command), work.arguments, work.options], default=str))
    return bench.process([sys.executable, HERE / "call_function.py", call], env=environment)


def record_jobs(bench, jobs_of):
    """Time `jobs_of(size, folder)`, by name and in order. Return the last interface's folder for each size."""
    timings, folders = {}, {}
    for size in SIZES:
        for interface in INTERFACES:
            if size in folders:  # the warehouses fill gigabytes
                for db in folders[size].glob("*.duckdb"):
                    db.unlink()
            folders[size] = bench.work / f"{interface}-{size}"
            folders[size].mkdir()
            for name, work in jobs_of(size, folders[size]).items():
                timing = timings[name, interface, size] = time_job(bench, work, interface)
                bench.record(f"{name}; {interface}, {size}x", timing.wall, f"s, {timing.megabytes:.0f} MB")
    seconds = {key: timing.wall for key, timing in timings.items()}
    growth = {
        f"{name}; {interface}": seconds[name, interface, SIZES[-1]] / usual
        for (name, interface, size), usual in seconds.items()
        if size == SIZES[0]
    }
    record_worst(bench, "steepest growth of a job", growth, MOST_GROWTH)
    lags = {
        f"{name}; {size}x": seconds[name, INTERFACES[-1], size] / first
        for (name, interface, size), first in seconds.items()
        if interface == INTERFACES[0] and first > LEAST_PROCESS
    }
    record_worst(bench, "Python against the command, at worst", lags, 1.25)
    return folders


def record_slowest(bench, kind, seconds):
    """Record the slowest of many things, given their seconds by size and then by name."""
    largest = seconds[SIZES[-1]]
    usual = {name: time for name, time in seconds[SIZES[0]].items() if name in largest}
    bench.record(f"{kind}s timed, of which the slowest follow", len(usual))
    for name in sorted(usual, key=largest.get, reverse=True)[:SHOWN]:
        for size in SIZES:
            bench.record(f"{kind} {name}, {size}x", seconds[size][name], "s")
    growth = {name: largest[name] / max(time, LEAST_QUERY) for name, time in usual.items()}
    record_worst(bench, f"steepest growth of a {kind}", growth, MOST_GROWTH)


def record_worst(bench, what, ratios, limit):
    if ratios:
        worst = max(ratios, key=ratios.get)
        bench.record(f"{what} ({worst})", ratios[worst], "x", at_most=limit)


def time_sql(bench, db):
    """Read each view and report whole, for MFCCs if it has a feature set. Return the seconds of those with rows."""
    views = [name for name, each in definitions().items() if each.kind == "view" and name not in NOT_READ_WHOLE]
    queries = {name: f"from {name}" for name in views}
    queries |= {f"report {name}": each.body for name, each in reports().items()}
    seconds = {}
    with api.connect(db) as con:
        con.execute("set variable study_feature_sets = (select ['mfcc'] from channels limit 1)")
        for name, query in queries.items():
            only = "where feature_set = 'mfcc'" if "feature_set" in con.sql(query).columns else ""
            whole = f"select count(*), max(hash(*columns(*))) from ({query}) {only}"
            try:
                timing = bench.call(lambda whole=whole: con.execute(whole).fetchall()[0])
            except duckdb.InvalidInputException as error:
                if "there is no channel" not in str(error):
                    raise
                continue
            if timing.result[0]:
                seconds[name] = timing.wall
    return seconds


def time_plots(bench, db, options):
    """Draw each plot that `options` names, with those options. Return their seconds."""
    with api.Warehouse(db) as warehouse:
        return {name: bench.call(partial(warehouse.plot, name, **own)).wall for name, own in options.items()}
