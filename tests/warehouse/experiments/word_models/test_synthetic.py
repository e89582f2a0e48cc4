import shutil

import pytest

from coartic.warehouse import synthesise

pytestmark = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")


def test_the_corpus_has_a_test_set_and_replaces_nothing(cli, tmp_path):
    assert cli("synthesise", tmp_path / "a", "--speakers", 2, "--strings", 3).code == 0
    assert [len(file.read_text().split()) for file in sorted(tmp_path.glob("a/test/*/*.txt"))] == [1, 2, 3]
    assert "not empty" in cli("synthesise", tmp_path / "a").err


def test_a_seed_gives_the_same_corpus_on_a_machines_first_run(tmp_path, monkeypatch):
    for name in ("XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "PULSE_SERVER"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "TMPDIR"):
        (tmp_path / name).mkdir()
        monkeypatch.setenv(name, str(tmp_path / name))
    corpora = [synthesise(tmp_path / str(threads), speakers=2, strings=2, threads=threads) for threads in (1, 2)]
    first, second = ([file.read_bytes() for file in sorted(corpus.glob("*/*/*.*"))] for corpus in corpora)
    assert first == second and len(first) == 8
