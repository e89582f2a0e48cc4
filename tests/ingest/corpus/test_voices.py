"""Tiers, speakers, channels and repairs."""

import pytest

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import CoarticError
from tests.ingest.writers import (
    PHONES,
    WORDS,
    ctm,
    put,
    put_audio,
    put_pair,
    read_all,
    read_one,
    refusal,
    spans,
    textgrid,
)

OTHER = [(0, 0.5, "x")]


def speakers(root, **settings):
    recordings, problems = read_all(root, **settings)
    assert not [problem for problem in problems if problem.severity == "error"]
    return {name: [voice.speaker for voice in recording.voices] for name, recording in recordings.items()}


@pytest.mark.parametrize(
    ("name", "speaker"),
    [
        *[(name, "speaker") for name in ("phones", "Phone", "MAU", " PHONEMES ", "manual_phones")],
        ("Ann-Marie - phones", "Ann-Marie"),
        ("phones@Ann", "Ann"),
    ],
)
def test_the_phone_tier_and_its_speaker(tmp_path, name, speaker):
    put_pair(tmp_path / "a", {"target_word": OTHER, "words": WORDS, name: PHONES, "style": OTHER})
    recording = read_one(tmp_path)
    [voice] = recording.voices
    assert (voice.speaker, spans(voice.phones), spans(voice.words)) == (speaker, PHONES, WORDS)
    assert [(tier.name, spans(tier.intervals)) for tier in recording.other_tiers] == [
        ("target_word", OTHER),
        ("style", OTHER),
    ]


@pytest.mark.parametrize(
    "names", [("phones", "MAU"), ("ORT", "notes"), ("auto_phones", "manual_phones"), ("Phone", "phone")]
)
def test_two_phone_tiers_or_none_are_listed_and_can_be_chosen(tmp_path, names):
    put_pair(tmp_path / "a", {names[0]: OTHER, names[1]: PHONES})
    problem = refusal(tmp_path)
    assert problem.path == "a.TextGrid"
    assert all(text in problem.message for text in (*names, "--phone-tier"))
    assert spans(read_one(tmp_path, phone_tier=names[1]).voices[0].phones) == PHONES


def test_speakers_in_tier_names_of_any_shape(tmp_path):
    put_pair(tmp_path / "a", {"A_seg": PHONES[:2], "B_seg": PHONES[2:]})
    assert speakers(tmp_path, phone_tier="{speaker}_seg") == {"a": ["A", "B"]}


def test_a_long_recordings_speakers_are_its_own(tmp_path):
    for name in ("one", "two"):
        put_pair(tmp_path / name, {"Interviewer - phones": PHONES, "Guest - phones": PHONES}, seconds=61, rate=1000)
    put_pair(tmp_path / "three", seconds=61, rate=1000)
    assert speakers(tmp_path) == {
        "one": ["one/Interviewer", "one/Guest"],
        "two": ["two/Interviewer", "two/Guest"],
        "three": ["three"],
    }
    assert speakers(tmp_path, speaker="tier")["two"] == ["Interviewer", "Guest"]
    assert speakers(tmp_path, speaker="folder")["three"] == ["speaker"]


def test_short_recordings_share_their_tiers_name_or_their_folder(tmp_path):
    for name in ("train/ann/a", "train/ann/b", "bob/s1/a", "cy/s1/a"):
        put_pair(tmp_path / name)
    put_pair(tmp_path / "bob/s1/b", {"Dee - phones": PHONES})
    assert list(speakers(tmp_path).values()) == [["bob/s1"], ["Dee"], ["cy/s1"], ["ann"], ["ann"]]
    assert list(speakers(tmp_path, speaker="{speaker}/*/*").values()) == [
        ["bob"],
        ["bob"],
        ["cy"],
        ["train"],
        ["train"],
    ]
    assert speakers(tmp_path, speaker="recording")["cy/s1/a"] == ["cy/s1/a"]
    assert set(map(tuple, speakers(tmp_path, speaker="one").values())) == {("speaker",)}


def test_unknown_tiers_are_each_speakers_utterances(tmp_path):
    put_pair(tmp_path / "a", {"Ann": [(0, 0.2, "hello"), (0.2, 0.5, "")], "Bob": [(0.3, 0.5, "hi")], "notes": OTHER})
    voices = read_one(tmp_path, "text").voices
    assert [(voice.speaker, spans(voice.utterances)) for voice in voices] == [
        ("Ann", [(0, 0.2, "hello")]),
        ("Bob", [(0.3, 0.5, "hi")]),
    ]


def test_a_transcript_under_another_name_is_no_second_speaker(tmp_path):
    put_pair(tmp_path / "a", {"Ann - phones": PHONES})
    put(tmp_path / "wav.scp", "a a.wav\n")
    put(tmp_path / "segments", "u a 0 0.5\n")
    put(tmp_path / "utt2spk", "u f01\n")
    put(tmp_path / "text", "u cat\n")
    [voice] = read_one(tmp_path).voices
    assert (voice.speaker, spans(voice.phones), voice.utterances[0].label) == ("f01", PHONES, "cat")


def test_stereo_is_mixed_and_recorded_unless_a_channel_is_given(tmp_path):
    put_pair(tmp_path / "a", {"Ann - phones": PHONES, "Bob - phones": PHONES}, channels=2)
    mixed = read_one(tmp_path)
    assert [voice.audio_channel for voice in mixed.voices] == [0, 0]
    assert "mixed down" in mixed.problems[0].message
    apart = read_one(tmp_path, audio_channel="Ann=2, Bob=1")
    assert ([voice.audio_channel for voice in apart.voices], apart.problems) == ([2, 1], [])
    assert "2 channels" in refusal(tmp_path, audio_channel="3").message


def test_a_ctms_channels_are_speakers_on_their_own_channels(tmp_path):
    put_audio(tmp_path / "a.wav", channels=2)
    put(tmp_path / "phones.ctm", ctm("a", PHONES, "A") + ctm("a", PHONES, "B"))
    voices = read_one(tmp_path).voices
    assert [(voice.speaker, voice.audio_channel) for voice in voices] == [("a/channel 1", 1), ("a/channel 2", 2)]


def test_rounding_is_snapped_while_a_real_gap_stays(tmp_path):
    rows = [(0, 0.101, "a"), (0.1, 0.199, "b"), (0.2, 0.3, "c"), (0.3, 0.3, "sp"), (0.3, 0.39999, "d")]
    put_pair(tmp_path / "a", {"phones": [*rows, (0.39999, 0.4, ""), (0.4, 0.44, "e"), (0.45, 0.5, "f")]})
    recording = read_one(tmp_path)
    assert spans(recording.voices[0].phones) == [
        *[(0, 0.1, "a"), (0.1, 0.2, "b"), (0.2, 0.3, "c"), (0.3, 0.4, "d"), (0.4, 0.44, "e"), (0.45, 0.5, "f")]
    ]
    assert ["snapped" in problem.message for problem in recording.problems] == [True]


def test_a_phone_of_no_length_is_reported(tmp_path):
    put_pair(tmp_path / "a", {"phones": [(0, 0.1, "a"), (0.1, 0.1, "h"), (0.1, 0.2, "b")]})
    recording = read_one(tmp_path)
    assert [phone.phone for phone in recording.voices[0].phones] == ["a", "b"]
    assert '"h" at 0.1 s' in recording.problems[0].message


@pytest.mark.parametrize(
    ("rows", "cause"), [([(0, 0.3, "a"), (0.2, 0.4, "b")], "overlaps"), ([(0.3, 0.2, "a")], "before it")]
)
def test_times_that_rounding_cannot_explain_are_refused(tmp_path, rows, cause):
    put_pair(tmp_path / "a", {"phones": rows})
    assert cause in refusal(tmp_path).message


def test_labels_past_the_audio_are_clipped_or_refused(tmp_path):
    put_pair(tmp_path / "a", seconds=0.38)
    recording = read_one(tmp_path)
    assert spans(recording.voices[0].phones) == [*PHONES[:2], (0.2, 0.38, "a")]
    assert "clipped" in recording.problems[0].message
    put_pair(tmp_path / "a", seconds=0.25)
    assert "the audio lasts 0.25 s" in refusal(tmp_path).message


def test_rival_label_files_are_ranked_or_chosen(tmp_path):
    put_audio(tmp_path / "wav/a.wav")
    put(tmp_path / "auto/a.TextGrid", textgrid({"phones": OTHER}))
    put(tmp_path / "phones.ctm", ctm("a", PHONES[:2]))
    recording = read_one(tmp_path)
    assert spans(recording.voices[0].phones) == OTHER
    assert "--labels" in recording.problems[0].message
    assert spans(read_one(tmp_path, labels="ctm").voices[0].phones) == PHONES[:2]
    put(tmp_path / "checked/a.TextGrid", textgrid({"phones": PHONES}))
    assert "--labels" in refusal(tmp_path).message
    assert spans(read_one(tmp_path, labels="checked/").voices[0].phones) == PHONES


@pytest.mark.parametrize("settings", [{"speaker": "folders"}, {"audio_channel": "left"}, {"audio_channel": "0"}])
def test_bad_options_name_themselves(settings):
    with pytest.raises(CoarticError, match="--" + next(iter(settings)).replace("_", "-")):
        CorpusOptions(**settings)
