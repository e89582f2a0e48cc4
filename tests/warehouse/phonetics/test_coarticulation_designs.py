"""`coarticulation` in the designs that phoneticians record, against planted shifts."""

import numpy as np
import pytest

from coartic.ingest.errors import CoarticError
from coartic.warehouse import Warehouse, connect
from coartic.warehouse.page.findings import findings_in
from tests.coarticulation import FRAMES, STEP_MS, build_frames, write_utterance

SHIFTS = {"i": -1, "e": 1, "o": -1, "u": 1}  # of the next phone: as much variance as the noise has


def write_words(root, speaker, words, random, sign=1):
    phones = [phone for word in words for phone in (*word, "sil")]
    shifts = sign * np.array([SHIFTS.get(phone, 0) for phone in ["sil", *phones[:-1]]])
    values = random.normal(size=(len(phones), FRAMES, 4)) + shifts[:, None, None]
    write_utterance(root, f"{speaker}/1", phones, values + random.normal(size=4))


@pytest.fixture(scope="module")
def lists(tmp_path_factory):
    """Each phone in the middle of a word has its own design, in 60 speakers."""
    root = tmp_path_factory.mktemp("lists") / "corpus"
    random = np.random.default_rng(0)
    for speaker in range(60):
        words = ["ias", "eas"]  # everyone says both once
        words += [f"{first}ls" for first in random.choice(list(SHIFTS), 3)]  # three at random
        words += [f"{first}m{last}" for first in "ie" for last in "sk"]  # both sides crossed
        words += [f"{'ie'[speaker % 2]}ns"] * 2  # the speaker's mean takes the whole shift
        words += ["irs", "ers", "ork", "urk"]  # each frame has its own neighbours
        words += [f"{vowel}k{vowel}" for vowel in "ou"]
        write_words(root, f"s{speaker}", random.permutation(words), random)
    with Warehouse(build_frames(root, "x=.")) as warehouse:
        yield warehouse


@pytest.mark.parametrize("phone", "almr")
def test_neither_one_list_for_all_nor_few_tokens_each_changes_the_effect(lists, phone):
    query = "select avg(effect), avg(shift) from channel_coarticulation where phone = ? and direction = 'carry_over'"
    effect, shift = lists.query(query.replace("?", f"'{phone}'")).row(0)
    assert effect == pytest.approx(0.5, abs=0.08)
    assert shift == pytest.approx(1, abs=0.12)


def test_a_list_gives_no_figure_that_its_design_cannot_tell(lists):
    rows = {row["phone"]: row for row in lists.query("from phone_resistance").rows(named=True)}
    assert "n" not in rows or rows["n"]["carry_over"] is None
    assert rows["m"]["anticipation"] == pytest.approx(0, abs=0.05)
    assert rows["k"]["resistance"] == pytest.approx(0.5, abs=0.1)
    assert rows[None]["is_uneven"] and rows[None]["resistance"] == pytest.approx(0.5, abs=0.06)
    mirrored = "select neighbour, avg(shift) from neighbour_shifts where phone = 'k' and direction = 'both' group by 1"
    assert dict(lists.query(mirrored).rows()) == pytest.approx({"o_o": -2, "u_u": 2}, abs=0.2)


def test_tokens_with_no_group_are_a_group_and_a_wrong_name_is_refused(lists):
    keys = lists.query(
        """with halves as (select phone_id, nullif(speaker < 's4', true) as group_key from tokens)
        select distinct group_key from coarticulation_by('halves') where phone = 'a' and effect > 0.3"""
    )
    assert set(keys["group_key"]) == {None, False}
    few = "speaker = 's1' and phone = 'a'"
    rows = lists.query(f"with g as (select phone_id, {few} as group_key from tokens) from coarticulation_by('g')")
    assert rows.filter(group_key=True)["effect"].to_list() == [None, None]
    assert "to tell: true" in lists.plot("coarticulation", by=few).get_suptitle()
    with pytest.raises(CoarticError, match="NULL in every token"):
        lists.plot("coarticulation", by="attributes['dialect']")


def test_speakers_whose_shifts_cancel_are_pointed_out(tmp_path):
    random = np.random.default_rng(1)
    for speaker, sign in {"ann": 1, "bob": -1}.items():
        write_words(
            tmp_path / "c", speaker, [f"{first}a{last}" for first in SHIFTS for last in "slmk"] * 9, random, sign
        )
    with connect(build_frames(tmp_path / "c", "x=.")) as con:
        texts = [finding.text for finding in findings_in(con, "x", has_units=False, has_speakers=True)]
        con.execute("set variable study_feature_sets = ['y']")
        with pytest.raises(Exception, match='study_feature_sets names "y"'):
            con.execute("from coarticulation")
    assert "no effect" in texts[0] and any("ways of their own" in text for text in texts)
    assert not any("reaches" in text for text in texts)


def test_a_reach_in_time_is_the_same_in_short_and_long_tokens(tmp_path):
    """The shift fades in a straight line, from 2 at the boundary. It explains 5% at 0.23, which is after 62 ms."""
    random = np.random.default_rng(2)
    phones = random.choice(list(SHIFTS), 4000)
    lengths = random.choice([8, 12, 30], len(phones))
    values = []
    for before, length in zip(["sil", *phones], lengths, strict=False):
        fading = np.interp(STEP_MS * (np.arange(length) + 0.5), [0, 70], [2, 0])
        values.append(random.normal(size=(length, 2)) + SHIFTS.get(before, 0) * fading[:, None])
    write_utterance(tmp_path / "c", "ann/1", phones, values)
    with Warehouse(build_frames(tmp_path / "c", "x=.")) as warehouse:
        reaches = warehouse.query(
            """with lengths as (select phone_id, duration > 0.2 as group_key from tokens)
            select reach from coarticulation_by('lengths') where phone is null and direction = 'carry_over'"""
        )
    assert reaches["reach"].to_list() == pytest.approx([0.062, 0.062], abs=0.008)


def test_length_alone_is_no_effect_and_one_across_a_phone_is_told(tmp_path):
    """The vowel glides, and is longer before `m` and `n`. In the other channel, it is shifted by the last vowel."""
    random = np.random.default_rng(3)
    phones, values = [], []
    for consonant, last in [(consonant, last) for consonant in "mnks" for last in SHIFTS] * 10:
        length = 24 if consonant in "mn" else 13
        vowel = np.column_stack([np.linspace(0, 5, length), np.full(length, SHIFTS[last])])
        phones += ["a", consonant, last, "sil"]
        values += [vowel, np.zeros((6, 2)), np.zeros((FRAMES, 2)), np.zeros((FRAMES, 2))]
    write_utterance(tmp_path / "c", "ann/1", phones, [each + random.normal(size=each.shape) for each in values])
    with connect(build_frames(tmp_path / "c", "x=.,channels=glide:far")) as con:
        con.execute("set variable study_channels = ['glide']")
        [(largest,)] = con.execute("select max(effect) from coarticulation_points where phone = 'a'").fetchall()
        con.execute("set variable study_channels = ['far']")
        text = " ".join(finding.text for finding in findings_in(con, "x", has_units=False, has_speakers=False))
    assert largest < 0.05
    assert "Some influence crosses" in text and "the phone after reaches over 150 ms" in text
