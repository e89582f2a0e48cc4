"""How the cost of `--heldout` grows with the number of labels, in 17 minutes of noise with 20,000 tokens."""

import numpy as np
import soundfile

from coartic.warehouse import query
from tests.benchmarks.corpora import RATE

LETTERS = "p t k b d g m n s z f v ʃ ʒ x l r j w ŋ ɲ q c ɟ ʈ ɖ θ ð ɣ χ ʂ ʐ ɳ ɭ ʎ ɸ β ç ʁ ɬ a e i o u y ø ɛ ɔ ə"
MARKS = ["", "ː", "ʲ", "ʷ", "ˤ", "\u0330", "\u0324", "ʲː", "ʷː", "ˤː"]
INVENTORIES = {
    "unknown": [f"q{number}" for number in range(500)],
    "IPA": [letter + mark for mark in MARKS for letter in LETTERS.split()],
}
PHONE_TICKS = 500_000


def run(bench):
    for kind, labels in INVENTORIES.items():
        seconds = {}
        for count in (50, 200, 500):
            corpus = write_noise(bench.work / f"{kind}-{count}", labels[:count])
            db = corpus.with_suffix(".duckdb")
            timing = bench.coartic("build", corpus, "--db", db, "--heldout")
            seconds[count] = timing.cpu
            rows = query("select (select count(*) from stored_effects) + count(*) from stored_effect_parts", db).item()
            bench.record(f"{count} {kind} labels: build", timing.cpu, "CPU s")
            bench.record(f"{count} {kind} labels: peak memory", timing.megabytes, "MB")
            bench.record(f"{count} {kind} labels: the predictor's rows", rows)
        bench.record(f"{kind} labels: CPU time of 500 / 50", seconds[500] / seconds[50], "x", at_most=10)


def write_noise(root, labels):
    root.mkdir()
    random = np.random.default_rng(0)
    for number in range(500):
        phones = enumerate(random.choice(labels, 40))
        lines = [f"{place * PHONE_TICKS} {(place + 1) * PHONE_TICKS} {phone}\n" for place, phone in phones]
        (root / f"r{number}.lab").write_text("".join(lines), encoding="utf-8")
        soundfile.write(root / f"r{number}.wav", random.uniform(-0.5, 0.5, 2 * RATE), RATE)
    return root
