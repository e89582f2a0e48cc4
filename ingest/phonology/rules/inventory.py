"""The phones that a rule file and a lexicon have between them, and the ways in which each is spelt."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from coartic.ingest.phonology.labels import split_stress
from coartic.ingest.phonology.phonesets import load_phone_set
from coartic.ingest.phonology.phonesets.chart import BACKNESS, HEIGHTS, PLACES
from coartic.ingest.phonology.phonesets.ipa import BROAD_CLASSES
from coartic.ingest.phonology.rules.allophones import ALLOPHONES, R_COLOURED, REDUCED_VOWEL

_FIRST_CODE = 0x100  # past every character that means something in a regular expression
# A change of features keeps a phone's value on each of these scales, unless it names the scale.
_SCALES = [
    *map(set, (BROAD_CLASSES, PLACES, HEIGHTS, BACKNESS)),
    {"voiced", "voiceless"},
    *({feature} for feature in ("round", "nasalised", "palatalised", "long")),
]


class Inventory:
    """Labels that spell the same phone share a name. ARPAbet's case and stress digits do not make another phone."""

    def __init__(
        self, declared: Sequence[Sequence[str]], ignored: Collection[str], written: Iterable[str], heard: Iterable[str]
    ) -> None:
        """`declared` lists each phone's spellings, `written` the lexicon's labels, and `heard` any other labels."""
        self.ignored = frozenset(ignored)
        self._uses = Counter(label for label in written if label not in ignored)
        self._is_arpabet = load_phone_set(self._uses).name == "arpabet"
        self._names = {self._base(spelling): self._base(group[0]) for group in declared for spelling in group}
        self._writable = self._writable_labels([spelling for group in declared for spelling in group])
        heard = list(heard)
        self.allophones = self._allophones_among(heard)
        self._names |= {self._base(label): phones[0] for label, phones in self.allophones.items()}
        labels = dict.fromkeys([*self._writable, *heard, *self.allophones])
        self.labels = [label for label in labels if label not in ignored]
        self._codes = {label: chr(_FIRST_CODE + number) for number, label in enumerate(self.labels)}
        self._codes |= dict.fromkeys(ignored, "")

    def encode(self, labels: Iterable[str]) -> str:
        """Return one character for each label that is not ignored, so that regular expressions can match phones."""
        return "".join(map(self._codes.__getitem__, labels))

    def decode(self, text: str) -> tuple[str, ...]:
        return tuple(self.labels[ord(code) - _FIRST_CODE] for code in text)

    def name(self, label: str) -> str:
        base = self._base(label)
        return self._names.get(base, base)

    def knows(self, symbol: str) -> bool:
        return any(self.name(label) == self.name(symbol) for label in self.labels)

    def matching(self, symbol: str) -> list[str]:
        """Return the labels that a phone in a rule stands for. With no stress digit, it stands for any stress."""
        name = self.name(symbol)
        stress = self._stress(symbol)
        return [label for label in self.labels if self.name(label) == name and stress in {"", self._stress(label)}]

    def spell(self, symbol: str, replacing: str = "") -> str:
        """Return a phone as the lexicon would write it, with the stress of the label that it replaces."""
        stress = self._stress(symbol) or self._stress(replacing)
        choices = [label for label in self._writable if self.name(label) == self.name(symbol)] or [symbol]
        is_ascii = all(label.isascii() for label in self._uses)

        def preference(label: str) -> tuple[bool, int, bool]:
            return self._stress(label) == stress, self._uses[label], is_ascii and label.isascii()

        return max(choices, key=preference)

    @cached_property
    def features(self) -> dict[str, frozenset[str]]:
        """The features of each phone, by name, where its alphabet is known."""
        described = load_phone_set({self.name(label) for label in self.labels}).phones
        return {name: info.features for name, info in described.items()}

    def having(self, present: set[str], absent: set[str]) -> list[str]:
        """Return the names of the phones that have all of `present` and none of `absent`."""
        return [name for name, features in self.features.items() if present <= features and not absent & features]

    def altered(self, symbol: str, present: set[str], absent: set[str]) -> str | None:
        """Return the phone that is most like this one but for these features, if there is one."""
        features = self.features.get(self.name(symbol), frozenset())
        kept = set().union(*(scale for scale in _SCALES if not scale & (present | absent)))
        distances = {name: features ^ self.features[name] for name in self.having(present, absent)}
        alike = [name for name, distance in distances.items() if not distance & kept]
        return min(alike, key=lambda name: len(distances[name]), default=None)

    def _allophones_among(self, heard: list[str]) -> dict[str, list[str]]:
        """Return the names that each narrow label may stand for. One that the lexicon or the rules use is a phone."""
        if not self._is_arpabet:
            return {}
        narrow = ALLOPHONES.keys() - set(map(self._base, self._writable))
        labels = [label for label in heard if label.upper() in narrow]
        if not labels:
            return {}
        labels += [label for label in heard if label.upper() == R_COLOURED]
        if REDUCED_VOWEL in narrow:
            labels.append(REDUCED_VOWEL)  # of a syllabic consonant
        return {label: [self.name(phone) for phone in ALLOPHONES[label.upper()]] for label in labels}

    def _writable_labels(self, declared: list[str]) -> list[str]:
        """Return the labels that a rule may write: in the lexicon's case, and with stress if the lexicon marks it."""
        labels = [*self._uses, *declared]
        if any(map(self._stress, self._uses)):
            vowels = [self._base(label) for label in labels if label[0] in "AEIOUaeiou"]
            labels += [vowel + digit for vowel in vowels for digit in "012"]
        if self._is_arpabet and all(label.islower() for label in self._uses):
            labels = [label.lower() for label in labels]
        return list(dict.fromkeys(labels))

    def _base(self, label: str) -> str:
        return self._split(label)[0]

    def _stress(self, label: str) -> str:
        return self._split(label)[1]

    def _split(self, label: str) -> tuple[str, str]:
        """In another alphabet than ARPAbet, a label in lower case such as `ai1` keeps its digit: that is a tone."""
        label = label.upper() if self._is_arpabet else label
        return split_stress(label) if label.isupper() else (label, "")
