"""Plan the demo's recordings: the truth that the audio is then made from."""

from dataclasses import dataclass

import numpy as np

from coartic.ingest.demo.language import LEXICON, PATTERNS, PAUSE_MARK, SPEAKERS, Speaker, sound_of
from coartic.ingest.records import Interval
from coartic.ingest.timing import TICKS_PER_MS, TICKS_PER_SECOND

# The share of the way that a phone's formants move towards each neighbour's.
VOWEL_PULL = 0.07
CONSONANT_PULL = 0.2

_GLIDE_MS = 40
_SLOW_GLIDE_MS = 60
_SLOW_PHONES = {"W", "Y", "R", "L"}
_SHORTEST_MS = 66


@dataclass(frozen=True)
class Planted:
    """The truth of one recording. Intervals are in ticks, and a pause has the empty label.

    Each phone holds its row of `targets` (F1-F3 in Hz). Across boundary `n` everything moves in a straight line
    from `glides[n, 0]` to `glides[n, 1]` seconds, with the boundary midway. `pitch` is F0 at each phone's middle.
    """

    name: str
    speaker: Speaker
    words: list[Interval]
    phones: list[Interval]
    targets: np.ndarray
    glides: np.ndarray
    pitch: np.ndarray

    @property
    def duration(self) -> int:
        return self.phones[-1].end

    @property
    def transcript(self) -> str:
        return " ".join(word.label for word in self.words if word.label)

    def track(self, values: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """Return (times, columns): each phone holds its row of `values`, and glides to the next phone's."""
        held = np.repeat(values, 2, axis=0)[1:-1]  # at the start and the end of each glide
        return np.stack([np.interp(seconds, self.glides.ravel(), column) for column in held.T], axis=1)

    def formants_at(self, seconds: np.ndarray) -> np.ndarray:
        return self.track(self.targets, seconds)

    def voicing_at(self, seconds: np.ndarray) -> np.ndarray:
        """Return the pulses' share of the source: 1 in sonorants, 0 in pauses and voiceless phones."""
        return self.track(np.array([[sound_of(phone.label).voicing] for phone in self.phones]), seconds)[:, 0]

    def f0_at(self, seconds: np.ndarray) -> np.ndarray:
        """Return the pitch contour, which runs on unheard where there is no voicing."""
        middles = [(phone.start + phone.end) / 2 / TICKS_PER_SECOND for phone in self.phones]
        return np.interp(seconds, middles, self.pitch)


def plant_demo(recordings_per_speaker: int = 12, seed: int = 0) -> list[Planted]:
    """Return the truth of the demo, sorted by name. A larger demo begins with the recordings of a smaller one."""
    return [
        _plant(f"{speaker.name}/{speaker.name}_{n + 1:03}", speaker, np.random.default_rng([seed, index, n]))
        for index, speaker in enumerate(SPEAKERS)
        for n in range(recordings_per_speaker)
    ]


def _plant(name: str, speaker: Speaker, random: np.random.Generator) -> Planted:
    slots = (PAUSE_MARK, *PATTERNS[random.integers(len(PATTERNS))], PAUSE_MARK)
    words: list[Interval] = []
    phones: list[Interval] = []
    now = 0
    for slot in slots:
        word = "" if slot == PAUSE_MARK else _pick_word(slot, phones[-1].label, random)
        start = now
        for label in LEXICON.get(word, [""]):
            ms = max(_SHORTEST_MS, round(sound_of(label).ms / speaker.tempo * random.lognormal(0, 0.12)))
            phones.append(Interval(now, now + ms * TICKS_PER_MS, label))
            now = phones[-1].end
        words.append(Interval(start, now, word))
    labels = [phone.label for phone in phones]
    targets = _coarticulated(labels) * speaker.formant_scale * random.lognormal(0, 0.015, (len(labels), 3))
    pitch = _intonation(labels, speaker, random)
    return Planted(name, speaker, words, phones, targets, glides=_glides(phones), pitch=pitch)


def _pick_word(slot: str, last_phone: str, random: np.random.Generator) -> str:
    """Pick a word that does not repeat the last phone, as nothing could find that boundary."""
    return str(random.choice([word for word in slot.split() if LEXICON[word][0] != last_phone]))


def _coarticulated(labels: list[str]) -> np.ndarray:
    """Pull each phone towards its neighbours. A pause neither pulls nor is pulled."""
    own = np.array([sound_of(label).formants for label in labels], float)
    targets = own.copy()
    for n, label in enumerate(labels):
        pull = VOWEL_PULL if label[-1:].isdigit() else CONSONANT_PULL
        for neighbour in (n - 1, n + 1):
            if label and labels[neighbour]:
                targets[n] += pull * (own[neighbour] - own[n])
    return targets


def _glides(phones: list[Interval]) -> np.ndarray:
    slow = np.array([phone.label in _SLOW_PHONES for phone in phones])
    half = np.where(slow[:-1] | slow[1:], _SLOW_GLIDE_MS, _GLIDE_MS) / 2000
    boundaries = np.array([phone.start for phone in phones[1:]]) / TICKS_PER_SECOND
    return np.stack([boundaries - half, boundaries + half], axis=1)


def _intonation(labels: list[str], speaker: Speaker, random: np.random.Generator) -> np.ndarray:
    """Fall by four semitones through the sentence, and rise by about two on each stressed vowel."""
    accents = np.where([label.endswith("1") for label in labels], random.uniform(1, 3, len(labels)), 0)
    return speaker.pitch * 2 ** ((np.linspace(1.5, -2.5, len(labels)) + accents) / 12)
