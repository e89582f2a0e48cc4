"""What a label means: a phone with its stress and position, a pause, or unknown speech."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain, pairwise, repeat
from operator import add
from typing import Literal, NamedTuple, cast

from coartic.ingest.phonology.doubts import DOUBTFUL, Spelt, count_places, judge
from coartic.ingest.records import Interval, Phone, PhoneKind

_PAUSES = re.compile(
    r"(?i:|[!<\[{]?(?:sil|silence|sp|pause)[>\]}]?|pau|epi|ssil|sil[be]|h#|<p:?>|</?s>|<eps>)|[#_]"
    r"|s(?:p|il)\d|\{(?i:sl)\}|<<wip>>|<pz>|#p:|\((?:\.+|\d*\.\d+|(?i:sil|pause))\)"
)
_UNKNOWN = re.compile(
    r"(?i:spn|nsn|unk|oov|brth|(?:voc|spoken_)?noise|laughter)|LAU|LAUGH|UNKNOWN|EXCLUDE|IVER(?:[- ].+)?"
    r"|<[^<>]{2,}>|\[[A-Za-z_ -]{3,}\]|\{[A-Z_]{2,}\}|\+\+?[A-Za-z_]+\+\+?"
    r"|<<\w+>[^<>]*>|\*{3,}|\?{3,}|#[hlqrsw]:|#:k"
)
# No alphabet has these phones, but they may be words.
_UNKNOWN_AMONG_PHONES = re.compile(r"(?i:laugh|breathe?|cough|dummy|garbage|(?:in|ex)hale|xxx)|fp")
_POSITION = re.compile(r"(.+)_([BIES])")
_FULL_CONTEXT = re.compile(r"[^-]*[\^~][^-]*-([^+]+)\+[^=]*=.*")
_STRESSED = re.compile(r"([AEIOUaeiou][A-Za-z][Rr]?)([012])")
_TRIPHONE = re.compile(r"(?:([^-+]+)-)?([^-+]+)(?:\+([^-+]+))?")
_STATE_SUFFIX = re.compile(r"(.+)\[(\d{1,3})\]")
_VOWELS = frozenset("AA AE AH AO AW AX AXR AY EH ER EY IH IX IY OW OY UH UW UX".split())  # noqa: SIM905
_CONSONANTS = frozenset("B CH D DH DX EL EM EN F G HH JH K L M N NG NX P Q R S SH T TH V W WH Y Z ZH".split())  # noqa: SIM905
_ARPABET = _VOWELS | _CONSONANTS | {"AX-H", "ENG", "HV", "TQ", "BCL", "DCL", "GCL", "KCL", "PCL", "TCL"}
_NEARLY_ALL = 0.8
_PINYIN_TOO = {"AO", "ER"}  # on these a digit may as well be a tone
_WORD_LIKE = re.compile(r"[^\W\d_ʰ-˿]{4}|[\u3040-\u9fff]")
_PHRASE = re.compile(r"[^\W\d_]\S{0,9}+ .{0,9}?[^\W\d_]|[。、，？！]|[\u3040-\u9fff]{6}|[\u0e00-\u0eff]{14}")


class Convention(NamedTuple):
    """How a corpus or a lexicon writes its labels. What it leaves open, each tier settles for itself."""

    named: tuple[tuple[str, PhoneKind], ...] = ()  # by the user
    judged: tuple[tuple[str, PhoneKind], ...] = ()  # doubtful labels
    has_positions: bool | None = None
    has_triphones: bool | None = None
    has_stress: tuple[tuple[bool, bool], ...] = ()  # on vowels in capitals (True), and on others
    is_partial: bool = False  # the phone tiers leave out much of the speech


class LabelEvidence(NamedTuple):
    """The labels of a tier or a lexicon, and the same by word. `words` is read only if a label is in doubt."""

    labels: Sequence[str]
    words: Iterable[Spelt] = ()
    is_timed: bool = True


OPEN = Convention()


class _Form(NamedTuple):
    """A label taken apart in each way that might apply; the convention settles which do."""

    label: str
    marked: str  # without full context
    bare: str  # without position either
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
    """Return what a label usually is, where there is no corpus to judge it by."""
    if _PAUSES.fullmatch(label):
        return "pause"
    return "unknown" if _UNKNOWN.fullmatch(label) else "speech"


def is_pause_word(label: str) -> bool:
    """Say whether a label of a word tier marks a pause. `pause` and `silence` are words, unless in brackets."""
    if label in ("SILENCE", "+"):
        return True
    return kind_of(label) == "pause" and label.lower() not in ("pause", "silence", "epi", "pau")


def is_spoken_word(label: str) -> bool:
    """Say whether a label is one word, and not a phrase or a mark such as `{BR}`, `((xx))` or `*`."""
    n_words = sum(any(map(str.isalnum, part)) for part in label.split())
    return n_words == 1 and not label.startswith(("[", "<", "{", "((", "++"))


@lru_cache(maxsize=1 << 14)
def is_phrase(label: str) -> bool:
    """Say whether a label has several words. Chinese, Japanese, Thai and Lao put no spaces between them."""
    return bool(_PHRASE.search(label)) and kind_of(label) == "speech"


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


def parse_phones(intervals: Sequence[Interval], convention: Convention = OPEN) -> list[Phone]:
    """Return the phones of one tier. Labels are judged together, since `a1`, `t_S` or `ax-h` alone is ambiguous."""
    if not intervals:
        return []
    starts, ends, labels = zip(*intervals, strict=True)
    return phones_of(starts, ends, LabelEvidence(labels), convention)


def phones_of(starts: Sequence[int], ends: Sequence[int], tier: LabelEvidence, convention: Convention) -> list[Phone]:
    """As `parse_phones`, from columns. It runs for every phone of a corpus, so the loop is left to `map`."""
    meanings = map(_meanings(tier, convention).__getitem__, tier.labels)
    return list(map(tuple.__new__, repeat(Phone), map(add, zip(starts, ends, strict=True), meanings)))


def convention_of(tiers: Sequence[LabelEvidence], given: Convention = OPEN) -> Convention:
    """Settle what a convention leaves open, as far as these tiers show it."""
    forms = [Counter(map(_form, tier.labels)) for tier in tiers]
    if not any(forms):
        return given
    given = given._replace(
        has_positions=given.has_positions or _have_positions(forms, is_whole_corpus=given.has_positions is None),
        has_triphones=_are_triphones(tiers, forms) if given.has_triphones is None else given.has_triphones,
    )
    bases = {label: _base(_form(label), given) for tier in tiers for label in set(tier.labels)}
    named = dict(given.named)
    phones = {base for base in bases.values() if base in DOUBTFUL or named.get(base, _usual_kind(base)) == "speech"}
    plain = phones - DOUBTFUL.keys()
    places: Counter[tuple[str, bool]] = Counter()
    if (phones - plain).difference(dict(given.judged)):
        for tier in tiers:
            words = (Spelt(word, [bases[label] for label in labels]) for word, labels in tier.words)
            places += count_places(words, phones, tier.is_timed)
    judged = judge(phones, set(bases.values()), places, _is_arpabet(plain))
    return given._replace(
        judged=tuple(sorted((judged | dict(given.judged)).items())),
        has_stress=tuple(sorted((_stress_by_case(plain) | dict(given.has_stress)).items())),
    )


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
    label = clean(written)
    match = _FULL_CONTEXT.fullmatch(label)
    marked = match[1] if match else label
    match = _POSITION.fullmatch(marked)
    bare, position = match.groups() if match else (marked, None)
    left, centre, right = split_triphone(bare) if kind_of(bare) == "speech" else ("", bare, "")
    return _Form(label, marked, bare, position, left, centre, right)


def _usual_kind(base: str) -> PhoneKind:
    return "unknown" if _UNKNOWN_AMONG_PHONES.fullmatch(base) else kind_of(base)


def _position(form: _Form, convention: Convention) -> str | None:
    """`SIL_S` has a position in any corpus, but X-SAMPA's `t_S` is one phone."""
    return form.position if convention.has_positions or kind_of(form.bare) != "speech" else None


def _base(form: _Form, convention: Convention) -> str:
    if _position(form, convention) != form.position:
        return split_triphone(form.marked)[1] if convention.has_triphones else form.marked
    return form.centre if convention.has_triphones else form.bare


def _meanings(tier: LabelEvidence, convention: Convention) -> Mapping[str, _Meaning]:
    distinct = set(tier.labels)
    settled = dict(zip(distinct, map(_settled_meanings(convention), distinct), strict=True))
    if all(settled.values()):
        return cast("dict[str, _Meaning]", settled)
    completed = convention_of([tier], convention)
    return {label: _meaning(completed, label) for label in distinct}


@lru_cache(maxsize=8)
def _settled_meanings(convention: Convention) -> Callable[[str], _Meaning | None]:
    """Each convention has its own cache, since hashing one for every label would be slow."""
    return lru_cache(maxsize=1 << 14)(partial(_settled_meaning, convention))


def _settled_meaning(convention: Convention, written: str) -> _Meaning | None:
    """Return the meaning of a label, unless the rest of its tier may bear on it."""
    form = _form(written)
    base = _base(form, convention)
    is_open = (
        _position(form, convention) != form.position
        or ((form.left or form.right) and convention.has_triphones is None)
        or (base in DOUBTFUL and base not in dict(convention.judged))
        or (_vowel_before_digit(base) in _VOWELS and base.isupper() not in dict(convention.has_stress))
    )
    return None if is_open else _meaning(convention, written)


@lru_cache(maxsize=1 << 14)
def _meaning(convention: Convention, written: str) -> _Meaning:
    form = _form(written)
    phone = base = _base(form, convention)
    stress = None
    if _vowel_before_digit(base) in _VOWELS and dict(convention.has_stress).get(base.isupper()):
        phone, digit = split_stress(base)
        stress = int(digit)
    kinds = dict(convention.judged + convention.named)
    kind = kinds.get(form.label) or kinds.get(base) or kinds.get(phone) or _usual_kind(base)
    return _Meaning(form.label, phone, kind, stress, _position(form, convention))


def _have_positions(tiers: Sequence[Counter[_Form]], is_whole_corpus: bool) -> bool:
    """Tell whether `_B`, `_I`, `_E` and `_S` are Kaldi's marks: if one tier shows it, or if every phone has one."""
    if any(map(_marks_words, tiers)):
        return True
    used = set(chain.from_iterable(map(_count_marks, tiers)))
    return is_whole_corpus and bool(used) and None not in used and ("B" in used or "I" not in used)


def _marks_words(forms: Counter[_Form]) -> bool:
    """Words must begin and end, and nearly all phones be marked, except in ARPAbet, where `_` ties nothing."""
    marks = _count_marks(forms)
    if not (marks["B"] and marks["E"]):
        return False
    phones = {form.centre for form in forms if _usual_kind(form.centre) == "speech"}
    return marks.total() - marks[None] >= _NEARLY_ALL * marks.total() or _is_arpabet(phones)


def _count_marks(forms: Counter[_Form]) -> Counter[str | None]:
    marks: Counter[str | None] = Counter()
    for form, count in forms.items():
        if form.centre not in DOUBTFUL and _usual_kind(form.centre) == "speech":
            marks[form.position] += count
    return marks


def _are_triphones(tiers: Sequence[LabelEvidence], counts: Sequence[Counter[_Form]]) -> bool | None:
    """Tell whether `a-` and `+c` name a label's neighbours, as they do not in `t-sh` or `t+h`. None is for no sign."""
    forms = [(form, count) for of_tier in counts for form, count in of_tier.items() if kind_of(form.bare) == "speech"]
    in_context = {form for form, _ in forms if form.left or form.right}
    if not in_context:
        return None
    is_usual = 2 * sum(count for form, count in forms if form in in_context) > sum(count for _, count in forms)
    has_both = any(form.left and form.right for form in in_context)
    if is_usual and has_both:
        return True  # a lexicon's labels have no order, and a tied model may bear the name of another context
    verdicts = Counter(chain.from_iterable(_checked_contexts(tier.labels) for tier in tiers))
    if verdicts[True] <= verdicts[False]:
        return False if verdicts else None
    return is_usual or has_both


def _checked_contexts(labels: Sequence[str]) -> Iterator[bool]:
    """Yield whether each context names the phone on its side. Contexts may reach across a pause."""
    spoken = [form for form in map(_form, labels) if kind_of(form.centre) == "speech"]
    for earlier, later in pairwise(spoken):
        for context, neighbour in ((earlier.right, later), (later.left, earlier)):
            if kind_of(context) == "speech":
                yield context == neighbour.centre


def _is_arpabet(phones: set[str]) -> bool:
    known = [name for phone in phones if (name := split_stress(phone)[0].upper()) in _ARPABET]
    return len(known) > _NEARLY_ALL * len(phones) and not _VOWELS.isdisjoint(known)


def _stress_by_case(phones: set[str]) -> dict[bool, bool]:
    """Tell whether a vowel's last digit is ARPAbet's stress, and not a tone: for those in capitals, and for others."""
    verdicts = {}
    for in_capitals in (True, False):
        alike = {phone for phone in phones if phone.isupper() == in_capitals}
        if vowels := set(map(_vowel_before_digit, alike)) & _VOWELS:
            is_beyond_pinyin = bool(vowels - _PINYIN_TOO)
            fits = _is_arpabet(alike)
            verdicts[in_capitals] = (is_beyond_pinyin or fits) if in_capitals else (is_beyond_pinyin and fits)
    return verdicts


@lru_cache(maxsize=1 << 14)
def _vowel_before_digit(phone: str) -> str | None:
    vowel, stress = split_stress(phone)
    return vowel.upper() if stress else None
