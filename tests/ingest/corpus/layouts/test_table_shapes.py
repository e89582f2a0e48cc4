import pytest

from tests.ingest.workbooks import put_workbook
from tests.ingest.writers import put, put_audio, read_all, read_one, refusal, spans

VOWELS = [(0.2, 0.3, "i"), (0.4, 0.5, "a")]
WORD = [(0.1, 0.6, "mila")]


@pytest.fixture
def root(tmp_path):
    put_audio(tmp_path / "a.wav", seconds=1)
    return tmp_path


def phones_by_speaker(root):
    return {voice.speaker: spans(voice.phones) for voice in read_one(root).voices}


@pytest.mark.parametrize(
    "header",
    [
        "word,start,end,phone,phone_start,phone_end",
        "word,word_start,word_end,phone,phone_start,phone_end",
        "word,word_start,word_end,phone,start,end",
        "Word,WordStart,WordEnd,Vowel,VowelStart,VowelEnd",
        "word,onset,offset,segment,start_segment,end_segment",
    ],
)
def test_phones_and_words_each_have_their_own_times(root, header):
    put(root / "t.csv", f"file,{header}\na,mila,0.1,0.6,i,0.2,0.3\na,mila,0.1,0.6,a,0.4,0.5\n")
    [voice] = read_one(root).voices
    unlabelled = [(0.1, 0.2, ""), (0.3, 0.4, ""), (0.5, 0.6, "")]
    assert (spans(voice.phones), spans(voice.words)) == (sorted(VOWELS + unlabelled), WORD)


@pytest.mark.parametrize("unit", ["vowel", "segment"])
def test_the_times_of_a_neighbour_or_an_utterance_are_not_the_phones(root, unit):
    put(root / "a.csv", f"phone,start,end,{unit}_start,{unit}_end\ni,0.2,0.3,0.3,0.9\na,0.4,0.5,0.5,0.9\n")
    assert phones_by_speaker(root) == {"speaker": VOWELS}


def test_an_utterances_times_are_not_its_words(root):
    put(root / "a.csv", "start,end,word,phone,phone_start,phone_end\n0,1,mi,i,0.2,0.3\n0,1,la,a,0.4,0.5\n")
    assert spans(read_one(root).voices[0].words) == [(0.2, 0.3, "mi"), (0.4, 0.5, "la")]


@pytest.mark.parametrize(("first", "second"), [("n/a,0.6", "0.1,0.6"), ("0.1,0.6", ",")])
def test_one_row_is_enough_for_a_words_times(root, first, second):
    put(root / "a.csv", f"word,word_start,word_end,phone,start,end\nmila,{first},i,0.2,0.3\nmila,{second},a,0.4,0.5\n")
    assert spans(read_one(root).voices[0].words) == WORD


def test_phones_with_no_times_leave_the_words(root):
    put(root / "a.csv", "word,word_start,word_end,phone\nmila,0.1,0.6,i\nmila,0.1,0.6,a\n")
    [voice] = read_one(root).voices
    assert (voice.phones, spans(voice.words)) == ([], WORD)


def test_a_word_id_joins_vowels_that_do_not_touch(root):
    put(root / "a.csv", "word,word_id,phone,start,end\nmila,1,i,0.2,0.3\nmila,1,a,0.4,0.5\n")
    assert spans(read_one(root).voices[0].words) == [(0.2, 0.5, "mila")]


@pytest.mark.parametrize(
    "rows",
    [
        "a,A,0.2,0.3,i\n,,0.4,0.5,a\n,B,0.6,0.7,u\n",
        "a,A,0.2,0.3,i\na,A,0.4,0.5,a\na,,0.5,0.6,sil\na,B,0.6,0.7,u\n",
    ],
)
def test_empty_cells_invent_no_speaker(root, rows):
    put(root / "t.csv", "file,speaker,start,end,phone\n" + rows)
    assert phones_by_speaker(root) == {
        "A": [(0, 0.2, ""), (0.2, 0.3, "i"), (0.3, 0.4, ""), (0.4, 0.5, "a")],
        "B": [(0, 0.6, ""), (0.6, 0.7, "u")],
    }


@pytest.mark.parametrize(("cells", "speakers"), [("A,,", "A,A,A"), ("A,B,", "A,B,speaker")])
def test_a_manifests_speaker_holds_below_only_if_most_are_empty(tmp_path, cells, speakers):
    for name in "abc":
        put_audio(tmp_path / f"{name}.wav")
    rows = (f"{name}.wav,{cell},ma\n" for name, cell in zip("abc", cells.split(","), strict=True))
    put(tmp_path / "list.csv", "file,speaker,text\n" + "".join(rows))
    assert [one.voices[0].speaker for one in read_all(tmp_path)[0].values()] == speakers.split(",")


@pytest.mark.parametrize("rows", ["i,0.2,100\na,0.4,100\n", "i,200,100\na,400,100\n", "i,200.00001,100\na,400,100\n"])
def test_durations_may_have_another_unit_than_starts(root, rows):
    put(root / "a.csv", "phone,start,duration\n" + rows)
    assert phones_by_speaker(root) == {"speaker": VOWELS}


def test_webmaus_counts_samples(root):
    rows = '0;3199;-1;<p:>;;\n3200;1599;0;a;a;"a;\n4800;1599;1;a;a;"a;\n'
    put(root / "a.csv", "BEGIN;DURATION;TOKEN;MAU;ORT;KAN;SPK\n" + rows)
    [voice] = read_one(root).voices
    assert spans(voice.phones)[1:] == spans(voice.words) == [(0.2, 0.3, "a"), (0.3, 0.4, "a")]


def test_each_sheet_may_be_a_speakers(root):
    ann, bob = ([("start", "end", "phone"), row] for row in VOWELS)
    put_workbook(root / "a.xlsx", Ann=ann, Bob=bob)
    assert phones_by_speaker(root) == {"Ann": VOWELS[:1], "Bob": VOWELS[1:]}
    for first, second in (("Sheet1", "Sheet2"), ("Manual", "MFA")):
        put_workbook(root / "a.xlsx", **{first: ann, second: bob})
        assert "several phone tiers" in refusal(root).message
