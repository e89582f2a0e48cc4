"""Corrections in SQL: what follows them, what is refused, and what a rebuild does to them."""

import re

import duckdb
import pytest
from pytest import approx

from coartic.ingest.errors import CoarticError
from coartic.ingest.features.registry import BASE_SETS
from coartic.warehouse import build, confirm_corrections, connect, export_tracks, query, report
from coartic.warehouse.checks.suite import _check_corrections
from coartic.warehouse.store.corrections import MEASURES
from coartic.warehouse.store.definitions import with_dependencies
from coartic.warehouse.store.queries import reports
from tests.ingest.writers import put_pair
from tests.warehouse.tiny_corpus import WORD, write_recording

A_VOWEL = "select min(phone_id) from tokens where phone = 'IY' and prev_phone != 'sil' and next_phone != 'sil'"


def one(con, sql):
    [(value,)] = con.execute(sql).fetchall()
    return value


def test_a_corrected_value_stands_at_the_midpoint_of_its_token_and_nowhere_else(changed):
    token = one(changed, A_VOWEL)
    changed.execute("insert into corrections values (?, 'f2', 900, null)", [token])
    differing = changed.sql(
        """select phone_id, proportion, value from tracks('tokens', 'f2', points := 5)
        except select phone_id, proportion, value from tracks('tokens', 'f2', points := 5, corrected := false)"""
    )
    assert differing.fetchall() == [(token, 0.5, 900)]
    assert changed.sql("select phone_id, measure, value from outliers").fetchall() == [(token, "f2", 900)]


def test_a_correction_stays_with_its_token_when_a_query_renames_the_speaker(changed):
    token = one(changed, A_VOWEL)
    changed.execute("insert into corrections values (?, 'f2', 900, null)", [token])
    renamed = "with renamed as (select * replace (md5(speaker) as speaker) from tokens)"
    found, expected = (
        changed.sql(f"{renamed} select phone_id, value from values_at('{spans}', 'f2', 0.5) order by all").fetchall()
        for spans in ("renamed", "tokens")
    )
    assert found == expected and (token, 900) in found


@pytest.mark.parametrize("rounded", ["round({}, 3)", "round({}, 6)", "{}::float", "{} + 0.0004"])
def test_corrections_stand_at_one_point_of_tokens_whose_times_were_rounded(changed, rounded):
    changed.execute("insert into corrections select phone_id, 'f2', 7777, null from tokens where is_vowel")
    times = ", ".join(f"{rounded.format(name)} as {name}" for name in ("start_time", "end_time"))
    found = changed.sql(
        f"""with spans as (select * replace ({times}) from tokens)
        select phone_id, proportion from values_at('spans', 'f2', [0.499, 0.5, 0.501])
        where value = 7777 order by all"""
    )
    assert found.fetchall() == changed.sql("select phone_id, 0.5::double from corrections order by all").fetchall()


def test_a_reversed_span_has_no_correction_and_a_track_needs_two_points(changed):
    changed.execute("insert into corrections values (?, 'f2', 900, null)", [one(changed, A_VOWEL)])
    spans = "with spans as (select * replace (end_time as start_time, start_time as end_time) from tokens)"
    assert one(changed, f"{spans} select count(value) from values_at('spans', 'f2', 0.5)") == 0
    with pytest.raises(duckdb.Error, match="at least 2 points"):
        changed.execute("from tracks('tokens', 'f2', points := 1)").fetchall()


def test_a_correction_never_reaches_another_speakers_token_at_the_same_time(tmp_path, capsys):
    write_recording(tmp_path / "corpus", "talk", ann=WORD, bob=WORD)
    build(tmp_path / "corpus", db := tmp_path / "w.duckdb", features="f0")
    correct = "insert into corrections select phone_id, 'f0', 777, null from tokens where speaker like '%ann'"
    query(correct, db, write=True)
    corrected = """with spans as (select * replace ({} as speaker), speaker as own from tokens)
        select distinct right(own, 3) from values_at('spans', 'f0', 0.5) where value = 777"""
    assert query(corrected.format("speaker"), db).rows() == [("ann",)]
    assert query(corrected.format("null"), db).rows() == []
    with pytest.raises(duckdb.Error, match="rename speakers after measuring"):
        query(corrected.format("md5(speaker)"), db)
    export_tracks("select * replace (null as speaker) from tokens", tmp_path / "a.csv", db)
    assert "no speaker is given for 8 tokens" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("ipa", "broad_class", "carried"), [("i", "vowel", 900), ("aɪ", "diphthong", None), ("ɔɪ", "diphthong", None)]
)
def test_a_midpoints_correction_stands_at_faves_point_only_in_a_steady_vowel(changed, ipa, broad_class, carried):
    token = one(changed, A_VOWEL)
    changed.execute("update stored_phone_classes set ipa = ?, broad_class = ? where phone = 'IY'", [ipa, broad_class])
    at_point = f"select f1, f2, b2, is_corrected from fave_vowels where phone_id = {token}"
    f1, *_ = changed.execute(at_point).fetchone()
    changed.execute("insert into corrections values (?, 'f2', 900, null)", [token])
    assert changed.execute(at_point).fetchone() == (f1, carried, None, True)
    changed.execute("insert into corrections values (?, 'fave_f2', 1100, null)", [token])
    assert changed.execute(at_point).fetchone() == (f1, 1100, None, True)
    assert one(changed, f"select f2 from vowels where phone_id = {token}") == 900


def test_confirming_a_diphthongs_midpoint_leaves_faves_point_as_measured(changed):
    token = one(changed, A_VOWEL)
    changed.execute("update stored_phone_classes set ipa = 'aɪ', broad_class = 'diphthong' where phone = 'IY'")
    at_point = f"select f1, f2, b2, is_corrected from fave_vowels where phone_id = {token}"
    before = changed.execute(at_point).fetchall()
    changed.execute(
        "insert into corrections select phone_id, 'f2', f2 + 9, null from vowels where phone_id = ?", [token]
    )
    assert changed.execute(at_point).fetchall() == before


def test_an_excluded_token_leaves_the_study_as_if_it_had_never_been_pooled(changed):
    token = one(changed, A_VOWEL)
    study = """select (select sum(mse) from level_errors('monophone_keys')), (select sum(sse) from normalised_fits),
        (select count(*) from transitions where is_pooled), (select count(*) from phones where is_pooled),
        (select count(*) from fits where is_pooled)"""
    before = changed.execute(study).fetchone()
    changed.execute("insert into corrections (phone_id, measure) values (?, 'excluded')", [token])
    excluded = changed.execute(study).fetchone()
    assert one(changed, "select list(phone_id) from phones where is_excluded") == [token]
    changed.execute("update corrections set value = 0")
    assert changed.execute(study).fetchone() == approx(before)
    changed.execute("update stored_phones set is_pooled = false where phone_id = ?", [token])
    changed.execute(
        "update stored_transitions set is_pooled = false where ? in (first_phone_id, second_phone_id)", [token]
    )
    assert excluded == approx(changed.execute(study).fetchone())
    assert excluded[2] == before[2] - 2


def test_the_trees_are_stale_from_an_exclusion_until_the_next_build(own_db, demo_corpus, capsys):
    query(f"insert into corrections values (({A_VOWEL}), 'excluded', 1, null)", own_db, write=True)
    assert report("tree-questions", own_db)["is_stale"].all()
    assert "the excluded tokens have changed since the last build made the trees" in capsys.readouterr().err
    assert "grew the trees again" in build(demo_corpus, own_db).changes
    assert query("from result_status", own_db).is_empty()


def test_a_report_that_reads_no_stored_study_is_never_called_stale():
    for name, definition in reports().items():
        topics = {used.topic for used in with_dependencies(definition.uses)}
        reads = {table for used in [definition, *with_dependencies(definition.uses)] for table in used.body.split()}
        assert ("heldout" in topics) <= any(word.startswith("stored_heldout") for word in reads), name


def test_the_table_takes_the_values_that_a_sheet_may_hold_and_no_others(changed):
    for measure, (lowest, highest, _) in MEASURES.items():
        changed.execute(
            "insert into corrections values (1, $1, $2, null), (2, $1, $3, null)", [measure, lowest, highest]
        )
        for value in (lowest - 0.001, highest + 0.001, None, float("nan")):
            with pytest.raises(duckdb.ConstraintException):
                changed.execute("insert into corrections values (3, ?, ?, null)", [measure, value])


def test_mistakes_in_sql_are_refused_or_reported(own_db, capsys):
    query("insert into corrections values (7, 'f1', 500, null)", own_db, write=True)
    assert "f1 of 7: no token has this id" in capsys.readouterr().err
    with connect(own_db) as con:
        assert [(result.passed, result.recordings) for result in _check_corrections(con)] == [(False, ["id 7"])]
    for row, remedy in [("7, 'f1', 600", "insert or replace"), ("7, 'F1', 600", "takes f0 from 10 to 5000 Hz; f1")]:
        with pytest.raises(CoarticError, match=remedy):
            query(f"insert into corrections values ({row}, null)", own_db, write=True)


def test_a_correction_follows_its_token_and_lapses_while_that_is_gone_or_another_phone(tmp_path, capsys):
    db = tmp_path / "w.duckdb"

    def rebuilt(*labels):
        put_pair(tmp_path / "c" / "a", {"phones": [(0.1, 0.2, "s"), *labels]})
        build(tmp_path / "c", db, features="intensity")
        return query("select fault from correction_status order by start_time", db)["fault"].to_list()

    rebuilt((0.2, 0.3, "a"), (0.3, 0.4, "n"), (0.4, 0.5, "i"))
    query(
        "insert into corrections select phone_id, 'excluded', 1, null from phones where phone in ('a', 'n', 'i')",
        db,
        write=True,
    )
    faults = rebuilt((0.2, 0.32, "a"), (0.32, 0.4, "m"))
    assert faults == [None, "its token was n, and is now m", "its token is gone"]
    assert "2 corrections kept but not applied" in capsys.readouterr().err
    assert query("select phone from phones where is_excluded", db).rows() == [("a",)]
    assert confirm_corrections(db=db) == 1
    assert "1 correction kept but not applied" in capsys.readouterr().err
    assert rebuilt((0.2, 0.32, "a"), (0.32, 0.4, "m"), (0.4, 0.5, "i")) == [None] * 3


def test_a_small_group_is_judged_by_other_speakers(changed):
    rare = "select min(phone_id) from outlier_scores where measure = 'f2' and basis = 'borrowed'"
    token = one(changed, rare)
    ours, expected = changed.execute(
        f"select value, expected from outlier_scores where measure = 'f2' and phone_id = {token}"
    ).fetchone()
    assert expected == approx(ours, rel=0.1)
    changed.execute("insert into corrections values (?, 'f2', ?, null)", [token, ours * 1.6])
    assert changed.sql("select phone_id, basis from outliers").fetchall() == [(token, "borrowed")]


def test_the_report_counts_the_tokens_that_cannot_be_judged(own_db, cli):
    query(f"update stored_phones set phone = 'ZH' where phone_id = ({A_VOWEL})", own_db, write=True)
    assert re.search(r"Not judged.*: duration in 1 of 1,\d+ tokens", cli("report", "outliers", "--db", own_db).err)


def test_an_imported_set_serves_only_where_ours_is_lacking_and_by_its_channels_names(changed):
    measured = "select sum(f1), sum(f2), sum(f3) from formants_at('vowels', 0.4)"
    f1, f2, _ = ours = changed.execute(measured).fetchone()
    changed.execute(
        """insert into stored_feature_sets by name select * replace ('x' as feature_set, true as is_imported)
        from stored_feature_sets where feature_set = 'formants';
        insert into stored_channels (feature_set, channel_number, channel)
        values ('x', 1, 'f2'), ('x', 2, 'f1'), ('x', 3, 'lips');
        insert into stored_frames
        select * replace ('x' as feature_set, [2 * channels[2], 2 * channels[1], 7] as channels)
        from stored_frames where feature_set = 'formants'"""
    )
    assert changed.execute(measured).fetchone() == approx(ours)
    changed.execute("delete from stored_channels where feature_set = 'formants'")
    assert changed.execute(measured).fetchone() == approx((2 * f1, 2 * f2, None))


def test_a_point_is_measured_at_its_time(tracked):
    spans = """with points as (
        select recording, speaker, time as start_time, time as end_time, value as expected
        from values_at('vowels', 'f0', 0.41))"""
    for macro, tolerance in [("values_at(points, 'f0', 0.5)", 1e-5), ("values_within(points, 'f0')", 0.02)]:
        values, expected = zip(*tracked.sql(f"{spans} select value, expected from {macro}").fetchall(), strict=True)
        assert len(values) == 376
        assert values == approx(expected, rel=tolerance)


@pytest.mark.parametrize(
    ("measured", "message"),
    [
        ("values_at('tokens', 'f0', 0.5)", "has mfcc .c0, c1.*; add it with `coartic build --features mfcc,f0`"),
        ("values_within('words', 'C1')", 'no channel "C1"; this warehouse has mfcc .c0, c1'),
        ("tracks('tokens', 'c1', feature_set := 'mfcc+smooth')", "--features mfcc,mfcc.smooth`"),
    ],
)
def test_a_missing_channel_names_what_there_is_and_the_remedy(demo_db, measured, message):
    with pytest.raises(CoarticError, match=message):
        query(f"select count(*) from {measured}", demo_db)


def test_a_view_that_lacks_its_feature_set_says_so(demo_db, cli):
    done = cli("sql", "select count(*) from vowels", "--db", demo_db)
    assert "`vowels` is empty" in done.err and "--features mfcc,formants" in done.err


def test_sql_knows_the_feature_set_of_every_channel(con):
    homes = {channel: name for name, base in BASE_SETS.items() if name != "plp" for channel in base.units}
    assert (
        dict(con.execute("select name, feature_set_of(name) from unnest(?) as t (name)", [list(homes)]).fetchall())
        == homes
    )
