"""`coartic browse` in Chromium: the next token, a chart of 100,000 tokens, and an hour-long recording."""

import subprocess
import sys
import time
from contextlib import contextmanager
from statistics import median, quantiles
from urllib.parse import urlencode

import pytest

from tests.benchmarks import corpora
from tests.benchmarks.harness import Unavailable
from tests.shared import COARTIC, chromium

FEATURES = ("--features", "mfcc,f0,formants")
STEPS = 40
# A job in the background ignores Ctrl-C, so the script stops on the signal that the command does.
SCRIPT = """
import signal, sys
from coartic.warehouse import browse
signal.signal(signal.SIGTERM, signal.default_int_handler)
browse(sys.argv[1], port=0, open=False)
"""
# Does something, and gives the milliseconds until an element's attribute changes and that frame has been painted.
TIMED = """([action, selector, attribute]) => new Promise((resolve) => {
    const target = document.querySelector(selector);
    const before = target.getAttribute(attribute);
    const began = performance.now();
    const observer = new MutationObserver(() => {
        if (target.getAttribute(attribute) === before) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - began)));
    });
    observer.observe(target, { attributes: true });
    if (action.startsWith("#")) location.hash = action;
    else document.body.dispatchEvent(new KeyboardEvent("keydown", { key: action, bubbles: true }));
})"""


def run(bench):
    try:
        with chromium() as browser:
            for name, corpus, options in (
                ("1.66 h", bench.festvox_ru, ()),
                ("16.6 h", corpora.copies(bench, 10), corpora.COPY_SPEAKERS),
            ):
                db = bench.work / f"browsed-{name}.duckdb"
                bench.coartic("build", corpus, *options, *FEATURES, "--db", db)
                time_tokens(bench, browser, name, db)
                db.unlink()
            bench.coartic("build", corpora.long_file(bench), *FEATURES, "--db", bench.work / "browsed-long.duckdb")
            time_long_recording(bench, browser, bench.work / "browsed-long.duckdb")
    except pytest.skip.Exception as lack:
        raise Unavailable(str(lack)) from None


def time_tokens(bench, browser, name, db):
    began = time.perf_counter()
    with _browsing(browser, db, from_python=True) as page:
        page.wait_for_selector(".tile")
        bench.record(f"{name}: from the Python function to the overview", time.perf_counter() - began, "s")

    began = time.perf_counter()
    with _browsing(browser, db) as page:
        page.wait_for_selector(".tile")
        bench.record(f"{name}: from the command to the overview", time.perf_counter() - began, "s")
        page.wait_for_selector("#suspects :text('outliers:')")
        bench.record(f"{name}: and to its count of outliers", time.perf_counter() - began, "s")

        for chart, state in {
            "vowel chart": {"kind": "vowels"},
            "scatter": {"chart": "scatter", "x": "speech_rate", "y": "duration"},
        }.items():
            seconds = page.evaluate(TIMED, [_hash(state), "#chart", "data-drawn"]) / 1000
            drawn = int(page.get_attribute("#chart", "data-drawn"))
            bench.record(f"{name}: {chart} of {drawn:,} tokens, from a new filter", seconds, "s", at_most=1)
        scattered = {"sql": "select phone_id from tokens where is_vowel order by hash(phone_id) limit 100000"}
        seconds = page.evaluate(TIMED, [_hash(scattered), "#chart", "data-drawn"]) / 1000
        drawn = int(page.get_attribute("#chart", "data-drawn"))
        bench.record(
            f"{name}: vowel chart of {drawn:,} tokens from SQL, with the query's own time", seconds, "s", at_most=1
        )

        # Each token of this list lies in another recording.
        for pace, key, pause in (
            ("a token a second", "j", 1000),
            ("excluding each", "x", 1000),
            ("with no pause", "j", 0),
        ):
            times = [_step(page, key, pause) for _ in range(STEPS)]
            bench.record(f"{name}: next token, {pace}, median", median(times), "ms", at_most=150)
            bench.record(f"{name}: next token, {pace}, 95th percentile", quantiles(times, n=20)[-1], "ms")


def time_long_recording(bench, browser, db):
    with _browsing(browser, db, _hash({"recording": "long", "time": 3000})) as page:
        page.wait_for_selector("#viewer[data-span]")
        page.wait_for_selector("#chart[data-drawn]")
        for what, keys in (
            ("scroll", ["ArrowRight"] * 10),
            ("zoom out to the whole and back", ["-"] * 10 + ["+"] * 10),
        ):
            times = [page.evaluate(TIMED, [key, "#viewer", "data-span"]) for key in keys]
            bench.record(f"long recording: {what}, slowest step", max(times), "ms")


@contextmanager
def _browsing(browser, db, state="", from_python=False):
    command = [*COARTIC, "browse", "--no-open", "--quiet", "--port", "0", "--db", db]
    if from_python:
        command = [sys.executable, "-c", SCRIPT, db]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
                page.set_default_timeout(120_000)
                page.goto(server.stdout.readline().strip() + state)
                yield page
        finally:
            server.terminate()


def _hash(state):
    return f"#{urlencode({'screen': 'tokens'} | state)}"


def _step(page, key, pause):
    page.wait_for_timeout(pause)
    return page.evaluate(TIMED, [key, "#title", "data-id"])
