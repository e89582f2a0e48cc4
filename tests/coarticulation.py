"""Planted corpora, and checks of `coarticulation`, that the tests and the benchmark share."""

import numpy as np

from coartic.ingest.demo.language import sound_of
from coartic.ingest.demo.planning import SPEAKERS
from coartic.ingest.labels.textgrid import write_textgrid
from coartic.ingest.records import Interval, Tier
from coartic.ingest.timing import TICKS_PER_MS
from coartic.warehouse import build

STEP_MS = 10
FRAMES = 10  # in a phone of the usual length


def write_utterance(root, name, phones, values):
    """Write labels and frames. Each phone's `values` are shaped (frames, channels), and a pause lies on either side."""
    pause = np.zeros((FRAMES, values[0].shape[1]))
    values = [pause, *values, pause]
    edges = (STEP_MS * TICKS_PER_MS * np.cumsum([0, *map(len, values)])).tolist()
    intervals = list(map(Interval, edges, edges[1:], ["sil", *phones, "sil"]))
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    write_textgrid(root / f"{name}.TextGrid", [Tier("phones", intervals)], edges[-1])
    np.save(root / f"{name}.npy", np.concatenate(values))


def build_frames(root, *requests, **options):
    frames = [f"{request},step={STEP_MS}" for request in requests]
    build(root, db := root.with_suffix(".duckdb"), frames=frames, speaker="folder", **options)
    return db


def demo_pulls(con):
    """Return the pull on vowels and on consonants, each with its 95% margin.

    A pull is the slope of the measured formant shifts on the planted distances between neighbours.
    """
    label_of = dict(con.execute("select phone, min(label) from phones where not is_pause group by all").fetchall())
    scale = np.mean([speaker.formant_scale for speaker in SPEAKERS])
    contrasts = con.execute(
        """select channel, is_vowel, list(neighbour), list([shifts.n_tokens, shift, shift_high - shift])
        from neighbour_shifts as shifts inner join phone_classes using (phone)
        where feature_set = 'formants' and direction != 'both' and shift_high is not null
        group by channel, is_vowel, phone, direction having count(*) > 1"""
    ).fetchall()
    sums = {True: np.zeros(2), False: np.zeros(2)}
    for channel, is_vowel, neighbours, measures in contrasts:
        planted = scale * np.array([sound_of(label_of[name]).formants[int(channel[1]) - 1] for name in neighbours])
        tokens, shift, margin = np.array(measures).T
        distance = planted - (tokens @ planted - tokens * planted) / (tokens.sum() - tokens)
        sums[is_vowel] += (distance * shift / margin**2).sum(), (distance**2 / margin**2).sum()
    return [(product / weight, weight**-0.5) for product, weight in sums.values()]


def shuffle_contexts(con):
    """Let this connection's views see each token with the sound of another token of its phone and speaker."""
    [(database,)] = con.execute("select current_database()").fetchall()
    phones = f'"{database}".main.stored_phones'
    sound = "recording_id, start_tick, end_tick"
    con.execute(
        f"""create temp table stored_phones as
        from (select * exclude ({sound}) from {phones} order by speaker, phone, stress, kind, phone_id)
        positional join (select {sound} from {phones} order by speaker, phone, stress, kind, md5(phone_id::varchar))"""
    )
