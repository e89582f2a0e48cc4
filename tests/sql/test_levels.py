"""The scoring views against errors recomputed from the frames."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
import pytest

from coartic.ingest.errors import CoarticError
from coartic.warehouse import build, report
from tests.shared import shared_data
from tests.warehouse.tiny_corpus import rows

KEYS = {
    "monophone": lambda context: (context[1], context[2]),
    "biphone": lambda context: (context[1:3], context[1:3]),
    "triphone": lambda context: (context[:3], context[1:]),
}


@pytest.fixture(scope="module")
def transitions(demo_db):
    """Each transition's context, normalised frames, both phones' frames and ramps, from the public views."""
    frames = {
        name: (np.round(np.array(times) * 1e7), np.array(values))
        for name, times, values in rows(
            demo_db, "select recording, list(time order by time), list(channels order by time) from frames group by all"
        )
    }

    def inside(recording, start, end):
        ticks, values = frames[recording]
        return values[(round(start * 2e7) <= 2 * ticks) & (2 * ticks < round(end * 2e7))]

    phones = rows(
        demo_db,
        "select recording, start_time, end_time, speaker, prev_phone, phone, next_phone from phones "
        "where not is_pause order by all",
    )
    spoken = defaultdict(list)
    for phone in phones:
        spoken[phone[3]].append(inside(*phone[:3]))
    scales = {
        speaker: (np.concatenate(parts).mean(0), np.concatenate(parts).std(0)) for speaker, parts in spoken.items()
    }
    breaks = defaultdict(dict)
    for name, boundary, channel, start, end in rows(
        demo_db, "select recording, boundary_time, channel, start_break_time, end_break_time from fits"
    ):
        breaks[name, boundary][int(channel[1:])] = start, end
    found = []
    for first, second in pairwise(phones):
        if first[0] == second[0] and first[2] == second[1]:
            (mean, deviation), name = scales[first[3]], first[0]
            start, end = (first[1] + first[2]) / 2, (second[1] + second[2]) / 2
            ticks = frames[name][0]
            ticks = ticks[(round(start * 2e7) <= 2 * ticks) & (2 * ticks < round(end * 2e7))]
            a, b = np.round(np.array([breaks[name, first[2]][channel] for channel in range(13)]).T * 1e7)
            spans = [inside(name, start, end), inside(*first[:3]), inside(*second[:3])]
            ramp = np.clip((ticks[:, None] - a) / (b - a), 0, 1)
            found.append(((*first[4:], second[6]), *((span - mean) / deviation for span in spans), ramp))
    return found


def squared_errors(transitions, level, reference):
    sums = defaultdict(lambda: np.zeros((2, 13)))
    keys = [KEYS[level](each[0]) if level in KEYS else (number, number) for number, each in enumerate(transitions)]
    for pair, (_, track, *phones, ramp) in zip(keys, transitions, strict=True):
        for side in (0, 1):
            values, counted = (
                (phones[side], np.ones_like(phones[side])) if reference == "static" else (track, ramp == side)
            )
            sums[side, pair[side]] += (values * counted).sum(0), counted.sum(0)
    errors = []
    for pair, (_, track, _, _, ramp) in zip(keys, transitions, strict=True):
        start, end = (np.divide(*sums[side, pair[side]]) for side in (0, 1))
        errors.append((start * (1 - ramp) + end * ramp - track) ** 2)
    return errors


@pytest.mark.parametrize(
    ("level", "reference"), [("none", "own"), *((level, kind) for level in KEYS for kind in ("dynamic", "static"))]
)
def test_views_match_errors_recomputed_from_frames(demo_db, transitions, level, reference):
    errors, chosen = squared_errors(transitions, level, reference), f"level = '{level}' and reference = '{reference}'"
    means = [error.mean() for error in errors]
    assert rows(demo_db, f"select n_transitions, mse_mean, mse_std from mse_by_level where {chosen}") == [
        pytest.approx((len(means), np.mean(means), np.std(means, ddof=1)), rel=1e-5)
    ]
    by_channel = {f"c{number}": mse for number, mse in enumerate(np.concatenate(errors).mean(0))}
    assert dict(rows(demo_db, f"select channel, mse from channel_errors where {chosen}")) == pytest.approx(
        by_channel, 1e-5
    )
    diphones = defaultdict(list)
    for (context, *_), error in zip(transitions, errors, strict=True):
        diphones[context[1:3]].append(error)
    assert dict(rows(demo_db, f"select (first_phone, second_phone), mse from diphone_errors where {chosen}")) == (
        pytest.approx({diphone: np.concatenate(own).mean() for diphone, own in diphones.items()}, rel=1e-4)
    )


def test_diphone_spreads_are_those_of_the_diphones_with_enough_transitions(demo_db, transitions):
    by_level = {}
    for level in ("biphone", "monophone"):
        diphones = defaultdict(list)
        for (context, *_), error in zip(transitions, squared_errors(transitions, level, "dynamic"), strict=True):
            diphones[context[1:3]].append(error)
        by_level[level] = np.array([np.concatenate(own).mean() for own in diphones.values() if len(own) >= 3])
    own = by_level["monophone"]
    expected = len(own), own.mean(), own.std(ddof=1), np.corrcoef(own, by_level["biphone"])[0, 1]
    assert report("diphone-spreads", demo_db).filter(level="monophone", min_transitions=3).row(0)[3:] == pytest.approx(
        expected, rel=1e-4
    )


def test_the_papers_preset_gives_a_triphone_one_reference_until_it_is_undone(demo_corpus, tmp_path):
    build(demo_corpus / "synth_f1", db := tmp_path / "paper.duckdb", preset="paper")
    with pytest.raises(CoarticError, match="takes no --no-pause-transitions"):
        build(db=db, pause_transitions=False)
    fits = rows(
        db,
        """select (before_phone, first_phone, second_phone, channel_number), start_level, start_frames,
            (first_phone, second_phone, after_phone, channel_number), end_level, end_frames,
            n_frames, sse, start_residual, end_residual
        from normalised_fits inner join transitions using (transition_id)""",
    )
    sums = defaultdict(lambda: np.zeros(2))
    for fit in fits:
        for key, level, frames in (fit[:3], fit[3:6]):
            sums[key] += level * frames, frames
    total = 0
    for start_key, start, start_frames, end_key, end, end_frames, n_frames, sse, *residuals in fits:
        shifts = np.divide(*sums[start_key]) - start, np.divide(*sums[end_key]) - end
        ramp = np.clip((np.arange(n_frames) - start_frames + 1) / (n_frames - start_frames - end_frames + 1), 0, 1)
        total += sse + ((shifts[0] * (1 - ramp) + shifts[1] * ramp) ** 2).sum() - 2 * np.dot(shifts, residuals)
    state = """select (select sum(sse) from dynamic_errors where level = 'whole_triphone'),
        (select bool_or(first_phone = 'sil') from transitions), (select recipe ->> 'with_deltas' from clusterings)"""
    assert rows(db, state) == [(pytest.approx(total, rel=1e-6), True, "true")]
    build(db=db, preset="default")
    assert rows(db, state) == [(None, False, "false")]


def test_share_of_transitions_alone_in_a_group(demo_db, transitions):
    starts, ends = zip(*(KEYS["triphone"](context) for context, *_ in transitions), strict=True)
    alone = [starts.count(start) == 1 or ends.count(end) == 1 for start, end in zip(starts, ends, strict=True)]
    assert report("levels", demo_db).filter(level="triphone")["alone_share"].item() == pytest.approx(np.mean(alone))


def test_a_reference_is_the_mean_of_its_stable_frames(demo_db, transitions):
    stable = [track[ramp[:, 2] == 0, 2] for context, track, _, _, ramp in transitions if context[1] == "W"]
    assert rows(
        demo_db,
        "select value, n_transitions from reference_levels "
        "where (level, reference, side, key, channel) = ('monophone', 'dynamic', 'start', 'W', 'c2')",
    ) == [pytest.approx((np.concatenate(stable).mean(), len(stable)), rel=1e-5)]


def test_normalised_speech_has_zero_mean_and_unit_variance_for_each_speaker(demo_db):
    moments = rows(
        demo_db,
        "select avg(value), var_pop(value) from normalised_frame_values as frames inner join phones using (phone_id) "
        "where not is_pause group by frames.speaker, channel",
    )
    assert moments == [pytest.approx((0, 1), abs=1e-6)] * (4 * 13)


def test_arctic_gives_the_figures_of_the_baseline_script(tmp_path):
    build(shared_data("arctic-slt"), tmp_path / "slt.duckdb")
    found = rows(tmp_path / "slt.duckdb", "select (level, reference), (n_transitions, mse_mean) from mse_by_level")
    expected = {("none", "own"): 0.06145}
    for level, dynamic, static in [
        ("triphone", 0.29221, 0.3799),
        ("biphone", 0.43556, 0.4842),
        ("monophone", 0.57386, 0.5977),
    ]:
        expected |= {(level, "dynamic"): dynamic, (level, "static"): static}
    for key, mse in expected.items():
        assert dict(found)[key] == (34562, pytest.approx(mse, rel=1e-3))
