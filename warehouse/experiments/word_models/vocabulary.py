"""A vocabulary: its words, their other spellings, and the groups of neighbours that context questions ask about."""

import tomllib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse
from pathlib import Path

from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.files import StrPath
from coartic.ingest.phonology.labels import kind_of
from coartic.ingest.phonology.words import Known, is_ordinary_word, is_punctuation, is_tag, plain_word, words_of
from coartic.ingest.text import quoted, read_text

SHIPPED = Path(__file__).parent / "vocabularies"
SILENCE = "(silence)"  # no transcript's word has brackets
MAX_WORDS = 300  # a loop of words in context grows with the square


@dataclass(frozen=True)
class Vocabulary:
    """`spellings` maps another way to write a word to the word. `questions` names sets of words."""

    words: tuple[str, ...]
    spellings: Mapping[str, str] = field(default_factory=dict)
    questions: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not 2 <= len(self.words) <= MAX_WORDS:
            raise CoarticError(
                f"whole-word models need 2 to {MAX_WORDS} different words, not {len(self.words):,}; "
                "list the words to use with --vocabulary"
            )

    @property
    def symbols(self) -> tuple[str, ...]:
        """The units of every model: the words, then silence."""
        return (*self.words, SILENCE)

    @cached_property
    def _word_by_spelling(self) -> dict[str, str]:
        spellings = {**self.spellings, **{word: word for word in self.words}}
        return {_folded(spelling): word for spelling, word in spellings.items()}

    def read(self, transcript: str) -> tuple[str, ...] | None:
        """Return a transcript's words, or None if it has a tag such as `[laughter]` or a word that is not listed."""
        tokens = _spoken_words(transcript, self._words_in)
        if tokens is None:
            return None
        readings = [self._words_in(token) for token in tokens]
        return tuple(word for words in readings for word in words) if all(readings) else None

    def _words_in(self, token: str) -> list[str]:
        """Return the words that a token spells, or none. `four-two`, `42` and `四二` are each two words."""
        known = self._word_by_spelling
        if token in known:
            return [known[token]]
        parts: list[str] = []
        for piece in token.split("-"):
            parts += [piece] if piece in known else filterfalse(is_punctuation, piece)
        return [known[part] for part in parts] if all(part in known for part in parts) else []


def read_any_words(transcript: str) -> tuple[str, ...] | None:
    """Return a transcript's words where no vocabulary is given, or None if it has a tag such as `[laughter]`."""
    return _spoken_words(transcript, is_ordinary_word)


def _spoken_words(transcript: str, known: Known) -> tuple[str, ...] | None:
    """A tag for a pause is dropped. Any other marks a sound with no model, which would spoil its neighbours' models."""
    words = words_of(_folded(transcript), known)
    if any(is_tag(word) and kind_of(word) != "pause" for word in words):
        return None
    return tuple(filterfalse(is_tag, words))


def _folded(text: str) -> str:
    """Full-width digits and letters become plain ones, too."""
    return plain_word(unicodedata.normalize("NFKC", text))


def questions_from_sounds(pronunciations: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Group words by their last phone and by their first, as the paper groups digits by final and initial."""
    groups = defaultdict(list)
    for word, phones in pronunciations.items():
        groups[f"ends in {phones[-1]}"].append(word)
        groups[f"starts with {phones[0]}"].append(word)
    return dict(groups)


def load_vocabulary(name: StrPath, encoding: str | None = None) -> Vocabulary:
    """Read a shipped vocabulary by its name, or any other from its TOML file."""
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.toml"))}
    path = shipped.get(str(name), Path(name))
    if not path.is_file():
        raise InputError(path, f"there is no such vocabulary; name a TOML file, or one of {', '.join(shipped)}")
    try:
        table = tomllib.loads(read_text(path, encoding))
    except tomllib.TOMLDecodeError as error:
        raise InputError(path, f'expected TOML such as words = ["yes", "no"]: {error}') from error
    words = _texts(path, "words", table.pop("words", None))
    spellings = table.pop("spellings", {})
    contexts = table.pop("contexts", {})
    are_tables = isinstance(spellings, dict) and isinstance(contexts, dict)
    if table or not are_tables or contexts.keys() - {"left", "right"}:
        raise InputError(path, "expected only `words`, [spellings], and [contexts] with `left` and `right`")
    others = [(other, word) for word in spellings for other in _texts(path, f"spellings.{word}", spellings[word])]
    questions = {
        f"{side} {number}": _texts(path, f"each group of contexts.{side}", group)
        for side, groups in contexts.items()
        for number, group in enumerate(groups if isinstance(groups, list) else [groups], 1)
    }
    unlisted = set(spellings).union(*questions.values()) - set(words)
    if unlisted:
        raise InputError(path, f"{quoted(min(unlisted))} is not among `words`; add it there")
    _check_spellings(path, [*words, *(other for other, _ in others)])
    return Vocabulary(tuple(words), dict(others), questions)


def _check_spellings(path: Path, spellings: list[str]) -> None:
    counts = Counter(map(_folded, spellings))
    for spelling in spellings:
        folded = _folded(spelling)
        if read_any_words(spelling) != (folded,) or counts[folded] > 1:
            raise InputError(path, f"{quoted(spelling)} must be one word, without punctuation, and be listed only once")


def _texts(path: Path, name: str, value: object) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise InputError(path, f'{name} must be a list of words in quotes, such as ["one", "2"]')
    return value
