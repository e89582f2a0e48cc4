"""Writes what a release leaves behind: `python -m tests.released.freeze FOLDER`, with that release on the path.

The folder gets a warehouse and both kinds of model file, made from the synthetic demo, and the results that later
releases must repeat. A released folder never changes.
"""

import json
import lzma
import shutil
import sys
from pathlib import Path

from coartic.ingest.demo import write_demo
from tests.released.scenarios import LEXICON, SCENARIOS, TINY_NETS, coartic, run_scenario, summarise

SMALL_DEMO = {"recordings_per_speaker": 3}
NOTES = "create table notes as select phone_id, recording, start_time, 'creaky' as note from phones where phone = 'AA'"
WAREHOUSE = [
    f"build demo {LEXICON} --realign --heldout --features f0,intensity",
    "trajectories --tier words --feature-set f0",
    "clusters grow coarse --min-gain 200",
    f"variants demo {LEXICON} --rules english",
    "experiment phones demo --folds 2 --gaussians 1",
    "experiment ptm demo --folds 2",
    "experiment digits demo --test synth_f1/* --states 3 --alpha 1 --lambda 2",
    f"experiment context demo {LEXICON} --rules english --windows 70 {TINY_NETS}",
    f"experiment words demo {LEXICON} --rules english --vocabulary 40 {TINY_NETS}",
]
FEW_WORDS = ["and", "one", "some"]
RECOGNISE = (
    "recognise recogniser.npz words/synth_f1/0.wav words/synth_f1/1.wav words/synth_f1/2.wav --n-best 2 --format json"
)


def write_words(demo, folder):
    """Cut a few of the demo's words out as a corpus, whose recogniser is small enough to keep."""
    import soundfile

    for planted in write_demo(demo):
        samples, rate = soundfile.read(demo / f"{planted.name}.wav")
        own = folder / planted.name.split("/")[0]
        own.mkdir(parents=True, exist_ok=True)
        for start, end, word in planted.words:
            if word in FEW_WORDS:
                stem = own / str(len(list(own.glob("*.wav"))))
                soundfile.write(stem.with_suffix(".wav"), samples[start * rate // 10**7 : end * rate // 10**7], rate)
                stem.with_suffix(".txt").write_text(word)


def freeze_files(out, work):
    import duckdb

    write_demo(work / "demo", **SMALL_DEMO)
    for command in WAREHOUSE:
        coartic(f"{command} --db warehouse.duckdb", work)
    with duckdb.connect(work / "warehouse.duckdb") as con:
        con.execute(NOTES)
        con.execute("create view noted as from phones inner join notes using (phone_id, recording, start_time)")
    coartic(f"align demo {LEXICON} --model aligner.npz --out aligned", work)
    write_words(work / "whole-demo", work / "words")
    coartic("experiment digits words --test synth_f1/* --states 3 --model recogniser.npz --db words.duckdb", work)
    for name in ("warehouse.duckdb", "aligner.npz", "recogniser.npz"):
        (out / f"{name}.xz").write_bytes(lzma.compress((work / name).read_bytes(), preset=9))
    shutil.copy(work / "aligned" / "synth_f1" / "synth_f1_001.TextGrid", out / "aligned.TextGrid")
    (out / "recognised.json").write_text(coartic(RECOGNISE, work))
    write_summaries(out / "warehouse.json", summarise(work / "warehouse.duckdb"))


def freeze_results(out, work):
    write_demo(work / "demo")
    for name in SCENARIOS:
        write_summaries(out / f"demo-{name}.json", summarise(run_scenario(name, work)))


def write_summaries(path, summaries):
    lines = [f" {json.dumps(view)}: {json.dumps(summary)}" for view, summary in summaries.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    from tempfile import TemporaryDirectory

    folder = Path(sys.argv[1])
    folder.mkdir(parents=True)
    for freeze in (freeze_files, freeze_results):
        with TemporaryDirectory() as temporary:
            freeze(folder, Path(temporary))
