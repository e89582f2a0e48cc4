import shutil

import numpy as np
import pytest

from coartic.ingest.features.temporal import deltas
from coartic.ingest.phonology.phonesets import load_phone_set
from coartic.warehouse import build, connect, query
from coartic.warehouse.analyses.clusterings.catalogue import set_aligner_tree
from coartic.warehouse.analyses.clusterings.statistics import load_tokens, sum_states
from coartic.warehouse.analyses.clusterings.tree_level import settle_tree_level
from coartic.warehouse.models.tree.growth import StateStatistics, grow_tree
from coartic.warehouse.store.database import transaction
from coartic.warehouse.store.frames import StoredFrames

LEVEL = "select mse_mean from mse_by_level where level = '{}' and reference = 'dynamic'"


def level(db, name):
    return query(LEVEL.format(name), db).item()


def test_a_trees_gains_and_occupancy_come_from_the_frames(con):
    [(phone, side, members, gain, occupancy)] = con.execute(
        "select phone, side, phones, gain, occupancy from tree_nodes where parent is null and state = 2 "
        "and question is not null order by gain desc limit 1"
    ).fetchall()
    rows = con.execute(
        f"""select {"prev" if side == "left" else "next"}_phone in ?, list(value order by channel)
        from normalised_frame_values inner join phones using (phone_id, phone)
        where phone = ? and time - start_time >= 2 * duration / 3 - 1e-9 group by 1, phone_id, frame""",
        [members, phone],
    ).fetchall()
    yes, frames = (np.array(column) for column in zip(*rows, strict=True))
    likelihood = [-0.5 * len(part) * np.log(part.var(0)).sum() for part in (frames[yes], frames[~yes], frames)]
    assert occupancy == len(frames) / 2
    assert gain == pytest.approx((likelihood[0] + likelihood[1] - likelihood[2]) / 2, rel=0.01)


def test_stored_nodes_lead_to_each_triphones_cluster(con):
    rows = con.sql("from tree_nodes")
    nodes = [dict(zip(rows.columns, row, strict=True)) for row in rows.fetchall()]
    below = {(node["phone"], node["state"], node["parent"], node["answer"]): node for node in nodes}
    states = con.execute("select prev_phone, phone, next_phone, state, cluster from state_clusters").fetchall()
    assert len(states) > 300
    for left, phone, right, state, cluster in states:
        node = below[phone, state, None, None]
        while node["question"]:
            assert node["gain"] > 80
            node = below[phone, state, node["node"], (left if node["side"] == "left" else right) in node["phones"]]
            assert node["occupancy"] >= 24
        assert node["cluster"] == cluster


def test_the_papers_preset_sums_deltas_of_frames_10_ms_apart(con):
    tokens = load_tokens(con)
    [(key, recording, first, last, speaker)] = con.execute(
        """select phone_id, recording_id, min(frame), max(frame), stored_phones.speaker from phone_frames
        inner join stored_phones using (phone_id) where kind = 'speech' group by all order by 1 limit 1"""
    ).fetchall()
    sums = sum_states(con, "mfcc", tokens, np.where(tokens.ids == key, 0, -1), with_deltas=True).sum((1, 2))
    scales = "select mean, deviation from speaker_scales where speaker = ? order by channel_number"
    mean, deviation = np.array(con.execute(scales, [speaker]).fetchall()).T
    frames = (StoredFrames(con, "mfcc").load([(recording, 0)])[0] - mean) / deviation
    expected = np.array([deltas(frames[frame % 2 :: 2])[frame // 2] for frame in range(first, last + 1)])
    assert sums[1:] == pytest.approx(np.stack([expected.sum(0), (expected**2).sum(0)]), abs=1e-3)


def test_clusterings_stand_side_by_side_and_survive_builds(cli, demo_corpus, own_db, tmp_path):
    """A table whose clusters are the biphones must score as the biphone level does."""
    table = tmp_path / "biphones.csv"
    query(
        """select distinct prev_phone as left, phone, next_phone as right, unnest([0, 2]) as state,
        unnest([prev_phone || '>' || phone, phone || '<' || next_phone]) as cluster from phones where not is_pause""",
        own_db,
    ).write_csv(table)
    default = level(own_db, "tree")
    assert cli("clusters", "import", "it's mine", table, "--use", "--db", own_db).code == 0
    assert cli("clusters", "grow", "roots", "--min-gain", "1e9", "--db", own_db).code == 0
    errors = dict(query("select clustering, mse_mean from mse_by_clustering", own_db).rows())
    expected = {"default": default, "it's mine": level(own_db, "biphone"), "roots": level(own_db, "monophone")}
    assert errors == pytest.approx(expected)

    table.unlink()
    smaller = shutil.copytree(demo_corpus, tmp_path / "smaller", ignore=shutil.ignore_patterns("*_001.*"))
    build(smaller, own_db)
    assert level(own_db, "tree") == pytest.approx(level(own_db, "biphone"))
    assert level(own_db, "tree") != pytest.approx(expected["it's mine"])
    assert cli("clusters", "drop", "it's mine", "--db", own_db).code == 0
    assert query("select clustering from clusterings where is_tree_level", own_db).item() == "default"
    assert "belongs to the build" in cli("clusters", "drop", "default", "--db", own_db).err
    assert "choose among default, roots" in cli("clusters", "use", "other", "--db", own_db).err


def test_a_kaldi_tree_sees_stress_and_word_position(cli, own_db, tmp_path):
    """The tree's pdf is the phone's id, plus 1000 after a word's last phone. Its symbols are in lower case."""
    labels = query("select distinct lower(label) from phones where not is_pause order by 1", own_db).to_series()
    symbols = ["<eps>", "sil", *(f"{label}_{mark}" for label in labels for mark in "BIES")]
    finals = " ".join(str(number) for number, symbol in enumerate(symbols) if symbol[-1] in "ES")
    nodes = " ".join(f"SE 0 [ {finals} ] {{ CE {1000 + number} CE {number} }}" for number in range(len(symbols)))
    (tmp_path / "tree").write_text(f"ContextDependency 3 1 ToPdf TE 1 {len(symbols)} ( {nodes} ) EndContextDependency")
    (tmp_path / "phones.txt").write_text("".join(f"{symbol} {number}\n" for number, symbol in enumerate(symbols)))
    assert cli("clusters", "import", "kaldi", tmp_path / "tree", "--db", own_db).code == 0
    rows = query(
        """select lower(label), phones.start_time = words.start_time, phones.end_time = words.end_time,
            prev_phone != 'sil', cluster::integer
        from phones inner join words using (word_id) inner join stored_phone_clusters using (phone_id)
        inner join stored_clusters using (clustering_id) inner join stored_clusterings using (clustering_id)
        where clustering = 'kaldi' and cluster_number = first_cluster""",
        own_db,
    ).rows()
    assert len(rows) == query("select count(*) from phones where not is_pause", own_db).item()
    for label, begins, ends, follows, pdf in rows:
        assert pdf == symbols.index(f"{label}_{'IEBS'[2 * begins + ends]}") + 1000 * (begins and follows)


def test_clusters_of_another_phone_set_are_refused(cli, own_db, tmp_path):
    (tmp_path / "other.csv").write_text("phone,cluster\nʃ,1\nS,2\n")
    result = cli("clusters", "import", "other", tmp_path / "other.csv", "--db", own_db)
    assert result.code == 1
    assert "covers only" in result.err
    assert query("select clustering from clusterings", own_db).item() == "default"


def test_a_models_tree_becomes_the_tree_level(own_db):
    with transaction(own_db) as con:
        symbols = ["pau", *(row[0] for row in con.execute("select phone from phone_classes").fetchall())]
        unit, zeros = np.arange(len(symbols)), np.zeros(len(symbols), int)
        statistics = StateStatistics(zeros, unit, zeros, zeros, zeros + 50, unit[:, None], unit[:, None] ** 2)
        set_aligner_tree(con, grow_tree(symbols, statistics, {}))
        assert settle_tree_level(con) is None
    assert level(own_db, "tree") == pytest.approx(level(own_db, "monophone"))


def test_a_new_phone_set_regrows_the_tree_and_lists_unknown_phones(demo_corpus, own_db, tmp_path):
    vowels = load_phone_set(query("select phone from phone_classes", own_db).to_series()).having("vowel")
    (tmp_path / "mine.csv").write_text("phone,class\n" + "".join(f"{phone},nucleus\n" for phone in vowels))
    build(demo_corpus, own_db, phone_set=tmp_path / "mine.csv")
    with connect(own_db) as con:
        assert {row[0] for row in con.execute("select broad_class from class_errors").fetchall()} == {
            "nucleus",
            "unknown",
        }
        assert con.execute("select distinct question from tree_nodes where len(phones) > 1").fetchall() == [
            ("nucleus",)
        ]
        assert "mine.csv lacks B " in con.execute("select message from ingest_problems").fetchone()[0]
