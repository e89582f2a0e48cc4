"""Write the demo's files."""

from pathlib import Path

from coartic.ingest.audio import encode
from coartic.ingest.demo.language import LEXICON, SPEAKERS
from coartic.ingest.demo.planning import Planted, plant_demo
from coartic.ingest.demo.synthesis import RATE, synthesise
from coartic.ingest.files import StrPath, replacing
from coartic.ingest.labels.textgrid import write_textgrid
from coartic.ingest.records import Tier

_README = """# Synthetic speech

No person spoke these recordings. coartic made them with a formant synthesiser, to show the program at work and to
test it against a known truth. They are no evidence about real speech.
"""


def write_demo(directory: StrPath, recordings_per_speaker: int = 12, seed: int = 0) -> list[Planted]:
    """Write the synthetic corpus and return its truth. The same arguments give the same files.

    Each of four speakers has a folder of WAV files, TextGrids and transcripts. `lexicon.dict` and `speakers.csv`
    lie beside the folders.
    """
    root = Path(directory)
    recordings = plant_demo(recordings_per_speaker, seed)
    for planted in recordings:
        stem = root / planted.name
        with replacing(stem.with_suffix(".wav")) as draft:
            draft.write_bytes(encode(synthesise(planted), RATE, "WAV"))
        tiers = [Tier("words", planted.words), Tier("phones", planted.phones)]
        with replacing(stem.with_suffix(".TextGrid")) as draft:
            write_textgrid(draft, tiers, planted.duration)
        _write_text(stem.with_suffix(".txt"), planted.transcript + "\n")
    _write_text(root / "lexicon.dict", "".join(f"{word} {' '.join(phones)}\n" for word, phones in LEXICON.items()))
    rows = "".join(f"{speaker.name},{speaker.sex},synthetic\n" for speaker in SPEAKERS)
    _write_text(root / "speakers.csv", "speaker,sex,origin\n" + rows)
    _write_text(root / "README.md", _README)
    return recordings


def _write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
