from itertools import pairwise

import numpy as np

from coartic.ingest.corpus.finding import find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.demo import plant_demo, write_demo
from coartic.ingest.demo.language import sound_of
from coartic.ingest.demo.synthesis import synthesise
from coartic.ingest.phonology.lexicon import read_lexicon
from coartic.ingest.timing import to_seconds
from tests.ingest.features.peers import frame_seconds, frames_of


def test_the_files_hold_the_planted_labels(tmp_path):
    truth = write_demo(tmp_path, 2)
    corpus, lexicon = find_corpus(tmp_path, CorpusOptions()), read_lexicon(tmp_path / "lexicon.dict")
    assert not corpus.problems
    for planted, source in zip(truth, corpus.sources, strict=True):
        recording = read_recording(source, CorpusOptions())
        [voice] = recording.voices
        assert (recording.name, recording.duration, recording.problems) == (planted.name, planted.duration, [])
        assert [phone[:3] for phone in voice.phones] == planted.phones
        assert corpus.speaker_attributes[voice.speaker] == {"sex": planted.speaker.sex, "origin": "synthetic"}
        words = (tmp_path / f"{planted.name}.txt").read_text().split()
        assert words == [word.label for word in voice.words]
        assert sum(len(lexicon.entries[word][0].phones) for word in words) == sum(bool(p.label) for p in voice.phones)


def test_the_demo_repeats_exactly_and_grows_by_adding_recordings():
    small, large, other = plant_demo(1)[0], plant_demo(3)[0], plant_demo(1, seed=1)[0]
    assert np.array_equal(synthesise(small), synthesise(large))
    assert small.phones != other.phones


def test_glides_never_overlap_and_nothing_clips():
    recordings = plant_demo(50)
    assert all((np.diff(planted.glides.ravel()) > 0).all() for planted in recordings)
    assert all(5000 < np.abs(synthesise(planted)).max() < 30000 for planted in recordings[::25])


def test_neighbours_pull_a_vowel_towards_themselves():
    pairs = [
        (sound_of(before.label).formants[1], planted.targets[n + 1, 1] / planted.speaker.formant_scale)
        for planted in plant_demo()
        for n, (before, vowel) in enumerate(pairwise(planted.phones))
        if before.label and vowel.label == "AA1"
    ]
    assert np.corrcoef(np.transpose(pairs))[0, 1] > 0.5


def test_the_sound_is_midway_between_its_phones_at_the_planted_boundary():
    lags = {True: [], False: []}
    for planted in plant_demo(3):
        bands = frames_of("fbank", synthesise(planted))
        times = frame_seconds(len(bands))
        for first, second in pairwise(planted.phones):
            middles = [to_seconds(phone.start + phone.end) / 2 for phone in (first, second)]
            span = slice(*np.searchsorted(times, middles))
            change = bands[span][-1] - bands[span][0]
            progress = (bands[span] - bands[span][0]) @ change / (change @ change)
            crossing = np.interp(0.5, np.maximum.accumulate(progress), times[span])
            lags[change.sum() > 0].append(crossing - to_seconds(second.start))
    # Rises and falls apart, as an early onset and a late offset would cancel.
    assert all(abs(np.median(side)) < 0.004 for side in lags.values())
