"""Writes small corpora in each format, sharing no code with the readers. Times are in seconds."""

import struct
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import soundfile

from coartic.ingest.corpus.finding import find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.errors import InputError

PHONES = [(0, 0.1, "sil"), (0.1, 0.2, "k"), (0.2, 0.4, "a"), (0.4, 0.5, "t")]
WORDS = [(0.1, 0.5, "cat")]


def put(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def put_audio(path, seconds=0.5, rate=16000, channels=1, **options):
    """Write noise whose level in channel `n` is `n` times that in the first, and return its samples."""
    noise = np.random.default_rng(0).integers(-2000, 2000, round(seconds * rate))
    samples = (noise[:, None] * np.arange(1, channels + 1)).astype(np.int16)
    put(path, b"")
    soundfile.write(
        path, samples / 32768 if options.get("subtype") in ("FLOAT", "DOUBLE") else samples, rate, **options
    )
    return samples


def put_pair(stem, tiers=None, seconds=0.5, **audio):
    put_audio(f"{stem}.wav", seconds, **audio)
    put(f"{stem}.TextGrid", textgrid({"phones": PHONES} if tiers is None else tiers))


def read_all(root, needs=None, **settings):
    """Return a corpus's recordings by name, and every problem."""
    options = CorpusOptions(**settings)
    corpus = find_corpus(root, options)
    recordings, problems = {}, list(corpus.problems)
    for source in corpus.sources:
        try:
            recordings[source.name] = read_recording(source, options, needs)
            problems += recordings[source.name].problems
        except InputError as error:
            problems.append(error.as_problem())
    return recordings, problems


def read_one(root, needs=None, **settings):
    recordings, problems = read_all(root, needs, **settings)
    assert len(recordings) == 1, problems
    return next(iter(recordings.values()))


def refusal(root, needs="phones", **settings):
    recordings, problems = read_all(root, needs, **settings)
    assert not recordings
    [problem] = problems
    assert problem.severity == "error"
    return problem


def spans(items):
    return [(item[0] / 1e7, item[1] / 1e7, item[2]) for item in items]


def _quote(text):
    return '"' + text.replace('"', '""') + '"'


def textgrid(tiers, form="long"):
    tiers = list(tiers.items() if isinstance(tiers, dict) else tiers)
    end = max((row[1] for _, rows in tiers for row in rows), default=1)
    if form == "binary":
        return _binary_textgrid(tiers, end)
    if form == "chronological":
        lines = [
            '"Praat chronological TextGrid text file"',
            f'0 {end}   ! Time "domain".',
            f"{len(tiers)}   ! 1 or more",
        ]
        lines += [f'"IntervalTier" {_quote(name)} 0 {end}' for name, _ in tiers]
        rows = sorted(((row, n) for n, (_, rows) in enumerate(tiers, 1) for row in rows), key=lambda item: item[0][0])
        return "\n".join(lines + [f"\n! tier:\n{n} {a} {b}\n{_quote(label)}" for (a, b, label), n in rows])
    fields = [("xmin = ", 0), ("xmax = ", end), ("tiers? ", "<exists>"), ("size = ", len(tiers)), ("item []:", "")]
    for number, (name, rows) in enumerate(tiers, 1):
        fields += [(f"item [{number}]:", ""), ("class = ", '"IntervalTier"'), ("name = ", _quote(name))]
        fields += [("xmin = ", 0), ("xmax = ", end), ("intervals: size = ", len(rows))]
        for index, (start, stop, label) in enumerate(rows, 1):
            fields += [(f"intervals [{index}]:", ""), ("xmin = ", start), ("xmax = ", stop), ("text = ", _quote(label))]
    shape = {"long": "    {}{} \n", "short": "{1}\n", "tabs": "\t\t{}{}\n", "comments": '{}{} ! 3 "x"\n'}[form]
    return 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n' + "".join(shape.format(*field) for field in fields)


def _binary_textgrid(tiers, end):
    def string(text):
        if text.isascii():
            return struct.pack(">H", len(text)) + text.encode()
        return struct.pack(">HH", 0xFFFF, len(text)) + text.encode("utf-16-be")

    data = b"ooBinaryFile\x08TextGrid" + struct.pack(">dd?I", 0, end, True, len(tiers))
    for name, rows in tiers:
        data += b"\x0cIntervalTier" + string(name) + struct.pack(">ddI", 0, end, len(rows))
        data += b"".join(struct.pack(">dd", start, stop) + string(label) for start, stop, label in rows)
    return data


def timed(rows, scale=1e7):
    """Return HTK's lines, or with a sample rate as `scale` TIMIT's, or with None lines in seconds."""
    times = [(a, b) if scale is None else (round(a * scale), round(b * scale)) for a, b, _ in rows]
    return "".join(f"{a} {b} {row[2]}\n" for (a, b), row in zip(times, rows, strict=True))


def xwaves(rows):
    return "separator ;\nnfields 1\n#\n" + "".join(f"    {end:.7f} 121 {label}\n" for _, end, label in rows)


def full_context(rows, states=0):
    """Return HTS labels, each divided into `states` if that is not 0."""
    names = ["x", "x", *(row[2] for row in rows), "x", "x"]
    lines = []
    for index, (start, end, _) in enumerate(rows):
        label = "{}^{}-{}+{}={}@1_2/A:0_0_0/B:1-1-2@1-1&1-4#1-3$1-4!0-1;0-1|aa/C:1+1+2".format(
            *names[index : index + 5]
        )
        edges = np.linspace(start, end, (states or 1) + 1)
        lines += [(edges[n], edges[n + 1], f"{label}[{n + 2}]" if states else label) for n in range(states or 1)]
    return timed(lines)


def mlf(entries):
    return "#!MLF!#\n" + "".join(f'"*/{name}.lab"\n{body}.\n' for name, body in entries.items())


def ctm(name, rows, channel="1"):
    return "".join(f"{name} {channel} {start:.7f} {end - start:.7f} {label}\n" for start, end, label in rows)


def elan(tiers, participants=None):
    times = sorted({time for rows in tiers.values() for row in rows for time in row[:2]})
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{time}" TIME_VALUE="{round(time * 1000)}"/>\n' for time in times)
    body = ""
    for number, (name, rows) in enumerate(tiers.items()):
        body += f"<TIER TIER_ID={quoteattr(name)} PARTICIPANT={quoteattr((participants or {}).get(name, ''))}>\n"
        for index, (start, end, label) in enumerate(rows):
            body += f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{number}_{index}" TIME_SLOT_REF1="t{start}" '
            body += f'TIME_SLOT_REF2="t{end}"><ANNOTATION_VALUE>{escape(label)}</ANNOTATION_VALUE>'
            body += "</ALIGNABLE_ANNOTATION></ANNOTATION>\n"
        body += "</TIER>\n"
    return f"<ANNOTATION_DOCUMENT>\n<TIME_ORDER>\n{slots}</TIME_ORDER>\n{body}</ANNOTATION_DOCUMENT>\n"


def htk_features(values, step=100_000, order=">", kind=9, compressed=False, checksum=False):
    values = np.asarray(values, np.float32)
    rows, columns = values.shape
    body, row_bytes = values.astype(order + "f4").tobytes(), 4 * columns
    if compressed:
        low, high = values.min(0), values.max(0)
        scale, bias = 2 * 32767 / (high - low), (high + low) * 32767 / (high - low)
        shorts = np.round(values * scale - bias).astype(order + "i2")
        body, row_bytes, rows = (
            np.stack([scale, bias]).astype(order + "f4").tobytes() + shorts.tobytes(),
            2 * columns,
            rows + 4,
        )
    if checksum:
        total = 0
        for word in np.frombuffer(body, order + "u2").tolist():
            total = (total * 65536 + word) % 36897
        body += struct.pack(order + "H", total)
    return struct.pack(order + "iiHH", rows, step, row_bytes, kind | 0o2000 * compressed | 0o10000 * checksum) + body


def kaldi_matrix(values, kind="FM"):
    values = np.asarray(values)
    if kind == "text":
        return (" [" + "".join("\n  " + " ".join(map(repr, row)) + " " for row in values.tolist()) + "]\n").encode()
    if kind in ("FM", "DM"):
        sizes = struct.pack("<bibi", 4, len(values), 4, values.shape[1])
        return f"\0B{kind} ".encode() + sizes + values.astype("<f4" if kind == "FM" else "<f8").tobytes()
    cell, low, span = "<u2" if kind == "CM2" else "u1", values.min(), np.ptp(values)
    codes = np.round((values - low) / span * np.iinfo(cell).max).astype(cell)
    return f"\0B{kind} ".encode() + struct.pack("<ffii", low, span, *values.shape) + codes.tobytes()
