"""Word graphs and rescoring beside Kaldi's lattice decoding on AN4's test set, and the experiments' memory."""

import csv

from coartic.warehouse.search.errors import count_errors
from tests.benchmarks.kaldi_recipe import an4_system


def run(bench):
    an4, model = bench.data("an4"), bench.work / "an4-words.npz"
    options = (an4, "--lexicon", an4 / "etc" / "an4.dic", "--db", bench.work / "words.duckdb")
    for experiment, more in (("ptm", ()), ("digits", ("--test", "*an4test*", "--model", model))):
        whole = bench.coartic("experiment", experiment, *options, *more)
        bench.record(f"experiment {experiment} on AN4, CPU", whole.cpu, "s")
        bench.record(f"experiment {experiment} on AN4, memory", whole.megabytes, "MB", at_most=2000)

    kaldi, items = an4_system(bench)
    peer = sorted(kaldi.decode("test") for _ in range(3))[1]
    bench.record("Kaldi's lattices of AN4's test set, from stored features, CPU", peer, "s")
    said = {str(item.source.audio): item.words for item in items}
    for kind in ("uniphone", "triphone"):
        # Ours is the whole command: it also starts Python, reads the audio and computes its features and pitch.
        ours = bench.coartic("recognise", model, *said, "--system", f"{kind}/posterior", "--format", "csv", repeat=3)
        rows = csv.DictReader(ours.result.splitlines())
        errors = sum(count_errors(said[row["file"]], row["words"].split()).total for row in rows)
        bench.record(f"recognise, {kind} graphs and rescoring, CPU", ours.cpu, "s")
        bench.record(f"recognise, {kind}, against Kaldi", peer / ours.cpu, "x", at_least=2)
        bench.record(f"recognise, {kind}, word error", 100 * errors / sum(map(len, said.values())), "%")
