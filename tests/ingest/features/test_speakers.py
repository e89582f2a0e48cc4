import itertools

import numpy as np
import pytest
import soundfile

from coartic.ingest.demo.language import SPEAKERS
from coartic.ingest.errors import CoarticError
from coartic.ingest.features import speakers
from coartic.ingest.features.sets import SpeakerSettings
from coartic.ingest.features.speakers import Excerpt, adapt_speaker
from coartic.ingest.timing import TICKS_PER_SECOND
from tests.ingest.features.material import demo_voice
from tests.ingest.features.peers import RATE
from tests.shared import shared_data


def excerpts_of(speaker, count=4):
    return [excerpt for _, excerpt in demo_voice(speaker, count)]


@pytest.mark.parametrize("speaker", SPEAKERS, ids=lambda speaker: speaker.name)
def test_settings_fit_the_planted_voice(speaker):
    floor, ceiling, formant_ceiling = adapt_speaker(excerpts_of(speaker.name, 12), RATE)
    pitches = np.concatenate([planted.pitch for planted, _ in demo_voice(speaker.name, 12)])
    assert 0.6 * pitches.min() < floor < pitches.min() and pitches.max() < ceiling < 3 * pitches.max()
    assert 4500 < formant_ceiling / speaker.formant_scale < 5500  # between the fifth formant and the sixth


def test_the_formant_ceiling_follows_the_vowels_where_pitch_misleads(monkeypatch):
    monkeypatch.setattr(speakers, "_HIGH_VOICE_HZ", 1000)
    assert adapt_speaker(excerpts_of("synth_f2", 12), RATE).formant_ceiling > 4500 * 1.18


@pytest.mark.parametrize(("voice", "ringing_share"), [(66, 0.45), (95, 0.6), (210, 0.3), (330, 0), (520, 0)])
def test_ringing_far_above_a_voice_does_not_widen_its_range(monkeypatch, voice, ringing_share):
    rng = np.random.default_rng(1)
    f0 = np.where(rng.random(900) < ringing_share, rng.uniform(600, 800, 900), rng.lognormal(np.log(voice), 0.1, 900))
    monkeypatch.setattr(speakers, "_survey", lambda *_, **__: (f0, f0, [], []))
    floor, ceiling, _ = adapt_speaker([], RATE, formants=False)
    assert 0.55 < floor / voice < 0.7 and 2.4 < ceiling / voice < 2.9


@pytest.mark.parametrize("name", ["cold_corpus", "cold_corpus3"])
def test_a_real_creaky_man_gets_a_mans_range(name):
    samples, rate = soundfile.read(shared_data("spontaneous") / f"{name}.flac", dtype="int16")
    whole = Excerpt(samples, [(0, len(samples) * TICKS_PER_SECOND // rate)])
    floor, ceiling, _ = adapt_speaker([whole], rate, formants=False)
    assert floor < 60 and 150 < ceiling < 300


@pytest.mark.parametrize("mains", [50, 60])
def test_hum_does_not_lower_a_womans_floor(mains):
    def hummed(excerpt):
        phases = 2 * np.pi * mains * np.arange(len(excerpt.samples)) / RATE
        hum = sum(np.sin(number * phases) / number for number in (1, 2, 3))
        samples = excerpt.samples + 0.3 * excerpt.samples.std() * hum
        return Excerpt(samples, [(0, len(samples) * TICKS_PER_SECOND // RATE)])

    clean = adapt_speaker(excerpts_of("synth_f1"), RATE, formants=False)
    found = adapt_speaker(map(hummed, excerpts_of("synth_f1")), RATE, formants=False)
    assert found.pitch_floor == pytest.approx(clean.pitch_floor, abs=10)


def test_without_vowels_pitch_decides_the_formant_ceiling():
    for name, ceiling in (("synth_m1", 5000), ("synth_f1", 5500)):
        assert adapt_speaker([e._replace(vowels=()) for e in excerpts_of(name)], RATE).formant_ceiling == ceiling


def test_given_settings_are_kept_and_need_no_audio():
    unread = (pytest.fail("read audio") for _ in range(1))
    assert adapt_speaker(unread, RATE, pitch_floor=90, pitch_ceiling=333, formant_ceiling=4800) == (90, 333, 4800)
    assert adapt_speaker(excerpts_of("synth_m1"), RATE, pitch_floor=400)[:2] == (400, 800)
    assert adapt_speaker(excerpts_of("synth_f2"), RATE, pitch_ceiling=120)[:2] == (60, 120)
    with pytest.raises(CoarticError, match="3000 to 12000 Hz"):
        adapt_speaker([], RATE, formant_ceiling=5.5)


def test_a_speaker_with_no_voice_gets_the_standard_settings():
    second = [(0, TICKS_PER_SECOND)]
    silent = [
        Excerpt(np.zeros(RATE), second, [(*second[0], "a")]),
        Excerpt(np.zeros(0), second),
        Excerpt(np.ones(9), []),
    ]
    assert adapt_speaker(silent, RATE) == adapt_speaker([], RATE) == SpeakerSettings()


def test_reading_stops_after_a_minute_of_speech():
    counter = itertools.count()
    adapt_speaker((excerpts_of("synth_m1")[0] for _ in counter), RATE, formants=False)
    assert 20 < next(counter) < 40


def test_a_long_recording_is_sampled_throughout():
    low, high = (np.resize(excerpts_of(name)[0].samples, 130 * RATE) for name in ("synth_m1", "synth_f2"))
    whole = Excerpt(np.concatenate([low, high]), [(0, 260 * TICKS_PER_SECOND)])
    assert len(speakers._sampled_centres(whole, RATE)) < 12_000
    floor, ceiling, _ = adapt_speaker([whole], RATE)
    assert floor < 90 and ceiling > 450
