"""Kaldi's standard monophone and delta-triphone recipe, as a peer.

It has the usual iterations, beams and scales. Features are computed once and not piped anew at each iteration, and
phones have no word positions: both make Kaldi faster.
"""

import math
import os
from collections import Counter
from functools import cache
from typing import NamedTuple

import soundfile

from coartic.ingest.audio import read_samples
from coartic.ingest.corpus.finding import find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.phonology.lexicon import read_lexicon

PAUSE = "<pause>"
SCALES = "--transition-scale=1.0 --acoustic-scale=0.1 --self-loop-scale=0.1"
MONOPHONE_REALIGNMENTS = {*range(1, 11), 12, 14, 16, 18, 20, 23, 26, 29, 32, 35, 38}
TRIPHONE_REALIGNMENTS = {10, 20, 30}


class Item(NamedTuple):
    source: object
    speaker: str
    words: list

    @property
    def key(self):
        return self.source.name.replace("/", "-")


class Kaldi:
    """A folder of Kaldi's files. Each step returns its CPU seconds. `lexicon` maps a word to its phone lists.

    Silence is optional between words, unless the lexicon has the word PAUSE, which the transcripts must then mark.
    """

    def __init__(self, bench, name, lexicon):
        self.bench, self.folder = bench, bench.work / name
        self.folder.mkdir()
        self.environment = os.environ | {"PATH": f"{bench.kaldi}:{os.environ['PATH']}", "OMP_NUM_THREADS": "1"}
        self.phones = [
            "<eps>",
            "SIL",
            *sorted({phone for ways in lexicon.values() for way in ways for phone in way} - {"SIL"}),
        ]
        self.words = ["<eps>", *sorted(lexicon)]
        self._write_language(lexicon)

    def run(self, *commands):
        """Run shell commands in the folder, and return their Timing."""
        command = ["bash", "-e", "-o", "pipefail", "-c", "\n".join(commands)]
        return self.bench.process(command, cwd=self.folder, env=self.environment)

    def add_set(self, name, items):
        """Write NAME.ark, the features with each speaker's mean removed, and NAME.text."""
        items = sorted(items, key=lambda item: item.key)
        for item in items:
            samples = read_samples(item.source, 16000).astype("int16")
            soundfile.write(self.folder / f"{item.key}.wav", samples, 16000)
        speakers = {item.speaker: [] for item in items}
        for item in items:
            speakers[item.speaker].append(item.key)
        self._write(f"{name}.scp", [(item.key, f"{item.key}.wav") for item in items])
        self._write(f"{name}.utt2spk", [(item.key, item.speaker) for item in items])
        self._write(f"{name}.spk2utt", [(speaker, *keys) for speaker, keys in speakers.items()])
        known = {word: number for number, word in enumerate(self.words)}
        self._write(
            f"{name}.text", [(item.key, *(known[word] for word in item.words if word in known)) for item in items]
        )
        return self.run(
            f"compute-mfcc-feats --use-energy=false scp:{name}.scp ark,scp:raw.ark,raw.scp",
            f"compute-cmvn-stats --spk2utt=ark:{name}.spk2utt scp:raw.scp ark:means.ark",
            f"apply-cmvn --utt2spk=ark:{name}.utt2spk ark:means.ark scp:raw.scp ark:-"
            f" | add-deltas ark:- ark:{name}.ark",
        ).cpu

    def train(self, leaves, gaussians):
        """Train final.mdl and tree on the set `train`."""
        n_phones = len(self.phones) - 1
        self._write("sets", [(phone,) for phone in range(1, n_phones + 1)])
        self._write("roots", [("shared", "split", phone) for phone in range(1, n_phones + 1)])
        return self.run(
            "subset-feats --n=10 ark:train.ark ark:few.ark",
            "gmm-init-mono --train-feats=ark:few.ark topo 39 final.mdl tree",
            self._compile("train"),
            "align-equal-compiled ark:train.fsts ark:train.ark ark:train.ali",
            self._estimate("--min-gaussian-occupancy=3"),
            *self._iterate(40, MONOPHONE_REALIGNMENTS, 3 * n_phones, 1000, 30),
            self._align("train"),
            "acc-tree-stats --ci-phones=1 final.mdl ark:train.ark ark:train.ali tree.acc",
            "cluster-phones tree.acc sets questions",
            "compile-questions topo questions questions.qst",
            f"build-tree --max-leaves={leaves} tree.acc roots questions.qst topo tree",
            "mv final.mdl mono.mdl",
            "gmm-init-model --write-occs=occs tree tree.acc topo final.mdl",
            f"gmm-mixup --mix-up={leaves} final.mdl occs final.mdl",
            "convert-ali mono.mdl final.mdl tree ark:train.ali ark:new.ali; mv new.ali train.ali",
            self._compile("train"),
            *self._iterate(35, TRIPHONE_REALIGNMENTS, leaves, gaussians, 25),
        ).cpu

    def align(self, name):
        """Align a set, and write its phones in NAME.ctm."""
        ctm = f"ali-to-phones --ctm-output final.mdl ark:{name}.ali {name}.ctm"
        return self.run(self._compile(name), self._align(name), ctm).cpu

    def make_loop(self):
        """Write HCLG.fst, for a flat loop of the words."""
        cost = math.log(len(self.words) - 1)
        self._write("G.txt", [*((0, 0, word, word, cost) for word in range(1, len(self.words))), (0,)])
        return self.run(
            "fstcompile G.txt | fsttablecompose L_disambig.fst - | fstdeterminizestar --use-log=true"
            " | fstminimizeencoded | fstpushspecial > LG.fst",
            "fstcomposecontext --context-size=3 --central-position=1 --read-disambig-syms=disambig ilabels LG.fst"
            " | fstarcsort > CLG.fst",
            "make-h-transducer --disambig-syms-out=tids --transition-scale=1.0 ilabels tree final.mdl > Ha.fst",
            "fsttablecompose Ha.fst CLG.fst | fstdeterminizestar --use-log=true | fstrmsymbols tids | fstrmepslocal"
            " | fstminimizeencoded | add-self-loops --self-loop-scale=0.1 --reorder=true final.mdl > HCLG.fst",
        ).cpu

    def decode(self, name):
        """Write the lattices of a set in NAME.lat."""
        options = "--max-active=7000 --beam=13 --lattice-beam=6 --acoustic-scale=0.083333 --allow-partial=true"
        return self.run(f"gmm-latgen-faster {options} final.mdl HCLG.fst ark:{name}.ark ark:{name}.lat").cpu

    def best_paths(self, name, weight):
        """Return each key's words, with the grammar weighted so."""
        text = self.run(f"lattice-best-path --acoustic-scale={1 / weight} ark:{name}.lat ark,t:-").result
        paths = {key: [self.words[int(word)] for word in words] for key, *words in map(str.split, text.splitlines())}
        return {key: [word for word in words if word != PAUSE] for key, words in paths.items()}

    def _iterate(self, n_iterations, realignments, first_size, last_size, n_growing):
        for iteration in range(1, n_iterations):
            if iteration in realignments:
                yield self._align("train", beam=6 if iteration == 1 else 10)
            size = first_size + min(iteration - 1, n_growing) * ((last_size - first_size) // n_growing)
            yield self._estimate(f"--mix-up={size}")

    def _estimate(self, options):
        accumulate = "gmm-acc-stats-ali final.mdl ark:train.ark ark:train.ali acc"
        return f"{accumulate}; gmm-est {options} --power=0.25 final.mdl acc final.mdl"

    def _compile(self, name):
        return f"compile-train-graphs tree final.mdl L.fst ark:{name}.text ark:{name}.fsts"

    def _align(self, name, beam=10):
        beams = f"--beam={beam} --retry-beam={4 * beam}"
        return f"gmm-align-compiled {SCALES} {beams} final.mdl ark:{name}.fsts ark:{name}.ark ark:{name}.ali"

    def _write_language(self, lexicon):
        n_phones = len(self.phones) - 1
        states = " ".join(
            f"<State> {state} <PdfClass> {state} <Transition> {state} 0.75 <Transition> {state + 1} 0.25 </State>"
            for state in range(3)
        )
        phones = " ".join(map(str, range(1, n_phones + 1)))
        entry = f"<TopologyEntry> <ForPhones> {phones} </ForPhones> {states} <State> 3 </State> </TopologyEntry>"
        self._write("topo", [("<Topology>", entry, "</Topology>")])
        entries = [
            (word, [self.phones.index(phone) for phone in way]) for word in self.words[1:] for way in lexicon[word]
        ]
        # A pronunciation that starts another, or equals one, ends in a mark of its own.
        marked, seen = [], Counter()
        for word, way in entries:
            seen[tuple(way)] += 1
            is_ambiguous = sum(other[: len(way)] == way for _, other in entries) > 1
            marked.append((word, way + [n_phones + seen[tuple(way)]] * is_ambiguous))
        self._write("disambig", [(n_phones + mark,) for mark in range(1, max(seen.values()) + 1)])
        for name, listed in (("L", entries), ("L_disambig", marked)):
            self._write("L.txt", self._lexicon_arcs(listed))
            self.run(f"fstcompile L.txt | fstarcsort --sort_type=olabel > {name}.fst")

    def _lexicon_arcs(self, entries):
        """State 1 lies between words, and state 2 before an optional silence."""
        onward = [(1, 0)] if PAUSE in self.words else [(1, math.log(2)), (2, math.log(2))]
        arcs, free = [*((0, state, 0, 0, cost) for state, cost in onward), (2, 1, 1, 0)], 3
        for word, phones in entries:
            state, label = 1, self.words.index(word)
            for phone in phones[:-1]:
                arcs.append((state, free, phone, label))
                state, label, free = free, 0, free + 1
            arcs += [(state, target, phones[-1], label, cost) for target, cost in onward]
        return [*arcs, (1,)]

    def _write(self, name, rows):
        (self.folder / name).write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))


@cache
def an4_system(bench, step=1):
    """Return Kaldi trained on AN4 (every `step`th file) with HCLG.fst and the set `test`, and the test's Items."""
    root = bench.data("an4")
    lexicon = read_lexicon(root / "etc" / "an4.dic")
    sets = {"an4_train": [], "an4_test": []}
    for source in find_corpus(root).sources[::step]:
        [voice] = read_recording(source, CorpusOptions()).voices
        words = [word for utterance in voice.utterances for word in lexicon.words_of(utterance.label)]
        sets[source.split].append(Item(source, voice.speaker, words))
    ways = {word.lower(): [way.phones for way in known] for word, known in lexicon.entries.items()}
    kaldi = Kaldi(bench, "kaldi-an4", ways)
    kaldi.add_set("train", sets["an4_train"])
    kaldi.add_set("test", sets["an4_test"])
    kaldi.train(leaves=500, gaussians=4000 // step)
    kaldi.make_loop()
    return kaldi, sets["an4_test"]
