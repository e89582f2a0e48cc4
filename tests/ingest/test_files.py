import os

import pytest

from coartic.ingest.errors import CoarticError
from coartic.ingest.files import mirrored_paths, plain_name, replacing


def test_a_file_is_replaced_whole_or_not_at_all_and_keeps_its_links_and_mode(tmp_path):
    target, link = tmp_path / "kept.txt", tmp_path / "link.txt"
    target.write_text("old")
    target.chmod(0o600)
    link.symlink_to(target)
    with pytest.raises(KeyboardInterrupt), replacing(link) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert (target.read_text(), len(list(tmp_path.iterdir()))) == ("old", 2)
    with replacing(link) as draft:
        draft.write_text("new")
    assert (target.read_text(), link.is_symlink(), target.stat().st_mode & 0o777) == ("new", True, 0o600)


def test_a_pipe_is_written_in_place(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with replacing(tmp_path / "pipe") as draft:
        assert draft == tmp_path / "pipe"


def test_names_stay_inside_their_folder_and_apart(tmp_path):
    paths = mirrored_paths(tmp_path, ["ann/a.1", "../../up", "/etc/x", "a\\b"], ".txt")
    assert [str(path.relative_to(tmp_path)) for path in paths.values()] == [
        "ann/a.1.txt",
        "_/_/up.txt",
        "_/etc/x.txt",
        "a_b.txt",
    ]
    with pytest.raises(CoarticError, match="two recordings"):
        mirrored_paths(tmp_path, ["../a", "./a"], ".txt")
    assert plain_name("../ɛ̃ $(rm)") == "ɛ̃-rm"
