import pytest

from coartic.warehouse.experiments.run import Hypothesis, Run

# Five strings, each said as `ab`. The penalty mends two insertions; the ranks then mend two strings and break one.
HEARD = {
    "uniphone/unpenalised/0": ["abc", "abc", "ac", "ac", "ab"],
    "uniphone/unpenalised/2": ["ab", "abc", "ab", "ac", "ab"],
    "uniphone/one_pass": ["ab", "ab", "ac", "ac", "ab"],
    "uniphone/confidence": ["ab", "ab", "ab", "ab", "a"],
}


def test_a_change_of_length_is_told_from_a_choice_of_words(tmp_path):
    run = Run(tmp_path / "a.duckdb", "digits", {})
    for system, strings in HEARD.items():
        run.add(system, [Hypothesis(str(number), "s", 0, "ab", heard) for number, heard in enumerate(strings)])
    rows = run.finish("digits-effects").drop("reduction_margin").rows()
    assert rows == [
        pytest.approx(("uniphone/unpenalised/2", "uniphone/unpenalised/0", 0.5, 0.25, 0.25, 0, -1, -1)),
        pytest.approx(("uniphone/one_pass", "uniphone/unpenalised/0", 0.5, 0.5, 0, 0, -2, 0)),
        pytest.approx(("uniphone/confidence", "uniphone/one_pass", 0.5, -0.5, 1, 1, 0, -2)),
    ]
