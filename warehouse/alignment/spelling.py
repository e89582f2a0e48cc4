"""Turns a speaker's transcripts or labels into utterances, with the ways in which each word may be said."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from statistics import mean
from typing import Literal, NamedTuple

from coartic.ingest import limits
from coartic.ingest.corpus.utterances import OtherSpeech, Utterance, cut, transcribed, without_others
from coartic.ingest.errors import InputError
from coartic.ingest.files import StrPath
from coartic.ingest.phonology.doubts import Spelt
from coartic.ingest.phonology.english import english_lexicon
from coartic.ingest.phonology.graphemes import read_graphemes
from coartic.ingest.phonology.labels import (
    OPEN,
    Convention,
    LabelEvidence,
    convention_of,
    is_pause_word,
    is_spoken_word,
    parse_phones,
)
from coartic.ingest.phonology.lexicon import Lexicon, Pronunciation, read_lexicon
from coartic.ingest.phonology.named import named_convention, named_kinds
from coartic.ingest.records import Interval, Phone, PhoneKind, Voice
from coartic.ingest.stamps import content_stamp, file_stamp
from coartic.ingest.text import first_few, quoted, unreadable
from coartic.ingest.timing import to_seconds, to_ticks
from coartic.warehouse.alignment.options import AlignOptions

# Timed labels are cut into utterances at every long gap, and at any gap once an utterance is long.
_LONG_GAP = to_ticks(3)
_LONG_UTTERANCE = to_ticks(20)
_LISTED_PHONES = 10  # on an average line of a word list; longer lines are sentences, or wrapped
_PHONES_SHOWN = 80


class SpokenForm(NamedTuple):
    """A pronunciation, as phones whose times mean nothing.

    The last three fields are set only where rules made it. `base` numbers the word's lexicon entry that it comes
    from. `after` holds the entries of the previous word that it may follow, and `before` those of the next word that
    it may precede. In both sets, `None` stands for a pause, the utterance's edge or a missing word.
    """

    phones: tuple[Phone, ...]
    probability: float = 1.0
    base: int | None = None
    after: frozenset[int | None] | None = None
    before: frozenset[int | None] | None = None


class Word(NamedTuple):
    """A word that the lexicon lacks has no variants. Without a lexicon, phones are grouped as words with no text."""

    text: str
    variants: Sequence[SpokenForm]
    is_guessed: bool = False

    @property
    def spelling(self) -> str:
        return self.text or self.labels

    @property
    def phones(self) -> tuple[Phone, ...]:
        """Its first pronunciation, if it has one."""
        return self.variants[0].phones if self.variants else ()

    @property
    def labels(self) -> str:
        return " ".join(phone.label for phone in self.phones)

    @property
    def n_phones(self) -> int:
        return len(self.variants[0].phones) if self.variants else 1


class SpeltUtterance(NamedTuple):
    """An utterance's span in ticks, and its words with their pronunciations.

    `has_word_edges` is False for a string of phones that marks no pauses, so that a pause may fall between any two.
    """

    start: int
    end: int
    transcript: str
    words: list[Word]
    has_word_edges: bool = True

    @property
    def seconds(self) -> float:
        return to_seconds(self.end - self.start)

    @property
    def span_text(self) -> str:
        return f"from {to_seconds(self.start):g} to {to_seconds(self.end):g} s"

    @property
    def missing_words(self) -> list[str]:
        return [word.text for word in self.words if not word.variants]


class Speller:
    """Looks words up in a lexicon. With no lexicon, it reads labels and transcripts as phones."""

    def __init__(
        self, lexicon: Lexicon | None, stamp: str = "", given: Convention = OPEN, extra: Lexicon | None = None
    ) -> None:
        """The entries of `extra` replace the lexicon's."""
        self.lexicon = lexicon
        self.extra = extra
        self.stamp = stamp
        # What a label means is judged over the whole lexicon.
        labels = lexicon.labels if lexicon else []
        evidence = [LabelEvidence(labels, _entries(lexicon), is_timed=False)] if lexicon else []
        self.convention = convention_of(evidence, given)
        self._phones = dict(zip(labels, self.phones(labels), strict=True))
        self.speech_phones = {phone.phone for phone in self._phones.values() if phone.kind == "speech"}
        self._marks = {label: kind for label, kind in given.named if kind != "speech"}
        self._words: dict[str, Word] = {}

    def utterances(
        self, voice: Voice, duration: int, path: str = "", convention: Convention = OPEN, voices: Sequence[Voice] = ()
    ) -> list[SpeltUtterance]:
        """Cut one speaker's part of a recording into utterances, and spell them.

        `path` holds their labels. `convention` is their corpus's, by which strings of phones are read. `voices`
        are all of the recording's, so that timed labels give no utterance that spans another's turn.
        """
        others = OtherSpeech(other for other in voices if other is not voice)
        if self.lexicon is not None:
            utterances = transcribed(voice) or without_others(
                cut(voice.words, duration, _LONG_GAP, _LONG_UTTERANCE), others
            )
            _check_sayable(utterances, "words", path)
            if len(utterances) > 1:  # in a tier, `sil` alone labels a pause and is no word
                utterances = [utterance for utterance in utterances if not is_pause_word(utterance.text)] or utterances
            return [self._of_words(utterance, self.lexicon) for utterance in utterances]
        spoken = [phone for phone in voice.phones if phone.kind != "pause"]
        if spoken:
            timed = without_others(cut(spoken, duration, _LONG_GAP, _LONG_UTTERANCE), others)
            _check_sayable(timed, "phones", path)
            return [_of_timed_phones(utterance) for utterance in timed]
        _check_sayable(transcribed(voice), "phones", path)
        return [_of_phone_string(utterance, convention, voice.line_lengths) for utterance in transcribed(voice)]

    def word(self, text: str) -> Word:
        if text not in self._words:
            self._words[text] = Word(text, self.forms(self.lookup(text)))
        return self._words[text]

    def lookup(self, text: str) -> list[Pronunciation]:
        return (self.extra and self.extra.lookup(text)) or (self.lexicon and self.lexicon.lookup(text)) or []

    def forms(self, pronunciations: Sequence[Pronunciation]) -> list[SpokenForm]:
        return [SpokenForm(self._phones_of(one.phones), one.probability) for one in pronunciations]

    def phones(self, labels: Sequence[str]) -> list[Phone]:
        """Read labels as the lexicon's are read."""
        return _untimed(labels, self.convention)

    def parts(self, transcript: str) -> Iterator[str | Word]:
        """Yield the text between the labels that the user has named, and a word for each that is a noise."""
        for kind, tokens in groupby(transcript.split(), self._marks.get):
            if kind is None:
                yield " ".join(tokens)
            elif kind == "unknown":
                yield from (Word(token, [SpokenForm(tuple(self.phones([token])))]) for token in tokens)

    def _of_words(self, utterance: Utterance[Interval], lexicon: Lexicon) -> SpeltUtterance:
        words: list[Word] = []
        for part in self.parts(utterance.text):
            words += [part] if isinstance(part, Word) else map(self.word, lexicon.words_of(part))
        return SpeltUtterance(utterance.start, utterance.end, utterance.text, words)

    def _phones_of(self, labels: Sequence[str]) -> tuple[Phone, ...]:
        phones = tuple(self._phones.get(label) or self.phones([label])[0] for label in labels)
        # HTK's lexicons end each word with a pause, which is optional here anyway.
        return tuple(phone for phone in phones if phone.kind != "pause") or phones


def load_speller(options: AlignOptions) -> Speller:
    """Return the options' speller. A process reads a lexicon once, however many jobs ask for it."""
    lexicon = options.lexicon or options.grapheme_table
    phone_set = str(options.phone_set or "")
    files = [lexicon, options.extra_lexicon, phone_set if Path(phone_set).is_file() else None]
    return _load(
        _SpellerKey(
            kind="graphemes" if options.spells_out else "english" if options.has_english_lexicon else "lexicon",
            lexicon=Path(lexicon) if lexicon else None,
            extra=Path(options.extra_lexicon) if options.extra_lexicon else None,
            encoding=options.encoding,
            named=tuple(sorted(named_kinds(vars(options)).items())),
            phone_set=phone_set,
            file_stamps=tuple(_stamp_of(file) for file in files if file),
        )
    )


def no_transcript(path: str, speller: Speller) -> InputError:
    if speller.lexicon is None:
        return InputError(path, "has no phones to align; for words give --language en, --lexicon or --graphemes")
    return InputError(path, "has no transcript; add one, or leave out the lexicon to align its phones")


class _SpellerKey(NamedTuple):
    """All that a speller is made from. With `file_stamps` in it, a file is read again once it is edited."""

    kind: Literal["lexicon", "english", "graphemes"]
    lexicon: Path | None
    extra: Path | None
    encoding: str | None
    named: tuple[tuple[str, PhoneKind], ...]
    phone_set: str
    file_stamps: tuple[str, ...]


def _stamp_of(path: StrPath) -> str:
    try:
        return file_stamp(Path(path).stat())
    except OSError as error:
        raise unreadable(path, error) from None


@lru_cache(maxsize=1)
def _load(request: _SpellerKey) -> Speller:
    given = named_convention(dict(request.named), request.phone_set, request.encoding)
    stamp = content_stamp(request.kind, request.file_stamps, request.encoding, given)
    extra = read_lexicon(request.extra, request.encoding) if request.extra else None
    if request.kind == "graphemes":
        # A table gives only some phones, so that all of them may happen to look like `t_S`.
        letters = read_graphemes(request.lexicon, request.encoding)
        return Speller(letters, stamp, given._replace(has_positions=False), extra)
    lexicon = None
    if request.kind == "english":
        lexicon = english_lexicon()
    elif request.lexicon:
        lexicon = read_lexicon(request.lexicon, request.encoding)
    speller = Speller(lexicon, stamp, given, extra)
    if request.extra:
        _check_extra_phones(speller, request.extra)
    return speller


def _check_extra_phones(speller: Speller, path: StrPath) -> None:
    """A slip of the pen, or another alphabet, would become a phone of its own."""
    assert speller.lexicon and speller.extra
    for word in speller.extra.entries:
        for phone in (phone for form in speller.word(word).variants for phone in form.phones):
            if phone.kind == "speech" and phone.phone not in speller.speech_phones:
                message = f"{quoted(word)} has the phone {quoted(phone.label)}, which the lexicon never uses; "
                raise InputError(path, message + f"spell it with {first_few(speller.lexicon.labels, _PHONES_SHOWN)}")


def _check_sayable(utterances: Sequence[Utterance], unit: Literal["words", "phones"], path: str) -> None:
    """Refuse an utterance that nobody could say in its time, before any work is spent on it."""
    for start, end, text, _ in utterances:
        seconds = to_seconds(end - start)
        allowed_seconds = seconds + limits.SPARE_SECONDS
        most = int(allowed_seconds * (limits.WORDS_PER_SECOND if unit == "words" else limits.PHONES_PER_SECOND))
        has_too_many_letters = unit == "words" and len(text) > allowed_seconds * limits.CHARACTERS_PER_SECOND
        if has_too_many_letters or len(text.split(maxsplit=most)) > most:
            message = (
                f"has far more {unit} ({len(text):,} characters) than can be said from {to_seconds(start):g} to "
                f"{to_seconds(end):g} s; check that the transcript belongs to this audio"
            )
            raise InputError(path, message)


def _entries(lexicon: Lexicon) -> Iterator[Spelt]:
    for word, variants in lexicon.entries.items():
        for variant in variants:
            yield Spelt(word if is_spoken_word(word) else "", variant.phones)


def _untimed(labels: Sequence[str], convention: Convention) -> list[Phone]:
    return parse_phones([Interval(0, 0, label) for label in labels], convention)


def _as_word(phones: Sequence[Phone]) -> Word:
    return Word("", [SpokenForm(tuple(phones))])


def phone_string_words(text: str, convention: Convention, line_lengths: Sequence[int] = ()) -> tuple[list[Word], bool]:
    """Return the words of a string of phones, and whether it marks them: by pauses, or as the lines of a word list.

    If it does not, each phone is a word.
    """
    phones = _untimed(text.split(), convention)
    is_list = len(line_lengths) > 1 and sum(line_lengths) == len(phones) and 1 < mean(line_lengths) <= _LISTED_PHONES
    if not is_list and all(phone.kind != "pause" for phone in phones):
        return [_as_word([phone]) for phone in phones], False
    edges = [0, *accumulate(line_lengths)] if is_list else [0, len(phones)]
    lines = (groupby(phones[first:end], lambda phone: phone.kind == "pause") for first, end in pairwise(edges))
    return [_as_word(list(run)) for runs in lines for is_pause, run in runs if not is_pause], True


def _of_phone_string(utterance: Utterance[Interval], convention: Convention, line_lengths: list[int]) -> SpeltUtterance:
    return SpeltUtterance(*utterance[:3], *phone_string_words(utterance.text, convention, line_lengths))


def _of_timed_phones(utterance: Utterance[Phone]) -> SpeltUtterance:
    unbroken_runs = cut(utterance.timed, utterance.end, long_gap=1)
    words = [_as_word(run.timed) for run in unbroken_runs]
    return SpeltUtterance(utterance.start, utterance.end, utterance.text, words)
