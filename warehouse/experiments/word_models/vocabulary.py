"""A vocabulary: its words, their other spellings, and the groups of neighbours that context questions ask about."""

import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from coartic.ingest.errors import CoarticError, InputError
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
    def _known(self) -> dict[str, str]:
        return {fold(spelling): word for spelling, word in [*self.spellings.items(), *((w, w) for w in self.words)]}

    def read(self, transcript: str) -> tuple[str, ...] | None:
        """Return a transcript's words, or None if any is foreign. `2024` and `二零` are a word a character."""
        words: list[str] = []
        for token in tokens_of(transcript):
            parts = [token] if token in self._known else self._parts(token)
            if not all(part in self._known for part in parts):
                return None
            words += [self._known[part] for part in parts]
        return tuple(words)

    def _parts(self, token: str) -> list[str]:
        return [part for piece in token.split("-") for part in ([piece] if piece in self._known else piece)]


def fold(word: str) -> str:
    return unicodedata.normalize("NFKC", word).lower()


def tokens_of(transcript: str) -> list[str]:
    """Split a transcript into lower-case words, without punctuation other than inner hyphens and apostrophes."""
    text = fold(transcript).replace("’", "'")
    spaced = "".join(" " if unicodedata.category(c).startswith("P") and c not in "'-" else c for c in text)
    return [word for token in spaced.split() if (word := token.strip("'-"))]


def questions_from_sounds(pronunciations: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Group words by their last phone and by their first, as the paper groups digits by final and initial."""
    groups = defaultdict(list)
    for word, phones in pronunciations.items():
        groups[f"ends in {phones[-1]}"].append(word)
        groups[f"starts with {phones[0]}"].append(word)
    return dict(groups)


def load_vocabulary(name: str | Path) -> Vocabulary:
    """Read a shipped vocabulary by its name, or any other from its TOML file."""
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.toml"))}
    path = shipped.get(str(name), Path(name))
    if not path.is_file():
        raise InputError(path, f"there is no such vocabulary; name a TOML file, or one of {', '.join(shipped)}")
    try:
        table = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(path, f'expected TOML such as words = ["yes", "no"]: {error}') from error
    words = _texts(path, "words", table.pop("words", None))
    spellings, contexts = table.pop("spellings", {}), table.pop("contexts", {})
    if (
        table
        or not isinstance(spellings, dict)
        or not isinstance(contexts, dict)
        or contexts.keys() - {"left", "right"}
    ):
        raise InputError(path, "expected only `words`, [spellings], and [contexts] with `left` and `right`")
    others = [(other, word) for word in spellings for other in _texts(path, f"spellings.{word}", spellings[word])]
    questions = {
        f"{side} {number}": _texts(path, f"each group of contexts.{side}", group)
        for side, groups in contexts.items()
        for number, group in enumerate(groups if isinstance(groups, list) else [groups], 1)
    }
    if strangers := sorted(set(spellings).union(*questions.values()) - set(words)):
        raise InputError(path, f"{quoted(strangers[0])} is not among `words`; add it there")
    written = [*words, *(other for other, _ in others)]
    for text in written:
        if tokens_of(text) != [fold(text)] or sum(fold(text) == fold(other) for other in written) > 1:
            raise InputError(path, f"{quoted(text)} must be one word, without punctuation, and be listed only once")
    return Vocabulary(tuple(words), dict(others), questions)


def _texts(path: Path, name: str, value: object) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise InputError(path, f'{name} must be a list of words in quotes, such as ["one", "2"]')
    return value
