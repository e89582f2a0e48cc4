import shutil

import pytest

from coartic.ingest.errors import CoarticError
from coartic.ingest.phonology import lexicon
from coartic.warehouse import align, build


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ship " * 500, "far more words"),
        ("ship," * 100_000, "far more words"),
        ("ship " * 1_000_000, "limit is 4,000,000"),
    ],
    ids=["words", "commas", "million"],
)
@pytest.mark.parametrize("command", [align, build])
def test_a_transcript_that_nobody_could_say_is_refused_unread(
    demo_corpus, tmp_path, monkeypatch, command, text, message
):
    corpus = tmp_path / "corpus"
    corpus.mkdir()
    shutil.copy(demo_corpus / "synth_f1/synth_f1_001.wav", corpus / "a.wav")
    (corpus / "a.txt").write_text(text)
    monkeypatch.setattr(lexicon, "words_of", None)
    with pytest.raises(CoarticError, match=f"a.txt: .*{message}"):
        command(corpus, tmp_path / "out", lexicon=demo_corpus / "lexicon.dict")
