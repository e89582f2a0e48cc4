"""Reads the text between brackets: words, abbreviations, acronyms, figures and false starts."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from coartic.ingest.phonology.typed.languages import Phrases, spells_numbers, wording_of
from coartic.ingest.phonology.typed.notes import BARE_STAMP, BLANK, TIME, names_event
from coartic.ingest.phonology.typed.readings import TypedWord, said_as
from coartic.ingest.phonology.words import Known, plain_word, words_of

if TYPE_CHECKING:
    from coartic.ingest.phonology.typed.figures import Figures

_BREAK = re.compile(r"-{2,}(?![->])|[—―…]|\.{2,}|(?<!\d)–|–(?!\d)")
_OUTER_MARKS = "\"'“”„‘’«»‹›.,;:!?¿¡()[]{}*_。，、"
_PROSODY = re.compile(r"[↑↓↗↘°=^~|<>⌈⌉⌊⌋♪♫]|^&[-+]")  # marks of conversation analysts and of subtitles
_DRAWN_OUT = re.compile(r"([^\W\d_])\1{2,}")
_DRAWN_OUT_INSIDE = re.compile(r"([^\W\d_])\1{2}(?=\w)\1{0,20}+(?=\w)")  # goood is good, where sooo is so
_SPACED_INITIALS = re.compile(r"\b(\w\.) (\w)(?=\.)")
_FRACTIONS = str.maketrans({"½": " 1/2", "¼": " 1/4", "¾": " 3/4"})
_SYMBOLS = ("&", "%", "km", "cm", "kg", "km/h", "mph")  # that are no words, even without a number
_EARLY_STAMP = re.compile(r"(?<!\S)00?:\d\d(?!\S)")
_DIGIT = re.compile(r"\d")
_TONE_DIGIT = re.compile(r"\D*[a-zà-ž]\d")  # as in ma1
_ROMAN = re.compile(r"(X{0,3})(IX|IV|V?I{0,3})(?:e|ème)?")
_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_ACRONYM = re.compile(r"([^\W\d_]{2,5}?)(['’]?s)?")
_VOWEL = re.compile(r"[aeiouy]|[^a-z]")
_LONGEST_TOKEN = 60  # characters; a longer one is no figure


@cache
def _figures_of(language: str) -> "Figures":
    from coartic.ingest.phonology.typed.figures import Figures

    return Figures(language)


class TokenReader:
    """Reads stretches of one transcript."""

    def __init__(self, transcript: str, known: Known, language: str | None) -> None:
        self.known = known
        self._language = language
        self._wording = wording_of(language)
        self._short_forms = {*self._wording.abbreviations, *self._wording.before_number, *_SYMBOLS}
        self.is_in_capitals = transcript.isupper()  # then capitals mark no acronym
        self._has_stamps = bool(_EARLY_STAMP.search(transcript))  # then 12:30 is likelier another than a time of day

    @property
    def _figures(self) -> "Figures | None":
        return _figures_of(self._language) if self._language and spells_numbers(self._language) else None

    def read(self, text: str) -> list[TypedWord]:
        text = _SPACED_INITIALS.sub(self._closed_up, _BREAK.sub(" ", text))
        if self._wording.fractions and not text.isascii():
            text = text.translate(_FRACTIONS)
        if _DIGIT.search(text) and self._figures:
            tokens = re.findall(rf"\S+(?:{self._figures.gap}\S+){{0,4}}", text)
        else:
            tokens = text.split()
        padded = ["", *tokens, ""]
        return [word for trio in zip(padded, tokens, padded[2:], strict=False) for word in self._token(*trio)]

    def _closed_up(self, initials: re.Match[str]) -> str:
        """Join `z. B.` if it is an abbreviation."""
        joined = initials[1] + initials[2]
        return joined if joined.lower() in self._wording.abbreviations else initials[0]

    def _token(self, before: str, token: str, after: str) -> list[TypedWord]:
        if BLANK.fullmatch(token):
            return [TypedWord(plain_word(token), ())]
        is_plain = token.isalpha() and token.islower() and token.isascii() and token not in self._short_forms
        if is_plain and self.known(token):
            return [TypedWord(token, ((token,),))]
        bare = token.strip(_OUTER_MARKS)
        if _DIGIT.search(token) or bare == "-->":
            return self._with_digits(before, token, after)
        is_unclosed_note = token.startswith(("(", "[", "{", "<")) and names_event(plain_word(bare))
        if is_unclosed_note:
            return [TypedWord(plain_word(token), ())]
        word = self._abbreviation(token, bare, after) or self._in_capitals(bare) or self._false_start(bare)
        return [word] if word else self._ordinary(token)

    def _ordinary(self, token: str) -> list[TypedWord]:
        words = words_of(token, self.known)
        if not (len(words) == 1 and self.known(words[0])):
            words = words_of(self._without_prosody(token), self.known)
        return [TypedWord(word, ((word,),)) for word in words]

    def _without_prosody(self, token: str) -> str:
        """Undo the spellings `so:::`, `↑re::ally=` and `sooo`."""
        token = plain_word(_PROSODY.sub("", token))
        short = token.replace(":", "")
        forms = [short, _DRAWN_OUT.sub(r"\1", _DRAWN_OUT_INSIDE.sub(r"\1\1", short)), _DRAWN_OUT.sub(r"\1", short)]
        known = (form for form in forms if self.known(form.strip(_OUTER_MARKS)))
        return next(known, short if "::" in token else token)

    def _abbreviation(self, token: str, bare: str, after: str) -> TypedWord | None:
        key = plain_word(bare)
        has_dot = f"{bare}." in token
        phrases = _listed(self._wording.abbreviations, key, has_dot)
        if after[:1].isdecimal():
            phrases = phrases or _listed(self._wording.before_number, key, has_dot)
        if key in _SYMBOLS and self._figures:
            names = self._figures.names
            phrases = [names.conjunction] if key == "&" else [name.format("") for name in names.templates(key, 5)]
        if not phrases:
            return None
        if bare.isupper() and bare.isalpha() and len(bare) > 1 and not self.is_in_capitals:
            phrases = [*phrases, " ".join(key)]
        word = said_as(f"{key}." if has_dot else key, phrases, self.known)
        # A lexicon that has the short form and lacks the long one says how the short one sounds.
        own = tuple(words_of(token, self.known))
        if own and all(map(self.known, own)) and not all(map(self.known, word.readings[0])):
            return TypedWord(word.text, tuple(dict.fromkeys([own, *word.readings[1:]])))
        return word

    def _in_capitals(self, bare: str) -> TypedWord | None:
        """Read an acronym or a Roman numeral."""
        if len(bare) < 2 or not bare[:2].isupper():
            return None
        whole = plain_word(bare)
        own = [whole] if self.known(whole) else []
        roman = _ROMAN.fullmatch(bare)
        if roman and self._figures and not (self.is_in_capitals and own):
            number = 10 * len(roman[1]) + _ROMAN_UNITS.index(roman[2])
            return said_as(bare, [*self._figures.as_rank(number)[:4], *own, " ".join(whole)], self.known)
        acronym = _ACRONYM.fullmatch(bare)
        if not acronym or not acronym[1].isupper() or (self.is_in_capitals and (own or _VOWEL.search(whole))):
            return None
        letters = list(plain_word(acronym[1]))
        if acronym[2]:
            letters[-1] += "'s"
        if not all(map(self.known, letters[:-1])):
            return None
        as_word = [whole] if own or _VOWEL.search(whole) else []
        spelt = [" ".join(letters)]
        return said_as(bare, as_word + spelt if own or len(letters) > 3 else spelt + as_word, self.known)

    def _false_start(self, bare: str) -> TypedWord | None:
        """Read `wh-` as its letters or as nothing, since a lexicon's `wh` or `s` is seldom what was said."""
        text = plain_word(bare)
        start = text.removesuffix("-")
        if start == text or not start.isalpha() or self.known(text) or (len(start) > 2 and self.known(start)):
            return None
        return TypedWord(text, ((start,), ()))

    def _with_digits(self, before: str, token: str, after: str) -> list[TypedWord]:
        bare = token.strip(_OUTER_MARKS)
        is_among_stamps = self._has_stamps and re.fullmatch(TIME, token)
        if is_among_stamps or BARE_STAMP.fullmatch(bare):
            return [TypedWord(token, ())]
        figures = self._figures
        words = self._ordinary(token)
        is_listed = all(self.known(word.text) for word in words if _DIGIT.search(word.text))
        if not figures or len(token) > _LONGEST_TOKEN or _TONE_DIGIT.match(token):
            return words
        if is_listed and (len(words) == 1 or " " in token):
            return words
        neighbours = {plain_word(word).strip(_OUTER_MARKS) for word in (before, after)}
        is_day = bare.isdecimal() and not neighbours.isdisjoint(figures.names.months)
        words = []
        done = 0
        while match := figures.pattern.search(token, done):
            words += self._beside_figures(token[done : match.start()], match["body"])
            phrases, done = figures.say(match, is_day)
            words.append(said_as(token[match.start() : done], phrases, self.known))
        return words + self._beside_figures(token[done:], "")

    def _beside_figures(self, text: str, after: str) -> list[TypedWord]:
        return [word for token in text.split() for word in self._token("", token.strip("-"), after)]


def _listed(table: Phrases, key: str, has_dot: bool) -> Sequence[str]:
    return table.get(key) or (table.get(f"{key}.", ()) if has_dot else ())
