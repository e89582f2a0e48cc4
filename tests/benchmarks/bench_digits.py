"""Word graphs and rescoring beside Kaldi's lattice decoding on AN4's test set, and the experiments' memory."""

from collections import defaultdict
from functools import partial

from coartic.ingest.audio import read_samples
from coartic.warehouse.experiments.word_models.files import load_recogniser
from coartic.warehouse.experiments.word_models.frames import measure, normalised
from coartic.warehouse.models.search.errors import count_errors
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
    rate, speakers = load_recogniser(model).models.rate, defaultdict(list)
    for item in items:
        speakers[item.speaker].append((item.words, measure(read_samples(item.source, rate), rate)))
    for kind in ("uniphone", "triphone", "adapted"):
        ours = bench.call(partial(decode, model, kind, speakers), repeat=3)
        errors = sum(count_errors(said, heard).total for said, heard in ours.result)
        bench.record(f"{kind} graphs and rescoring, from stored features, CPU", ours.cpu, "s")
        # Adaptation takes two searches more, which Kaldi's decoding does not make.
        bench.record(f"{kind}, against Kaldi", peer / ours.cpu, "x", at_least=None if kind == "adapted" else 2)
        bench.record(f"{kind}, word error", 100 * errors / sum(len(item.words) for item in items), "%")
    whole = bench.coartic("recognise", model, *(item.source.audio for item in items), repeat=3)
    bench.record("`coartic recognise`, with Python's start, audio, features and pitch, CPU", whole.cpu, "s")


def decode(model, kind, speakers):
    """Load the model, compile its loop, and return what was said and what was heard in each utterance."""
    recogniser = load_recogniser(model)
    tuned = recogniser.tuned[kind]
    loop, pairs = recogniser.models.first_pass(kind, tuned.penalty), []
    for utterances in speakers.values():
        frames = [normalised(measured) for _, measured in utterances]
        graphs = recogniser.models.decode(loop, recogniser.models.observe(kind, frames), tuned.weights["posterior"])
        for (said, _), graph in zip(utterances, graphs, strict=True):
            pairs.append((said, recogniser.rank(graph, kind, "posterior")[0][0].words))
    return pairs
