"""`coarticulation` against planted shifts, brute force and shuffled contexts."""

import re
from collections import defaultdict
from itertools import product

import numpy as np
import pytest

from coartic.ingest.errors import CoarticError
from coartic.warehouse import Warehouse, connect, plot, report
from coartic.warehouse.page.findings import findings_in, findings_in_layers
from tests.coarticulation import FRAMES, build_frames, demo_pulls, shuffle_contexts, write_utterance
from tests.shared import ROOT

PHONES = list("aeiouslmnk")
SCALES = {"ann": 100, "bob": 130}  # Hz for a planted unit
# What each neighbour adds. Only the size of these differs between phones: `k` pushes hardest.
PUSH = dict(zip(PHONES, [-1, 1, -1, 1, -0.5, 0.5, -0.5, 0.5, 0, 2.5], strict=True))
FADING = np.linspace(1.9, 0.1, FRAMES)


@pytest.fixture(scope="module")
def planted_db(tmp_path_factory):
    """Each channel has noise of variance 1, and one planted effect. `s` resists them all."""
    root = tmp_path_factory.mktemp("planted") / "corpus"
    random = np.random.default_rng(0)
    for (speaker, scale), take in product(SCALES.items(), range(3)):
        # A phone's two neighbours go together, and each speaker favours some, as in real texts.
        codes = [0, 1]
        while len(codes) < 700:
            codes.append((codes[-2] + 2) % 10 if random.random() < 0.3 else random.integers(7 if scale == 100 else 10))
        phones = np.array(PHONES)[codes]
        push = np.pad([PUSH[phone] for phone in phones], 2)
        yields = (phones != "s")[:, None]
        values = random.normal(size=(len(phones), FRAMES, 5))
        values[:, :, 0] += yields * push[1:-3, None]
        values[:, :, 1] += yields * push[3:-1, None] * FADING[::-1]
        values[:, :, 2] += push[:-4, None]
        values[:, :, 3] += yields * push[1:-3, None] * (speaker == "bob")
        values[:, :, 4] += 2 * (np.array(codes)[:, None] % 2) * (speaker == "bob")  # an accent, which is no context
        write_utterance(root, f"{speaker}/{take}", phones, values * scale)
    return build_frames(root, "x=.,channels=before:after:far:bobs:accent")


@pytest.fixture(scope="module")
def by_channel(planted_db):
    with Warehouse(planted_db) as warehouse:
        rows = warehouse.query("from channel_coarticulation").rows(named=True)
    return {(row["channel"], row["phone"], row["direction"]): row for row in rows}


def planted_variance(con, phone):
    neighbours = con.execute("select prev_phone from phones where phone = ? and prev_phone != 'sil'", [phone])
    return np.var([PUSH[neighbour] for (neighbour,) in neighbours.fetchall()])


def test_a_planted_share_is_found_in_its_own_direction_alone(planted_db, by_channel):
    with connect(planted_db) as con:
        variance = planted_variance(con, "a")
    found = by_channel["before", "a", "carry_over"]
    assert found["effect_low"] < variance / (1 + variance) < found["effect_high"] < found["effect_low"] + 0.5
    assert found["shift"] == pytest.approx(115 * variance**0.5, rel=0.15)
    assert by_channel["after", None, "anticipation"]["effect_low"] > 0.3
    for absent in [("before", None, "anticipation"), ("after", None, "carry_over"), ("before", "s", "carry_over")]:
        assert by_channel[absent]["effect"] == pytest.approx(0, abs=0.025), absent


def test_neither_a_far_phone_nor_an_accent_passes_for_a_neighbour(by_channel):
    for channel in ("far", "accent"):
        assert by_channel[channel, None, "carry_over"]["effect"] == pytest.approx(0, abs=0.03)
    assert by_channel["far", None, "carry_over"]["across_low"] > 0.35
    assert by_channel["before", None, "carry_over"]["across"] == pytest.approx(0, abs=0.02)


def test_push_and_reach(by_channel):
    pushes = {phone: by_channel["before", phone, "carry_over"]["push"] for phone in PHONES}
    assert max(pushes, key=pushes.get) == "k" and pushes["n"] < 0.05 < pushes["a"]
    # The fading shift explains 5% at about 0.21 of its unit, which lies 89 ms before the boundary.
    fading = by_channel["after", None, "anticipation"]
    assert fading["reach_low"] <= fading["reach"] == pytest.approx(0.089, abs=0.01) and not fading["reaches_further"]
    assert 0.09 < by_channel["before", None, "carry_over"]["reach"] < 0.15
    assert by_channel["accent", None, "carry_over"]["reach"] == 0


def test_the_effect_is_that_of_brute_force(planted_db):
    with connect(planted_db) as con:
        tokens = con.execute(
            """select prev_phone, next_phone, channels[1] from phones inner join phone_frames using (phone_id)
            where phones.phone = 'm' and phones.speaker = 'bob' and prev_phone != 'sil' and frame % 10 = 5"""
        ).fetchall()
        con.execute("create temp view bob as select phone_id, 1 as group_key from phones where speaker = 'bob'")
        [(effect,)] = con.execute(
            """select effect from coarticulation_profiles_by('bob', by_channel := true)
            where (channel, phone, direction, position) = ('before', 'm', 'carry_over', 0.5)"""
        ).fetchall()
    before, after, value = map(np.array, zip(*tokens, strict=True))
    same_before, same_after = before[:, None] == before, after[:, None] == after
    residual = value - same_after @ value / same_after.sum(axis=1)
    leverage = 1 - (same_before & same_after).sum(axis=1) / same_after.sum(axis=1)
    pairs = (same_before & ~same_after) / same_before.sum(axis=1)
    size = leverage / (1 - same_before.mean(axis=1))
    assert effect == pytest.approx(residual @ pairs @ residual / (size @ pairs @ size) / value.var(ddof=1), rel=0.01)


def test_shuffled_contexts_give_no_effect(planted_db):
    with connect(planted_db) as con:
        shuffle_contexts(con)
        rows = con.execute("select phone, effect, effect_low, effect_high from coarticulation_profiles").fetchall()
    assert max(abs(effect) for phone, effect, *_ in rows if phone is None) < 0.01
    assert np.mean([low < 0 < high for *_, low, high in rows]) > 0.93


def test_the_demos_planted_pulls_are_recovered(tracks_db):
    with connect(tracks_db) as con:
        (on_vowels, _), (on_consonants, _) = demo_pulls(con)
    assert on_vowels == pytest.approx(0.07, abs=0.015)
    assert on_consonants == pytest.approx(0.20, abs=0.03)


def test_the_queries_of_the_manual_give_rows(tracked):
    queries = re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / "coarticulation.md").read_text("utf-8"), re.DOTALL)
    assert [bool(tracked.execute(query).fetchall()) for query in queries] == [True] * 3


def test_groups_and_channels_of_ones_own(planted_db):
    rows = report("coarticulation-speakers", planted_db, channels="bobs").filter(direction="carry_over")
    effects = dict(rows["speaker", "effect"].rows())
    assert abs(effects["ann"]) < 0.02 and effects["bob"] > 0.4
    figure = plot("coarticulation", planted_db, by="speaker", channels="bobs")
    drawn = [line.get_ydata() for line in figure.axes[0].lines if line.get_linestyle() == "-"]
    assert [line[2] for line in drawn[:2]] == pytest.approx([effects["ann"], effects["bob"]], abs=1e-6)


def test_a_choice_of_channels_ends_with_its_report(planted_db):
    with Warehouse(planted_db) as warehouse:
        assert warehouse.report("coarticulation", channels="before,after")["phone"][:2].to_list() == ["(all)", "s"]
        assert len(warehouse.query("from studied_channels")) == 5
        for name, channels, message in [
            ("levels", "f9", 'no channel "f9"'),
            ("durations", "far", "does not add up channels"),
            ("heldout", "far", "takes no --channels"),
        ]:
            with pytest.raises(CoarticError, match=message):
                warehouse.report(name, channels=channels)


def test_the_findings_say_what_was_planted(planted_db):
    with connect(planted_db) as con:
        con.execute("set variable study_channels = ['before']")
        con.execute("create temp table coarticulation_points as from coarticulation_points")
        text = " ".join(finding.text for finding in findings_in(con, "x", has_units=False, has_speakers=False))
    for claim in (
        "Carry-over is stronger",
        "most clearly high in “s”",
        "strong from “k”",
        "No clear influence crosses",
    ):
        assert claim in text


def test_a_word_list_gives_what_its_design_can_tell(tmp_path):
    """`a` lies in the frame `_ a s`, and `l` between two of one vowel. Each neighbour explains half of the variance."""
    random = np.random.default_rng(1)
    words = [[first, "a", "s"] for first in "ieou"] + [[vowel, "l", vowel] for vowel in "ieou"]
    phones = [phone for word in words * 40 for phone in (*word, "sil")]
    push = np.pad([PUSH.get(phone, 0) / 0.8**0.5 for phone in phones], 1)
    write_utterance(
        tmp_path / "list", "ann/1", phones, random.normal(size=(len(phones), FRAMES, 1)) + push[:-2, None, None]
    )
    rows = report("coarticulation", build_frames(tmp_path / "list", "x=.")).rows(named=True)
    framed, mirrored = (next(row for row in rows if row["phone"] == phone) for phone in "al")
    assert framed["carry_over"] == pytest.approx(0.5, abs=0.12) and framed["anticipation"] is None
    assert mirrored["resistance"] == pytest.approx(0.5, abs=0.12)
    assert mirrored["carry_over"] is mirrored["anticipation"] is None


@pytest.fixture(scope="module")
def layered_db(tmp_path_factory):
    """Two layers, of which the second shifts with the far context where a phone's step is small."""
    root = tmp_path_factory.mktemp("layered") / "corpus"
    random = np.random.default_rng(2)
    level = dict(zip("aeiou", [0, 0.5, 1, 6, 12], strict=True))
    phones = random.choice(list(level), 3000).astype("U3")
    phones[50::50] = "sil"  # the folds are made of stretches
    own = np.array([level.get(phone, 0) for phone in phones])
    push = np.pad([PUSH.get(phone, 0) for phone in phones], 1)
    is_close = np.abs(np.diff(own, append=0)) < 2
    for layer in (0, 1):
        values = random.normal(size=(len(phones), FRAMES, 1)) + own[:, None, None]
        values[:, FRAMES // 2 :, 0] += (2 * layer * is_close * push[:-2])[:, None]
        write_utterance(root, "ann/1", phones, values)
        (root / f"layer{layer}").mkdir()
        (root / "ann/1.npy").rename(root / f"layer{layer}/1.npy")
    return build_frames(root, "net:0=layer0", "net:1=layer1", heldout=True)


def test_the_gap_follows_definiteness_only_where_that_was_planted(layered_db):
    gaps = defaultdict(list)
    for feature_set, gap in report("definiteness", layered_db)["feature_set", "gap"].rows():
        gaps[feature_set].append(gap)
    assert max(np.abs(gaps["net:0"])) < 0.06
    assert gaps["net:1"][0] > 0.3 and gaps["net:1"][3] < 0.05
    with connect(layered_db) as con:
        verdicts = [list(findings_in(con, name, has_units=False, has_speakers=False))[-1].text for name in sorted(gaps)]
    assert ["Biphones come closer" in verdict for verdict in verdicts] == [False, True]


def test_layers_are_compared(layered_db):
    with connect(layered_db) as con:
        *_, held_out = findings_in_layers(con, "net", {0: "net:0", 1: "net:1"})
    assert "beat biphones in layer 1, and lose in layer 0" in held_out.text
    lines = {line.get_label(): line.get_ydata() for line in plot("layers", layered_db).axes[1].lines}
    gains = report("context-gains", layered_db).filter(level="triphone")["gain"]
    assert lines["triphone"] == pytest.approx(gains.to_numpy())


def test_a_channel_of_several_layers_needs_its_layer_named(layered_db):
    with Warehouse(layered_db) as warehouse:
        [channel] = warehouse.channels("net:0")
        with pytest.raises(CoarticError, match="several layers each have one"):
            warehouse.query(f"from values_at('tokens', '{channel}', 0.5)")
        with pytest.raises(CoarticError, match="several layers each have one"):
            warehouse.plot("tracks", channel=channel)
        assert len(warehouse.query(f"from values_at('tokens', '{channel}', 0.5, feature_set := 'net:1')"))
