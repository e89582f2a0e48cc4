"""Syllables, phrases, words and rhythm in a warehouse, against planted labels and a count by brute force."""

import shutil
from itertools import groupby, pairwise
from statistics import mean, stdev

import duckdb
import numpy as np
import pytest
import soundfile
from pytest import approx

from coartic.ingest.labels.textgrid import write_textgrid
from coartic.ingest.records import DOUBT_TIER, Interval, Tier
from coartic.ingest.timing import to_ticks
from coartic.warehouse import build, query
from tests.warehouse.tiny_corpus import rows

# A word is `spelling/phones`, and a number is a pause in milliseconds. Each phone lasts 100 ms.
STORY = (
    "The/ð,ə extra/ˈɛ,k,s,t,ɹ,ə 20 street,/s,t,ɹ,ˈi,t 300 um/ˈʌ,m 2500 it/ɪ,t 's/s on/ɒ,n THE/ð,ə <unk>/spn "
    "strap/s,t,ɹ,ˈæ,p 400 and/ə,n,d we/w,ˈi were/w,ɜ in/ɪ,n a/ə boat/b,ˈoʊ,200,t of/ə,v his/h,ɪ,z"
)
SPANISH = "a/a mi/m,i no/n,o gusta/ɡ,u,s,t,a la/l,a cerveza/s,e,ɾ,β,e,s,a helada/e,l,a,ð,a señora/s,e,ɲ,o,ɾ,a"


def tiers_of(text, speaker=None, start=0):
    words, phones = [], []
    for entry in text.split():
        spelling, _, said = entry.rpartition("/")
        word_start = start
        for phone in said.split(","):
            end = start + to_ticks(int(phone) / 1000 if phone.isdigit() else 0.1)
            phones.append(Interval(start, end, "sil" if phone.isdigit() else phone))
            start = end
        if spelling:
            words.append(Interval(word_start, start, spelling))
    return [Tier("words", words, speaker), Tier("phones", phones, speaker)]


def write(path, tiers):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_textgrid(path.with_suffix(".TextGrid"), tiers, max(tier.intervals[-1].end for tier in tiers))


def spans(*labelled):
    return [Interval(to_ticks(start), to_ticks(end), label) for start, end, label in labelled]


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    root = tmp_path_factory.mktemp("prosody")
    corpus = root / "corpus"
    write(corpus / "ann/story", tiers_of(STORY))
    write(corpus / "ann/spanish", tiers_of(SPANISH))
    marked = Tier("syllables", spans((0, 0.2, "pe"), (0.2, 0.4, "ti"), (0.4, 0.7, "tɑm")))
    write(corpus / "bea/marked", [*tiers_of("petit/p,ə,t,i,t homme/ɔ,m"), marked])
    write(corpus / "bea/odd", tiers_of("a/a 300 katak/k,a,t,QQ,k 300 pas/p,a"))
    doubt = Tier(DOUBT_TIER, spans((0.6, 0.7, "?")))
    write(corpus / "cy/doubted", [*tiers_of("ta/t,a 200 patakama/p,a,t,a,k,a,m,a"), doubt])
    dan = tiers_of("ta/t,a 600 ta/t,a 400 ta/t,a", "dan")
    write(corpus / "talk", [*dan, *tiers_of("400 no/n,o", "eve")])
    build(corpus, root / "planted.duckdb", phone_set="ipa", threads=1)
    return root / "planted.duckdb"


def of(db, columns, view, recording, condition="true"):
    return rows(db, f"select {columns} from {view} where recording = '{recording}' and {condition} order by start_time")


def test_a_syllable_has_its_parts_stress_times_and_places(planted):
    columns = "onset, nucleus, coda, is_stressed, word, syllable_in_word, word_syllables, phrase_position, duration"
    assert of(planted, columns, "syllables", "ann/story")[:9] == [
        ("ð", "ə", "", False, "The", 1, 1, "initial", approx(0.2)),
        ("", "ˈɛ", "k", True, "extra", 1, 2, "medial", approx(0.2)),
        ("s t ɹ", "ə", "", False, "extra", 2, 2, "medial", approx(0.4)),
        ("s t ɹ", "ˈi", "t", True, "street,", 1, 1, "final", approx(0.5)),
        ("", "ˈʌ", "m", True, "um", 1, 1, "single", approx(0.2)),
        ("", "ɪ", "t s", False, "it", 1, 1, "initial", approx(0.3)),
        ("", "ɒ", "n", False, "on", 1, 1, "medial", approx(0.2)),
        ("ð", "ə", "", False, "THE", 1, 1, None, approx(0.2)),
        ("s t ɹ", "ˈæ", "p", True, "strap", 1, 1, None, approx(0.5)),
    ]
    parts = of(planted, "syllable_part", "tokens", "ann/story", "word = 'extra'")
    assert [part for (part,) in parts] == ["nucleus", "coda", "onset", "onset", "onset", "nucleus"]


def test_a_short_pause_or_a_closure_ends_no_phrase(planted):
    found = of(planted, "n_syllables, round(duration, 3), pause_before", "phrases", "ann/story")
    assert found == [(4, 1.32, None), (1, 0.2, 0.3), (3, 0.7, None), (1, 0.5, None), (8, 2.0, 0.4)]


def test_a_persons_syllables_outrank_ours_and_may_cross_words(planted):
    assert of(planted, "onset, nucleus, coda", "syllables", "bea/marked") == [
        ("p", "ə", ""), ("t", "i", ""), ("t", "ɔ", "m"),
    ]  # fmt: skip


def test_an_unknown_phone_leaves_its_word_and_phrase_uncounted(planted):
    found = of(planted, "word_syllables, phrase_syllables, is_pooled", "syllables", "bea/odd")
    assert found == [(1, 1, True), (None, None, False), (1, 1, True)]


def test_words_have_neighbours_counts_and_classes(planted):
    columns = "word, prev_word, next_word, word_in_phrase, phrase_words, word_count, is_function_word, is_filler"
    assert of(planted, columns, "tokens", "ann/story", "phone_in_word = 1")[:4] == [
        ("The", None, "extra", 1, 3, 2, True, False),
        ("extra", "The", "street,", 2, 3, 1, False, False),
        ("street,", "extra", None, 3, 3, 1, False, False),
        ("um", None, None, 1, 1, 1, False, True),
    ]
    [(n_words,)] = rows(planted, "select count(*) from words where word != '<unk>'")
    assert rows(planted, "select distinct word_frequency from tokens where word = 'THE'") == [(approx(2e6 / n_words),)]


def test_the_english_lists_are_not_applied_to_another_language_even_of_the_same_speaker(planted):
    known = "select distinct recording from tokens where is_function_word is not null or is_filler is not null"
    assert rows(planted, known) == [("ann/story",)]


def test_the_users_list_and_an_exclusion_count_at_once_and_outlast_a_rebuild(planted, tmp_path):
    db = shutil.copy(planted, tmp_path / "own.duckdb")
    views = ["from rhythm_intervals order by all", "from phrases order by all", "from syllables order by all"]
    before = [rows(db, view) for view in views]
    with duckdb.connect(str(db)) as con:
        con.execute("insert into word_classes values ('La', 'function'), ('la', 'function'), ('the', 'content')")
        con.execute("insert into corrections select phone_id, 'excluded', 1, '' from tokens where phone = 'ˈɛ'")
    assert [rows(db, view) for view in views] == before
    assert rows(db, "select count(*), min(phone_in_word) from tokens where word = 'extra'") == [(5, 2)]
    classes = "select word, is_function_word, is_filler from tokens where word in ('la', 'no', 'The', 'of')"
    assert set(rows(db, classes)) == {
        ("la", True, False),
        ("no", False, None),
        ("The", False, False),
        ("of", True, False),
    }

    corpus = shutil.copytree(planted.parent / "corpus", tmp_path / "corpus")
    write(corpus / "ann/story", tiers_of(STORY.replace("strap/s,t,ɹ,", "la/l,")))
    write(corpus / "cy/wolf", tiers_of("vlk/v,l,k"))
    assert 'took as one syllable\'s nucleus: "l"' in build(corpus, db, threads=1).changes
    assert of(db, "onset", "syllables", "ann/story", "word = 'extra'") == [("",), ("t ɹ",)]
    assert rows(db, "select distinct word_count, is_function_word from tokens where word = 'la'") == [(2, True)]


def test_rates_leave_out_doubtful_speech_and_another_speakers_turn(planted):
    rates = "select n_syllables, articulation_rate, speaking_rate from rhythm where speaker = "
    assert rows(planted, rates + "'cy'") == [(4, approx(5), approx(4 / (0.8 + 0.2 * 3 / 4)))]
    intervals = of(planted, "start_time, prev_duration", "rhythm_intervals", "cy/doubted")
    assert intervals == [(0, None), (0.1, None), (0.4, None), (0.9, None), (1.0, None), (1.1, 0.1)]
    assert rows(planted, rates + "'dan'") == [(3, approx(5), approx(3 / (0.6 + 0.4)))]


def test_a_word_is_folded(planted):
    words = ["“We’ll,", "WELL-KNOWN.", "read(2)", "вол+ос", "¿Qué?"]
    folded = query(f"select folded_word(unnest({words})) as word", planted)["word"].to_list()
    assert folded == ["we'll", "well-known", "read", "волос", "qué"]


def test_rhythm_is_as_by_brute_force(con, cli, demo_db):
    vowels = {phone for (phone,) in con.execute("select phone from phone_classes where is_vowel").fetchall()}
    measures = con.execute(
        "select speaker, percent_v, delta_v, delta_c, varco_v, varco_c, npvi_v, rpvi_c, n_syllables from rhythm"
    ).fetchall()
    assert len(measures) > 1
    for speaker, *found in measures:
        phones = con.execute(
            "select recording, is_pause, phone, duration from phones where speaker = ? order by recording, start_time",
            [speaker],
        ).fetchall()
        lengths, pairs = {True: [], False: []}, {True: [], False: []}
        for (_, is_pause), run in groupby(phones, lambda row: row[:2]):
            runs = groupby([] if is_pause else run, lambda row: row[2] in vowels)
            intervals = [(is_vocalic, sum(row[3] for row in members)) for is_vocalic, members in runs]
            for kind in (True, False):
                own = [length for is_vocalic, length in intervals if is_vocalic == kind]
                lengths[kind] += own
                pairs[kind] += pairwise(own)
        vocalic, consonantal = lengths[True], lengths[False]
        assert found == approx(
            [
                100 * sum(vocalic) / sum(vocalic + consonantal),
                stdev(vocalic),
                stdev(consonantal),
                100 * stdev(vocalic) / mean(vocalic),
                100 * stdev(consonantal) / mean(consonantal),
                100 * mean(abs(a - b) / mean([a, b]) for a, b in pairs[True]),
                mean(abs(a - b) for a, b in pairs[False]),
                sum(row[2] in vowels for row in phones),
            ]
        )
    assert "npvi_v" in cli("report", "rhythm", "--db", demo_db).out


def test_no_interval_or_pair_spans_even_a_short_pause(planted):
    found = of(planted, "is_vocalic, round(duration, 3), prev_duration", "rhythm_intervals", "ann/story")
    assert found[:6] == [
        (False, 0.1, None), (True, 0.2, None), (False, 0.4, 0.1), (True, 0.1, 0.2),
        (False, 0.3, None), (True, 0.1, None),
    ]  # fmt: skip


def blanked(tiers, is_kept):
    words, phones = tiers
    return [words, Tier("phones", [phone for phone in phones.intervals if is_kept(phone)])]


@pytest.fixture(scope="module")
def sparse(tmp_path_factory):
    root = tmp_path_factory.mktemp("sparse")
    sentence = tiers_of("patak/p,a,t,a,k 300 mina/m,i,n,a sol/s,o,l")
    write(root / "corpus/ann/vowels", blanked(sentence, lambda phone: phone.label in "aio"))
    write(root / "corpus/ann/target", blanked(sentence, lambda phone: to_ticks(0.75) < phone.start < to_ticks(1.15)))
    padded = tiers_of("pat/200,p,a,t,200 300 sol/200,s,o,l,200")
    write(root / "corpus/ann/padded", blanked(padded, lambda phone: phone.label != "sil"))
    write(root / "corpus/bea/one_mark", tiers_of("tata/t,ˈa,t,a" + " tata/t,a,t,a" * 6))
    write(root / "corpus/cy/marks", tiers_of("tata/ˈt,a,t,a ata/ˈa,t,a"))
    build(root / "corpus", root / "sparse.duckdb", phone_set="ipa", threads=1)
    return root / "sparse.duckdb"


def test_the_blanks_between_labelled_vowels_are_no_pauses(sparse):
    assert of(sparse, "prev_phone, next_phone, word_position", "tokens", "ann/vowels") == [
        ("spn", "spn", "medial"), ("spn", "spn", "medial"), ("spn", "spn", "medial"), ("spn", "spn", "final"),
        ("spn", "spn", "medial"),
    ]  # fmt: skip
    counts = "speech_rate, articulation_rate, word_phones, phone_in_word, word_syllables, phrase_position"
    assert set(of(sparse, counts, "tokens", "ann/vowels")) == {(None,) * 6}
    assert of(sparse, "duration", "phones", "ann/vowels", "is_pause") == [(approx(0.3),)]
    assert of(sparse, "duration", "rhythm_intervals", "ann/vowels") == []


def test_a_word_with_no_phones_is_no_pause_but_the_margins_of_a_whole_word_are(sparse):
    found = of(sparse, "prev_phone, next_phone, word_syllables, phrase_position", "tokens", "ann/target")
    assert [found[0], found[-1]] == [("sil", "i", 2, "initial"), ("n", "spn", 2, None)]
    assert of(sparse, "phone", "phones", "ann/padded", "is_unknown") == []


def test_a_word_list_with_only_its_vowels_is_judged_as_a_whole(tmp_path):
    for word in ("isa/i,s,a", "a/a", "patak/p,a,t,a,k", "strip/s,t,r,i,p", "pasta/p,a,s,t,a"):
        write(tmp_path / "list" / word.split("/")[0], blanked(tiers_of(word), lambda phone: phone.label in "ai"))
    db = tmp_path / "list.duckdb"
    build(tmp_path / "list", db, phone_set="ipa", threads=1)
    assert of(db, "nucleus", "syllables", "isa") == [("i",), ("a",)]
    assert of(db, "phrase_words", "tokens", "isa") == [(None,), (None,)]
    assert rows(db, "select n_syllables, articulation_rate, percent_v from rhythm") == [(0, None, None)]

    rules = "(1, 'first', '#', null, null), (2, 'open', null, null, 'open'), (3, 'inner', 'spn', 'spn', null)"
    columns = "rule, vowel_class, prev_phone, next_phone, syllable"
    query(f"insert into vowel_rules ({columns}) values {rules}", db, write=True)
    assert rows(db, "select n_tokens from vowel_rule_counts order by rule") == [(2,), (0,), (4,)]


@pytest.mark.parametrize("kept", ["aeiou", "aeioutdɡ"])
def test_with_no_words_the_blanks_between_scattered_phones_are_no_pauses(tmp_path, kept):
    def phones(speaker, is_kept):
        tiers = tiers_of(f"{SPANISH} 400 {SPANISH}", speaker)
        return [tier for tier in blanked(tiers, is_kept) if tier.name == "phones"]

    for speaker in ("ann", "bea"):
        write(tmp_path / "c" / speaker / "some", phones(None, lambda phone: phone.label in kept))
    write(tmp_path / "c/cy/all", phones(None, lambda phone: phone.label != "sil"))
    words = tiers_of(" 700 ".join(["pataka/p,a,t,a,k,a"] * 15))
    write(tmp_path / "c/di/list", blanked(words, lambda phone: phone.label != "sil")[1:])
    db = tmp_path / "c.duckdb"
    build(tmp_path / "c", db, phone_set="ipa", threads=1)
    rated = "select distinct speaker from {} where {} is not null order by 1"
    for view, measure in [("tokens", "speech_rate"), ("tokens", "articulation_rate"), ("rhythm", "percent_v")]:
        assert rows(db, rated.format(view, measure)) == [("cy",), ("di",)], measure
    assert rows(db, "select distinct speaker from tokens where prev_phone = 'sil' and start_time > 0 order by 1") == [
        ("cy",),
        ("di",),
    ]
    assert rows(db, "select bool_and(is_pooled) from tokens") == [(True,)]


@pytest.mark.parametrize(("blank_gain", "neighbour"), [(0.5, "spn"), (0.01, "sil")])
def test_the_sound_tells_labelled_parts_of_speech_from_a_list_of_short_words(tmp_path, blank_gain, neighbour):
    [_, phones] = blanked(tiers_of("500 " + "ta/t,a 500 " * 5), lambda phone: phone.label != "sil")
    write(tmp_path / "c/ann/take", [phones])
    gains = np.concatenate([np.full(8000, blank_gain), *[np.ones(3200), np.full(8000, blank_gain)] * 5])
    soundfile.write(tmp_path / "c/ann/take.wav", 0.1 * gains * np.random.default_rng(0).normal(size=len(gains)), 16000)
    summary = build(tmp_path / "c", db := tmp_path / "c.duckdb", phone_set="ipa", threads=1)
    assert rows(db, "select distinct prev_phone from tokens where phone = 't'") == [(neighbour,)]
    assert any("labels for some of the speech" in line for line in summary.lacks) == (neighbour == "spn")


def test_no_mark_means_no_stress_only_for_a_speaker_who_marks_it(sparse):
    def stresses(recording):
        return [is_stressed for (is_stressed,) in of(sparse, "is_stressed", "tokens", recording, "is_vowel")]

    assert stresses("bea/one_mark") == [True] + [None] * 13
    assert set(stresses("ann/padded")) == {None}
    assert stresses("cy/marks") == [True, False, True, False]


def test_two_spellings_of_a_sound_share_their_ipa_and_are_named(tmp_path):
    write(tmp_path / "corpus/a", tiers_of("ga/g,a: ga/ɡ,aː θa/θ,a"))
    build(tmp_path / "corpus", tmp_path / "w.duckdb", threads=1)
    assert rows(tmp_path / "w.duckdb", "select distinct ipa from tokens order by all") == [
        ("a",), ("aː",), ("ɡ",), ("θ",),
    ]  # fmt: skip
    assert "a: and aː, g and ɡ" in str(rows(tmp_path / "w.duckdb", "select message from ingest_problems"))
