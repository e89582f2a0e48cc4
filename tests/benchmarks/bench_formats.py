"""A build of one long label file in each format, with 40,000 phones (83 minutes) and with ten times as many.

The labels are made up, and have no audio. `bench_reading` has TextGrids beside a peer.
"""

import json
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import xlsxwriter

from tests.benchmarks.corpora import made
from tests.benchmarks.interfaces import job, record_jobs
from tests.ingest.writers import put, xwaves

PHONES, SECONDS = 40_000, 0.125
RATE = 16_000
WORD, SENTENCE = "kata", 8  # a sentence has so many words


def run(bench):
    record_jobs(bench, jobs)


def jobs(size, out):
    folders = sorted(made(f"formats-{size}", partial(write_apart, size)).iterdir())
    return {folder.name: job("build", folder, db=out / f"{folder.name}.duckdb") for folder in folders}


def write_apart(size, root):
    """A timed process's peak memory starts from this one's, so another writes the files."""
    with ProcessPoolExecutor(1) as writer:
        writer.submit(write_all, size, root).result()


def write_all(size, root):
    phones = [(n * SECONDS, (n + 1) * SECONDS, WORD[n % len(WORD)]) for n in range(PHONES * size)]
    words = joined(phones, len(WORD), WORD)
    sentences = joined(phones, len(WORD) * SENTENCE, " ".join([WORD] * SENTENCE))
    mfa(phones, words, root / "MFA/a.json")
    emu(phones, words, root / "emuDB/a_annot.json")
    partitur(phones, words, root / "Partitur/a.par")
    excel(phones, root / "Excel/a.xlsx")
    subtitles(sentences, root / "subtitles/a.srt")
    whisper(words, sentences, root / "Whisper/a.json")
    lhotse(phones, sentences, root / "Lhotse/supervisions.jsonl")
    # With no audio, a .txt is read only beside other labels.
    tabbed(sentences, root / "FAVE and xwaves/a.txt")
    put(root / "FAVE and xwaves/a.lab", xwaves(phones))


def joined(phones, count, label):
    return [(first[0], last[1], label) for first, last in zip(phones[::count], phones[count - 1 :: count], strict=True)]


def in_samples(start, end):
    """Return the first sample, and the number of those after it."""
    return round(start * RATE), round((end - start) * RATE) - 1


def mfa(phones, words, path):
    tiers = {name: {"type": "interval", "entries": rows} for name, rows in (("words", words), ("phones", phones))}
    put(path, json.dumps({"start": 0, "end": phones[-1][1], "tiers": tiers}))


def emu(phones, words, path):
    segments = []
    for number, (start, end, label) in enumerate(phones):
        first, more = in_samples(start, end)
        labels = [{"name": "Phonetic", "value": label}]
        segments.append({"id": number, "sampleStart": first, "sampleDur": more, "labels": labels})
    items = [{"id": len(phones) + n, "labels": [{"name": "ORT", "value": WORD}]} for n in range(len(words))]
    levels = [
        {"name": "ORT", "type": "ITEM", "items": items},
        {"name": "Phonetic", "type": "SEGMENT", "items": segments},
    ]
    links = [{"fromID": len(phones) + n // len(WORD), "toID": n} for n in range(len(phones))]
    put(path, json.dumps({"name": "a", "annotates": "a.wav", "sampleRate": RATE, "levels": levels, "links": links}))


def partitur(phones, words, path):
    lines = ["LHD: Partitur 1.3", f"SAM: {RATE}", "LBD:", *(f"ORT: {n} {WORD}" for n in range(len(words)))]
    for number, (start, end, label) in enumerate(phones):
        first, more = in_samples(start, end)
        lines.append(f"MAU: {first} {more} {number // len(WORD)} {label}")
    put(path, "\n".join(lines))


def excel(phones, path):
    path.parent.mkdir()
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([("recording", "start", "end", "phone"), *(("a", *phone) for phone in phones)]):
            sheet.write_row(number, 0, row)


def subtitles(sentences, path):
    def clock(seconds):
        return f"{seconds // 3600:02.0f}:{seconds // 60 % 60:02.0f}:{seconds % 60:02.0f},000"

    cues = (f"{n}\n{clock(start)} --> {clock(end)}\n{text}\n" for n, (start, end, text) in enumerate(sentences, 1))
    put(path, "\n".join(cues))


def whisper(words, sentences, path):
    timed = [{"start": start, "end": end, "word": word} for start, end, word in words]
    segments = [
        {"start": start, "end": end, "text": text, "words": timed[n * SENTENCE : (n + 1) * SENTENCE]}
        for n, (start, end, text) in enumerate(sentences)
    ]
    put(path, json.dumps({"segments": segments}))


def tabbed(sentences, path):
    put(path, "".join(f"K\tKim\t{start}\t{end}\t{text}\n" for start, end, text in sentences))


def lhotse(phones, sentences, path):
    count, lines = len(WORD) * SENTENCE, []
    for number, (start, end, text) in enumerate(sentences):
        own = [[label, time, SECONDS] for time, _, label in phones[number * count : (number + 1) * count]]
        turn = {"id": f"u{number}", "recording_id": "a", "start": start, "duration": end - start, "channel": 0}
        lines.append(json.dumps({**turn, "text": text, "alignment": {"phone": own}}))
    put(path, "\n".join(lines))
