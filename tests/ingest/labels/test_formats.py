"""Label files other than TextGrids."""

from itertools import accumulate, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coartic.ingest import limits
from tests.ingest import writers as w
from tests.ingest.damage import damaged
from tests.ingest.writers import PHONES, WORDS, put, put_audio, read_all, read_one, refusal, spans


def table(rows):
    return "recording,start,end,phone\n" + "".join(f'a,{a},{b},"{label}"\n' for a, b, label in rows)


FILES = {
    "a.TextGrid": lambda rows: w.textgrid({"phones": rows}),
    "short/a.TextGrid": lambda rows: w.textgrid({"phones": rows}, "short"),
    "chronological/a.TextGrid": lambda rows: w.textgrid({"phones": rows}, "chronological"),
    "binary/a.TextGrid": lambda rows: w.textgrid({"phones": rows}, "binary"),
    "xwaves/a.lab": w.xwaves,
    "htk/a.lab": w.timed,
    "seconds/a.lab": lambda rows: w.timed(rows, None),
    "a.phn": lambda rows: w.timed(rows, 16000),
    "a.eaf": lambda rows: w.elan({"phones": rows}),
    "all.mlf": lambda rows: w.mlf({"a": w.timed(rows)}),
    "phones.ctm": lambda rows: w.ctm("a", rows),
    "all.csv": table,
}


@pytest.fixture
def root(tmp_path):
    put_audio(tmp_path / "a.wav")
    return tmp_path


@st.composite
def phone_rows(draw):
    edges = accumulate(draw(st.lists(st.integers(15, 80), min_size=1, max_size=6)), initial=0)
    labels = st.sampled_from(["2", "9", "NA", "'", "{", "E", "e", "@", "ʃ", "r\\", "a:", "=", "-", "?", "sil", "a1"])
    return [(start / 1000, end / 1000, draw(labels)) for start, end in pairwise(edges)]


@pytest.mark.parametrize("name", FILES)
def test_a_valid_file_round_trips(root, name):
    @settings(max_examples=25)
    @given(phone_rows())
    def check(rows):
        put(root / name, FILES[name](rows))
        [voice] = read_one(root).voices
        assert spans(voice.phones) == rows
        assert [phone.phone for phone in voice.phones] == [row[2] for row in rows]

    check()


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_reported_or_gives_ordered_phones(root, name):
    @given(damaged(FILES[name](PHONES)))
    def check(data):
        put(root / name, data)
        recordings, problems = read_all(root)
        assert recordings or problems
        for voice in (voice for recording in recordings.values() for voice in recording.voices):
            assert all(0 <= phone.start < phone.end <= 5_000_000 for phone in voice.phones)
            assert all(before.end <= after.start for before, after in pairwise(voice.phones))

    check()


@pytest.mark.parametrize(
    "text",
    [
        w.xwaves(PHONES),
        w.xwaves(PHONES).partition("#\n")[2],
        w.xwaves(PHONES).replace(" k\n", " k ; stress 1\n\n"),
        w.timed(PHONES).replace("\n", " -12.5\n") + "///\n0 5000000 x\n",
        w.timed(PHONES, None).replace(" ", "\t").replace(".", ","),
        w.full_context(PHONES),
    ],
)
def test_lab_files_are_told_apart_by_content(root, text):
    put(root / "a.lab", text)
    assert [(*row[:2], phone.phone) for phone in read_one(root).voices[0].phones for row in spans([phone])] == PHONES


@pytest.mark.parametrize("name", ["a.lab", "a.txt"])
@pytest.mark.parametrize("text", ["The  cat\nsat.", "4 0 7", "1 2", "10 20 or so", "# 1 hit"])
def test_a_bare_transcript_spans_its_recording(root, name, text):
    put(root / name, text + "\n")
    assert spans(read_one(root, "text").voices[0].utterances) == [(0, 0.5, " ".join(text.split()))]
    assert "coartic align" in refusal(root).message


def test_alternatives_that_are_left_out_are_reported(root):
    put(root / "a.lab", w.timed(PHONES) + "///\n0 5000000 x\n")
    assert [problem[:3] for problem in read_one(root).problems] == [("a.lab", 5, "warning")]


def test_hts_states_are_merged_even_between_equal_phones(root):
    put(root / "a.lab", "".join(f"{n * 10**6} {(n + 1) * 10**6} a[{n % 2 + 2}]\n" for n in range(4)))
    [voice] = read_one(root).voices
    assert spans(voice.phones) == [(0, 0.2, "a"), (0.2, 0.4, "a")]
    assert [state.state for state in voice.states] == [0, 1, 0, 1]


def test_htk_state_phone_and_word_levels(root):
    body = "0 1000000 s2 -9.5 x-k+a -20.1 CA\\303\\251\n1000000 2000000 s3 -1.0\n2000000 3000000 s2 -3.0 k-a+x -3.0\n"
    put(root / "all.mlf", w.mlf({"a": body + "3000000 4000000 s2 -1.0 sp -1.0\n"}))
    [voice] = read_one(root).voices
    assert [phone.phone for phone in voice.phones] == ["k", "a", "sp"]
    assert spans(voice.words) == [(0, 0.3, "CAé")]
    assert spans(voice.states) == [(0, 0.1, 0), (0.1, 0.2, 1), (0.2, 0.3, 0), (0.3, 0.4, 0)]


def test_a_fault_in_an_mlf_costs_one_recording_and_names_its_line(root):
    put_audio(root / "b.wav")
    put(root / "all.mlf", w.mlf({"a": w.timed(PHONES), "b": "0 1000000 a\n\n1000000 x b\n"}))
    recordings, [problem] = read_all(root)
    assert list(recordings) == ["a"]
    assert problem[:3] == ("all.mlf", 11, "error")


def test_a_fault_in_a_table_costs_one_recording_and_names_its_line(root):
    put_audio(root / "b.wav")
    put(root / "all.csv", table(PHONES) + "b,0,0.1,k\nb,0.1,#DIV/0!,a\n")
    recordings, problems = read_all(root)
    assert list(recordings) == ["a"]
    assert [problem[:2] for problem in problems] == [("all.csv", 7), ("b.wav", None)]


def test_timit_counts_samples_at_the_audios_rate(tmp_path):
    put_audio(tmp_path / "SA1.WAV", rate=8000, format="NIST")
    put(tmp_path / "SA1.PHN", w.timed([(0, 0.1, "h#"), (0.1, 0.3, "ax-h"), (0.3, 0.5, "t")], 8000))
    put(tmp_path / "SA1.WRD", w.timed([(0.1, 0.35, "a"), (0.3, 0.5, "to")], 8000))
    put(tmp_path / "SA1.TXT", "0 4000 A to.\n")
    [voice] = read_one(tmp_path).voices
    assert [(phone.phone, phone.kind) for phone in voice.phones] == [
        ("h#", "pause"),
        ("ax-h", "speech"),
        ("t", "speech"),
    ]
    assert spans(voice.words) == [(0.1, 0.3, "a"), (0.3, 0.5, "to")]
    assert voice.utterances[0].label == "A to."


def test_ctm_with_comments_scores_letters_and_integer_phones(root):
    numbered = [(start, end, str(number)) for number, (start, end, _) in enumerate(PHONES * 2, 1)][:4]
    put(root / "ali.ctm", ";; aligned\n" + w.ctm("a", numbered, "A").replace("\n", " 0.98\n"))
    put(root / "words.ctm", w.ctm("a.wav", WORDS, "A"))
    put(root / "lang/phones.txt", "<eps> 0\nsil 1\nk 2\na 3\nt 4\n")
    [voice] = read_one(root).voices
    assert (spans(voice.phones), spans(voice.words)) == (PHONES, WORDS)


def test_integer_phones_without_their_table_are_refused(root):
    put(root / "ali.ctm", w.ctm("a", [(n / 20, (n + 1) / 20, str(n + 10)) for n in range(9)]))
    assert any("phones.txt" in problem.message for problem in read_all(root)[1])


def test_ctm_times_rounded_to_two_decimals_still_touch(root):
    put(root / "phones.ctm", "a 1 0.00 0.11 k\na 1 0.10 0.09 a\na 1 0.20 0.10 t\n")
    assert spans(read_one(root).voices[0].phones) == [(0, 0.1, "k"), (0.1, 0.2, "a"), (0.2, 0.3, "t")]


def test_elan_subdivisions_share_their_parents_span(root):
    def note(kind, attributes, text):
        return f"<ANNOTATION><{kind} {attributes}><ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></{kind}></ANNOTATION>"

    more = '<TIER TIER_ID="gloss" PARENT_REF="phones">' + note(
        "REF_ANNOTATION", 'ANNOTATION_ID="g2" ANNOTATION_REF="p1" PREVIOUS_ANNOTATION="g1"', "y"
    )
    more += note("REF_ANNOTATION", 'ANNOTATION_ID="g1" ANNOTATION_REF="p1"', "x") + "</TIER>"
    more += '<TIER TIER_ID="phones" PARENT_REF="words">'
    more += note("ALIGNABLE_ANNOTATION", 'ANNOTATION_ID="p1" TIME_SLOT_REF1="t0.1" TIME_SLOT_REF2="free"', "k")
    more += note("ALIGNABLE_ANNOTATION", 'ANNOTATION_ID="p2" TIME_SLOT_REF1="free" TIME_SLOT_REF2="t0.5"', "a")
    put(
        root / "a.eaf",
        w.elan({"words": WORDS}, {"words": "Ann"}).replace("</ANNOTATION_DOC", more + "</TIER></ANNOTATION_DOC"),
    )
    recording = read_one(root)
    [voice] = recording.voices
    assert (voice.speaker, spans(voice.phones)) == ("Ann", [(0.1, 0.3, "k"), (0.3, 0.5, "a")])
    assert spans(recording.other_tiers[0].intervals) == [(0.1, 0.2, "x"), (0.2, 0.3, "y")]


def test_elan_entities_are_not_expanded(root):
    put(root / "a.eaf", '<!DOCTYPE d [<!ENTITY e "x">]>' + w.elan({"phones": PHONES}))
    assert "DOCTYPE" in refusal(root).message


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "tmin\ttier\ttext\ttmax\n0.1\tword\tcat\t0.5\n0.1\tphone\tk\t0.2\n0.2\tphone\tNA\t0.5\n"),
        (
            "x.csv",
            "Phones\n\nFile;Start (ms);Duration (ms);Phone;Word\na.wav;200,0;300;NA;cat\n;;;;\na.wav;100;100;k;cat\n",
        ),
    ],
)
def test_interval_tables_from_praat_and_spreadsheets(root, name, text):
    put(root / name, text)
    [voice] = read_one(root).voices
    assert (spans(voice.phones), spans(voice.words)) == ([(0.1, 0.2, "k"), (0.2, 0.5, "NA")], WORDS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "empty"), ("#\n", "no labels"), (w.xwaves(PHONES)[:-3], "cut off"), (w.timed(PHONES)[:-11], "only")],
)
def test_an_empty_or_cut_off_label_file(root, text, cause):
    put(root / "a.lab", text)
    assert cause in refusal(root).message


def test_a_label_file_past_the_limit_is_refused_unread(root):
    with (root / "a.TextGrid").open("wb") as file:
        file.truncate(limits.LABEL_FILE_BYTES + 1)
    assert "limit of 64 MB" in refusal(root).message
