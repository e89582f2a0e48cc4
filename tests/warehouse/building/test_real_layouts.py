"""Real recordings and labels give the same tables in every format and layout."""

import unicodedata
from functools import cache

import pytest
import soundfile
from praatio.textgrid import openTextgrid

from coartic.warehouse import build, connect
from tests.ingest.writers import put
from tests.shared import shared_data
from tests.warehouse.building import takes_as_files as files

PHONES = """
select recording, speaker, phone, start_time, end_time, prev_phone, next_phone, {word}
from phones where not is_pause order by recording, start_time
"""
WORDS = "select recording, speaker, word, start_time, end_time from words order by recording, start_time"
TRANSITIONS = (
    "select recording, speaker, first_phone, second_phone, start_time, end_time from transitions order by 1, 5"
)
UTTERANCES = """
select recording, speaker, label, start_time, end_time
from intervals where tier = 'utterances' order by recording, start_time
"""
TIMIT_PAUSES = ("h#", "pau", "epi")
SAMPLE = 1 / 16000  # formats that count samples may miss a time by half of one at either rate


def take_of(audio, phones, words):
    """Put times on the millisecond grid that every format can hold, and give each phone to the last word that began."""
    numbered = []
    for start, end, label in phones:
        word = max((number for number, (first, *_) in enumerate(words) if first < end), default=0) if label else None
        numbered.append((round(start, 3), round(end, 3), label, word))
    numbered[-1] = (numbered[-1][0], int(phones[-1][1] * 1000) / 1000, *numbered[-1][2:])
    spellings = [unicodedata.normalize("NFC", word) for *_, word in words]
    return files.Take(audio.parent.name, audio.stem, audio, soundfile.info(audio).samplerate, numbered, spellings)


@cache
def timit():
    def rows(path):
        fields = map(str.split, path.read_text().splitlines())
        return [(int(start) / 16000, int(end) / 16000, "" if x in TIMIT_PAUSES else x) for start, end, x in fields]

    folders = [shared_data(f"timit-sample/{speaker}") for speaker in ("dr1-fvmh0", "dr2-marc0", "dr8-mbcg0")]
    sounds = [folder / f"{prompt}.flac" for folder in folders for prompt in ("sa1", "sa2")]
    return [take_of(audio, rows(audio.with_suffix(".phn")), rows(audio.with_suffix(".wrd"))) for audio in sounds]


@cache
def voxangeles():
    takes = []
    for audio in sorted(shared_data("voxangeles/gla").glob("*.flac"))[:8]:
        grid = openTextgrid(str(audio.with_suffix(".TextGrid")), includeEmptyIntervals=True)
        words = [word for word in grid.getTier("words").entries if word.label]
        takes.append(take_of(audio, grid.getTier("phones").entries, words))
    return takes


def tables(root, takes, layout, *queries):
    audio, *writers = layout
    for take in takes:
        put(root / "corpus" / audio.format(take=take), take.audio.read_bytes())
    for write in writers:
        for path, content in write(takes).items():
            if callable(content):
                content(root / "corpus" / path)
            else:
                put(root / "corpus" / path, content)
    build(root / "corpus", root / "x.duckdb", features="intensity", threads=1)
    with connect(root / "x.duckdb") as con:
        assert con.sql("from ingest_problems").fetchall() == []
        return [con.sql(query).fetchall() for query in queries]


def about(rows):
    return [pytest.approx(row, abs=SAMPLE) for row in rows]


def as_table(takes, rows_of):
    return [(take.name, take.speaker, label, start, end) for take in takes for start, end, label in rows_of(take)]


@pytest.fixture(scope="module", params=[timit, voxangeles])
def takes(request):
    return request.param()


@pytest.fixture(scope="module")
def reference(takes, tmp_path_factory):
    layout = [files.BESIDE, files.grids("long")]
    phones, transitions = tables(
        tmp_path_factory.mktemp("grids"), takes, layout, PHONES.format(word="word"), TRANSITIONS
    )
    spoken = as_table(
        takes, lambda take: [(*row[:2], unicodedata.normalize("NFC", row[2])) for row in take.rows("") if row[2]]
    )
    assert [row[:5] for row in phones] == about(spoken)
    assert len(transitions) > len(phones) / 2
    return phones, transitions


@pytest.mark.parametrize("layout", files.PHONES_AND_WORDS)
def test_phones_words_and_transitions(tmp_path, takes, reference, layout):
    queries = PHONES.format(word="word"), WORDS, TRANSITIONS
    phones, words, transitions = tables(tmp_path, takes, files.PHONES_AND_WORDS[layout], *queries)
    assert phones == about(reference[0])
    assert words == about(as_table(takes, lambda take: take.words))
    assert transitions == about(reference[1])


@pytest.mark.parametrize("layout", files.PHONES_ALONE)
def test_phones_and_transitions(tmp_path, takes, reference, layout):
    phones, transitions = tables(tmp_path, takes, files.PHONES_ALONE[layout], PHONES.format(word=""), TRANSITIONS)
    assert phones == about(row[:-1] for row in reference[0])
    assert transitions == about(reference[1])


@pytest.mark.parametrize("layout", files.TIMED_TRANSCRIPTS)
def test_timed_utterances(tmp_path, layout):
    takes = timit() + voxangeles()
    [utterances] = tables(tmp_path, takes, files.TIMED_TRANSCRIPTS[layout], UTTERANCES)
    assert utterances == about(as_table(takes, lambda take: take.utterances))


@pytest.mark.parametrize("layout", files.UNTIMED_TRANSCRIPTS)
def test_untimed_utterances(tmp_path, layout):
    takes = timit() + voxangeles()
    [utterances] = tables(tmp_path, takes, files.UNTIMED_TRANSCRIPTS[layout], UTTERANCES)
    assert utterances == about(as_table(takes, lambda take: [(0, soundfile.info(take.audio).duration, take.text)]))
