"""The demo's speakers, sounds, words and sentence patterns."""

from typing import NamedTuple


class Speaker(NamedTuple):
    """A synthetic speaker."""

    name: str
    sex: str
    pitch: float  # in Hz
    formant_scale: float  # multiplies every formant, as a shorter vocal tract does
    tempo: float  # divides every duration


class Sound(NamedTuple):
    """A phone at rest. `level` is in dB below an open vowel, and `voicing` is the pulses' share of the source.

    `damping` widens the formants. Frication adds a broad peak of `peak_db` at `peak_hz`.
    """

    formants: tuple[float, float, float]
    ms: float
    level: float
    voicing: float = 1.0
    damping: float = 1.0
    peak_hz: float = 3000.0
    peak_db: float = 0.0


SPEAKERS = (
    Speaker("synth_f1", "female", 195, 1.14, 1.0),
    Speaker("synth_f2", "female", 225, 1.18, 1.08),
    Speaker("synth_m1", "male", 105, 1.0, 1.05),
    Speaker("synth_m2", "male", 130, 1.04, 0.94),
)

VOWELS = {
    "IY": Sound((290, 2280, 3000), 130, -4),
    "IH": Sound((410, 1980, 2600), 105, -3),
    "EH": Sound((550, 1800, 2500), 115, -1),
    "AE": Sound((690, 1680, 2420), 150, 0),
    "AA": Sound((740, 1120, 2460), 150, 0),
    "AO": Sound((570, 850, 2420), 150, -1),
    "AH": Sound((620, 1240, 2400), 110, -1),
    "UH": Sound((440, 1050, 2260), 105, -3),
    "UW": Sound((310, 900, 2240), 135, -4),
    "ER": Sound((480, 1350, 1720), 140, -2),
}
SCHWA = Sound((500, 1450, 2500), 80, -5)
CONSONANTS = {
    "W": Sound((300, 640, 2200), 85, -9),
    "Y": Sound((250, 2350, 3150), 85, -10),
    "L": Sound((350, 1100, 2900), 80, -8),
    "R": Sound((340, 1050, 1450), 80, -8),
    "M": Sound((250, 1000, 2200), 85, -11, damping=2.5, peak_hz=1500, peak_db=-8),
    "N": Sound((250, 1600, 2700), 80, -11, damping=2.5, peak_hz=900, peak_db=-8),
    "B": Sound((220, 900, 2200), 80, -20, voicing=0.97, damping=4, peak_hz=800, peak_db=8),
    "D": Sound((220, 1750, 2700), 75, -20, voicing=0.97, damping=4, peak_hz=4000, peak_db=20),
    "G": Sound((220, 2000, 2350), 80, -20, voicing=0.97, damping=4, peak_hz=2000, peak_db=16),
    "Z": Sound((260, 1600, 2700), 95, -15, voicing=0.7, damping=4, peak_hz=6000, peak_db=42),
    "P": Sound((300, 900, 2200), 90, -26, voicing=0, damping=5, peak_hz=1000, peak_db=14),
    "T": Sound((300, 1750, 2700), 85, -23, voicing=0, damping=5, peak_hz=4000, peak_db=34),
    "K": Sound((300, 2000, 2350), 90, -23, voicing=0, damping=5, peak_hz=2000, peak_db=28),
    "F": Sound((320, 1050, 2250), 100, -25, voicing=0, damping=8, peak_hz=7500, peak_db=26),
    "S": Sound((320, 1600, 2700), 110, -15, voicing=0, damping=5, peak_hz=6200, peak_db=52),
    "SH": Sound((320, 1900, 2600), 115, -13, voicing=0, damping=5, peak_hz=3100, peak_db=42),
}
PAUSE = Sound((500, 1500, 2500), 200, -46, voicing=0, damping=12)

_ENTRIES = """
    a AH0, and AH0 N D, ball B AO1 L, big B IH1 G, bird B ER1 D, black B L AE1 K, blue B L UW1, book B UH1 K,
    cat K AE1 T, cook K UH1 K, deep D IY1 P, dog D AO1 G, duck D AH1 K, feeds F IY1 D Z, fish F IH1 SH,
    gets G EH1 T S, good G UH1 D, goose G UW1 S, green G R IY1 N, lemon L EH1 M AH0 N, machine M AH0 SH IY1 N,
    moon M UW1 N, needs N IY1 D Z, odd AA1 D, one W AH1 N, pot P AA1 T, red R EH1 D, sad S AE1 D, sees S IY1 Z,
    ship SH IH1 P, small S M AO1 L, some S AH1 M, stops S T AA1 P S, wagon W AE1 G AH0 N, wants W AA1 N T S,
    water W AO1 T ER0, weak W IY1 K, wet W EH1 T, wins W IH1 N Z, wolf W UH1 L F, worm W ER1 M, yard Y AA1 R D
"""
LEXICON = {word: phones for word, *phones in map(str.split, _ENTRIES.split(","))}

_ARTICLES = "a a one some"
_ADJECTIVES = "big black blue deep good green odd red sad small weak wet"
_NOUNS = "ball bird book cat cook dog duck fish goose lemon machine moon pot ship wagon water wolf worm yard"
_VERBS = "feeds gets needs sees stops wants wins"
PAUSE_MARK = ","

# A sentence takes one word from each slot of a pattern.
PATTERNS = (
    (_ARTICLES, _ADJECTIVES, _NOUNS, _VERBS, _ARTICLES, _ADJECTIVES, _NOUNS),
    (_ARTICLES, _NOUNS, _VERBS, _ARTICLES, _NOUNS, PAUSE_MARK, "and", _ADJECTIVES, _NOUNS),
    (_ADJECTIVES, _NOUNS, PAUSE_MARK, _ARTICLES, _NOUNS, _VERBS, _ADJECTIVES, _NOUNS),
)


def sound_of(label: str) -> Sound:
    """Return the sound of an ARPAbet label with its stress, or of the empty label of a pause."""
    special = {"": PAUSE, "AH0": SCHWA}
    return special.get(label) or CONSONANTS.get(label) or VOWELS[label[:-1]]
