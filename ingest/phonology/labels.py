"""What a label means: a phone with its stress and position, a pause, or unknown speech."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import repeat
from operator import add
from typing import Literal, NamedTuple, cast

from coartic.ingest.records import Interval, Phone, PhoneKind

_PAUSES = re.compile(r"(?i:|[!<\[{]?(?:sil|silence|sp|pause)[>\]}]?|pau|epi|ssil|sil[be]|h#|<p:?>|</?s>|<eps>)|[#_]")
_UNKNOWN = re.compile(
    r"(?i:spn|nsn|unk|oov|brth|(?:voc|spoken_)?noise|laughter)|LAU|LAUGH|UNKNOWN|IVER"
    r"|<[^<>]{2,}>|\[[A-Za-z_ -]{3,}\]|\{[A-Z_]{2,}\}|\+\+?[A-Za-z_]+\+\+?"
)
_POSITION = re.compile(r"(.+)_([BIES])")
_FULL_CONTEXT = re.compile(r"[^-]*[\^~][^-]*-([^+]+)\+[^=]*=.*")
_STRESSED = re.compile(r"([AEIOUaeiou][A-Za-z][Rr]?)([012])")
_TRIPHONE = re.compile(r"(?:([^-+]+)-)?([^-+]+)(?:\+([^-+]+))?")
_STATE_SUFFIX = re.compile(r"(.+)\[(\d{1,3})\]")
_VOWELS = frozenset("AA AE AH AO AW AX AXR AY EH ER EY IH IX IY OW OY UH UW UX".split())  # noqa: SIM905
_CONSONANTS = frozenset("B CH D DH DX EL EM EN F G HH JH K L M N NG NX P Q R S SH T TH V W WH Y Z ZH".split())  # noqa: SIM905
_PINYIN_TOO = {"AO", "ER"}  # on these a digit may as well be a tone
_WORD_LIKE = re.compile(r"[^\W\d_ʰ-˿]{4}|[\u3040-\u9fff]")


class _Form(NamedTuple):
    """A label taken apart in each way that might apply; the rest of its tier settles which do."""

    label: str
    bare: str  # without position or full context
    position: str | None
    left: str  # the three parts of `bare`, if it is read as a triphone
    centre: str
    right: str


class _Meaning(NamedTuple):
    """The fields of a `Phone` that follow its times."""

    label: str
    phone: str
    kind: PhoneKind
    stress: int | None
    position: str | None


def clean(label: str) -> str:
    return unicodedata.normalize("NFC", label.strip())


@lru_cache(maxsize=1 << 16)
def kind_of(label: str) -> PhoneKind:
    if _PAUSES.fullmatch(label):
        return "pause"
    return "unknown" if _UNKNOWN.fullmatch(label) else "speech"


def is_pause_word(label: str) -> bool:
    """Say whether a label of a word tier marks a pause. `pause` and `silence` are words, unless in brackets."""
    return label == "SILENCE" or (kind_of(label) == "pause" and label.lower() not in ("pause", "silence", "epi", "pau"))


def split_state(label: str) -> tuple[str, int] | None:
    """Return the model and state of a label such as `a-b+c[2]`."""
    match = _STATE_SUFFIX.fullmatch(label.strip())
    return match and (match[1], int(match[2]))


def split_triphone(name: str) -> tuple[str, str, str]:
    """Split HTK's `a-b+c`, `a-b`, `b+c` or `b`. A context that is not there is empty."""
    match = _TRIPHONE.fullmatch(name)
    return (match[1] or "", match[2], match[3] or "") if match else ("", name, "")


def split_stress(label: str) -> tuple[str, str]:
    """Split an ARPAbet vowel such as `AH0`, in either case, from its stress digit. Other labels have no digit."""
    match = _STRESSED.fullmatch(label)
    return (match[1], match[2]) if match else (label, "")


def parse_phones(intervals: Sequence[Interval]) -> list[Phone]:
    """Return the phones of one tier. Labels are judged together, since `a1` or `ax-h` alone is ambiguous."""
    return phones_of(*zip(*intervals, strict=True)) if intervals else []


def phones_of(starts: Sequence[int], ends: Sequence[int], labels: Sequence[str]) -> list[Phone]:
    """As `parse_phones`, from columns. It runs for every phone of a corpus, so the loop is left to `map`."""
    meanings = map(_meanings(labels).__getitem__, labels)
    return list(map(tuple.__new__, repeat(Phone), map(add, zip(starts, ends, strict=True), meanings)))


def role_of_labels(labels: Sequence[str]) -> Literal["phones", "words"]:
    """Tell phones from words where nothing names the tier: few phones are spelt with four letters in a row."""
    long_labels = set(filter(_is_word_like, set(labels)))
    if not long_labels:
        return "phones"
    spoken = [label for label in labels if kind_of(label) == "speech"]
    return "words" if 3 * sum(label in long_labels for label in spoken) > len(spoken) else "phones"


@lru_cache(maxsize=1 << 14)
def _is_word_like(label: str) -> bool:
    model, _ = split_state(label) or (label, 0)
    centre = _form(model).centre
    return kind_of(centre) == "speech" and bool(_WORD_LIKE.search(centre))


@lru_cache(maxsize=1 << 14)
def _form(written: str) -> _Form:
    bare = label = clean(written)
    if match := _FULL_CONTEXT.fullmatch(label):
        bare = match[1]
    position = None
    if match := _POSITION.fullmatch(bare):
        bare, position = match.groups()
    left, centre, right = split_triphone(bare) if kind_of(bare) == "speech" else ("", bare, "")
    return _Form(label, bare, position, left, centre, right)


@lru_cache(maxsize=1 << 14)
def _plain_meaning(written: str) -> _Meaning | None:
    """Return the meaning of a label that has the same one in any tier, else None."""
    form = _form(written)
    if form.left or form.right or form.bare[-1:].isdigit():
        return None
    return _Meaning(form.label, form.bare, kind_of(form.bare), None, form.position)


def _meanings(labels: Iterable[str]) -> dict[str, _Meaning]:
    distinct = set(labels)
    plain = dict(zip(distinct, map(_plain_meaning, distinct), strict=True))
    if all(plain.values()):
        return cast("dict[str, _Meaning]", plain)
    forms = {label: _form(label) for label in distinct}
    are_triphones = any(form.left for form in forms.values()) and any(form.right for form in forms.values())
    bases = {label: form.centre if are_triphones else form.bare for label, form in forms.items()}
    stressed = _stressed_vowels({base for base in bases.values() if kind_of(base) == "speech"})
    return {label: _meaning(label, base, base in stressed) for label, base in bases.items()}


@lru_cache(maxsize=1 << 14)
def _meaning(written: str, base: str, has_stress: bool) -> _Meaning:
    form = _form(written)
    if has_stress:
        vowel, stress = split_stress(base)
        return _Meaning(form.label, vowel, "speech", int(stress), form.position)
    return _Meaning(form.label, base, kind_of(base), None, form.position)


def _stressed_vowels(phones: set[str]) -> set[str]:
    """Return the phones whose last digit is ARPAbet's stress, and not a tone or part of a name."""
    vowels = {phone for phone in phones if _vowel_before_digit(phone) in _VOWELS}
    certain = {phone for phone in vowels if _vowel_before_digit(phone) not in _PINYIN_TOO}
    if any(phone.isupper() for phone in certain):
        return vowels
    all_arpabet = all(phone.upper() in _CONSONANTS or phone.upper() in _VOWELS for phone in phones - vowels)
    return vowels if all_arpabet and (certain or all(phone.isupper() for phone in vowels)) else set()


@lru_cache(maxsize=1 << 14)
def _vowel_before_digit(phone: str) -> str | None:
    vowel, stress = split_stress(phone)
    return vowel.upper() if stress else None
