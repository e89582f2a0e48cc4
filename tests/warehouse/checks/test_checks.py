import json

from coartic.warehouse import Warehouse, check, fit_trajectories, query
from coartic.warehouse.checks.rules import RULES
from coartic.warehouse.store.definitions import script
from tests.released.test_format_1 import unpacked

ITS_PHONES = "(select phone_id from stored_phones where {here})"
# A kind of damage for each rule that a recording's rows can break: (table, measure) -> statement.
DAMAGE = {
    ("recordings", "without_speaker"): "delete from stored_voices where {here}",
    ("recordings", "without_frames"): "delete from stored_frames where {here}",
    ("words", "copies"): "insert into stored_words from stored_words where {here} limit 1",
    ("words", "out_of_order"): "update stored_words set end_tick = start_tick where {here}",
    ("phones", "copies"): "insert into stored_phones from stored_phones where {here} limit 1",
    ("phones", "without_word"): "delete from stored_words where {here}",
    ("phones", "out_of_order"): "update stored_phones set start_tick = start_tick - 9 where {here}",
    ("phones", "longest_seconds"): "update stored_phones set end_tick = end_tick + 9e7 where {here}",
    ("phones", "median_seconds"): "update stored_phones set end_tick = start_tick + 9 where {here}",
    ("transitions", "copies"): "insert into stored_transitions from stored_transitions where {here} limit 1",
    ("transitions", "without_phones"): "delete from stored_phones where {here}",
    ("transitions", "out_of_order"): "update stored_transitions set second_end_tick = 0 where {here}",
    ("frames", "misnumbered"): "update stored_frames set frame = 8 where frame = 7 and {here}",
    ("frames", "wrong_width"): "update stored_frames set channels = [1] where frame = 7 and {here}",
    ("frames", "not_finite"): "update stored_frames set channels = channels[2:] || ['nan'::float] where {here}",
    ("frames", "not_stamped_once"): "insert into stored_frame_stamps from stored_frame_stamps where {here}",
    ("fits", "copies"): "insert into stored_fits from stored_fits where {here} limit 1",
    ("fits", "without_transition"): "delete from stored_transitions where {here}",
    ("fits", "without_channel"): "update stored_fits set channel_number = 99 where channel_number = 2 and {here}",
    ("fits", "without_frames"): "delete from stored_frames where frame > 99 and {here}",
    ("fits", "breaks_out_of_range"): "update stored_fits set end_break = n_frames where {here}",
    ("fits", "not_finite"): "update stored_fits set end_level = 'inf' where {here}",
    ("trajectories", "copies"): "insert into stored_trajectories from stored_trajectories where {here} limit 1",
    ("places", "unplaced"): "delete from stored_places where phone_id in " + ITS_PHONES,
    ("places", "without_unit"): "delete from stored_syllables where syllable_id in " + ITS_PHONES,
}


def test_a_sound_warehouse_passes_and_gets_data_docs(cli, demo_db, tmp_path):
    result = cli("check", "--db", demo_db, "--data-docs", tmp_path / "docs", "--format", "json")
    assert result.code == 0
    assert {row["result"] for row in json.loads(result.out)} == {"passed"}
    assert "fits" in (tmp_path / "docs/index.html").read_text()
    assert "is not empty" in cli("check", "--db", demo_db, "--data-docs", tmp_path).err


def test_planted_damage_is_caught_and_its_recording_named(cli, own_db, quick_check):
    fit_trajectories(own_db)
    victims = dict(zip(DAMAGE, query("select recording, recording_id from recordings", own_db).rows(), strict=False))
    statements = [DAMAGE[kind].format(here=f"recording_id = {key}") for kind, (_, key) in victims.items()]
    query(";".join(statements), own_db, write=True)
    measures = [(table, rule.measure) for table, rules in RULES.items() for rule in rules]
    for kind, outcome in zip(measures, check(own_db), strict=False):
        assert outcome.passed == (kind not in DAMAGE), kind
        assert outcome.passed or victims[kind][0] in outcome.recordings
        assert set(outcome.recordings) <= {name for name, _ in victims.values()}
    result = cli("check", "--db", own_db)
    assert result.code == 1
    assert victims["fits", "not_finite"][0] in result.out


def test_a_repeated_fit_is_found_among_any_number_of_channels(own_db):
    def repeating():
        return query(f"select recording_id from ({script('checks/fits')}) where copies != 1", own_db).height

    more = "select fit.* replace (range as channel_number) from (from stored_fits order by all limit 1) as fit, range"
    query(f"insert into stored_fits {more}(14, 800)", own_db, write=True)
    assert repeating() == 0
    query(f"insert into stored_fits {more}(767, 768)", own_db, write=True)
    assert repeating() == 1


def test_every_failing_recording_is_named_however_many(own_db):
    strays = "select word.* replace (range as recording_id, range as word_id) from (from stored_words limit 1) as word"
    query(f"insert into stored_words {strays}, range(500)", own_db, write=True)
    [failure] = [result for result in check(own_db) if not result.passed]
    assert (failure.table, failure.rule) == ("words", "each belongs to a recording")
    assert failure.recordings == sorted(f"id {number}" for number in range(500))


def test_a_format_1_file_is_checked_as_it_is_while_it_is_open(tmp_path):
    db = unpacked("warehouse.duckdb", tmp_path)
    before = db.read_bytes()
    with Warehouse(db) as warehouse:
        results = check(db)
        assert {result.passed for result in results} == {True}
        assert "mse_by_level" in {result.table for result in results}
        assert warehouse.query("select count(*) from trajectories").item() > 0
    assert db.read_bytes() == before
