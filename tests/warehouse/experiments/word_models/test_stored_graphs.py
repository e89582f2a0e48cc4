from coartic.warehouse import export_graphs, import_graphs, search_graphs
from coartic.warehouse.models.search.slf import write_slf
from tests.warehouse.models.search.random_graphs import random_graph


def exported(folder, utterances):
    """Return the file that each utterance is exported to."""
    lattices = [folder / f"{number},in.slf" for number in range(len(utterances))]
    for seed, (path, utterance) in enumerate(zip(lattices, utterances, strict=True)):
        write_slf(path, utterance, random_graph(seed))
    assert import_graphs(lattices, folder / "a.duckdb") == utterances
    files = export_graphs(folder / "out", folder / "a.duckdb")
    assert sorted(files) == sorted((folder / "out" / "imported").iterdir())
    names = import_graphs(files, folder / "b.duckdb")
    before, after = (search_graphs(folder / db).drop("score") for db in ("a.duckdb", "b.duckdb"))
    assert after.equals(before)
    return {utterance: file.name for utterance, file in zip(names, files, strict=True)}


def test_a_lattice_is_named_after_its_utterance(tmp_path):
    expected = {
        "an4test_clstk/fcaw/an406-fcaw-b": "an4test_clstk%2Ffcaw%2Fan406-fcaw-b.slf",
        "talk Ann 1.25": "talk%20Ann%201.25.slf",
        "数字": "数字.slf",
    }
    assert exported(tmp_path, list(expected)) == expected


def test_no_two_lattices_share_a_file_on_any_disk(tmp_path):
    long = "数" * 150
    utterances = ["Ann", "ann", "ann~2", "a?b", "a*b", "caf\xe9", "cafe\u0301", "..", "?", f"a{long}", f"b{long}"]
    names = exported(tmp_path, [*utterances, "/".join([long] * 4)])
    assert len({name.casefold() for name in names.values()}) == 12
    assert [names["Ann"], names["cafe\u0301"]] == ["Ann.slf", "cafe\u0301.slf"]
    assert "~" in names["ann"] and "~" in names["caf\xe9"]
