"""Cuts a typed transcript into turns at its speaker labels.

Any word before a colon might be a label, so the whole text decides: its labels must name roles, carry times, or take
turns from the top of the text.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from coartic.ingest.phonology.typed.names import (
    HEADING,
    NAME,
    describes_person,
    is_capitalised,
    is_kind_of_person,
    is_no_name,
    is_role,
    may_be_name,
)
from coartic.ingest.phonology.typed.notes import TIME
from coartic.ingest.phonology.typed.separators import likely_label, with_colons

Turn = tuple[str | None, str]

_STAMP = rf"[\[(#]?{TIME}(?: ?[-–>]{{1,3}} ?{TIME})?[\])#]?"
_GAP = r"[ \t\u00a0]{0,20}"
_COLON = rf"\**{_GAP}(?::(?=[\s*\[(\"“A-Z]|$)|：)\**"
_MANNER = r"\([^()\n]{1,60}\)|\[[^\[\]\n]{1,60}\]"  # as in Ann (laughing): or Ann [to Bob]:
_WHICH = r"\d{1,2}|[A-Z]|(?i:[fm]|(?:fe)?male|(?:wo)?man)"  # as in Student (2): or Speaker (female):
_LINE_LABEL = re.compile(
    rf"^{_GAP}(?:\d{{1,4}}[.)]?[ \t]{_GAP})?(?:(?:>>|[-–—]){_GAP})?(?P<early>{_STAMP}{_GAP}(?:[-–] )?)?\**(?:"
    rf"\??(?P<plain>{NAME})\?{{0,3}}{_GAP}(?:\((?P<which>{_WHICH})\){_GAP})?"
    rf"(?P<late>{_STAMP})?(?: ?(?:{_MANNER})){{0,2}}{_COLON}"
    rf"|(?:\[|[(<](?![a-z]))(?P<bracketed>{NAME}):?[\])>](?:{_GAP}(?P<after>{_STAMP}))?:?"
    rf"|(?P<alone>{NAME})\**(?:{_GAP}(?:[-–|] )?(?<![\w:])(?P<beside>{_STAMP}))?{_GAP}\r?$)",
    re.MULTILINE,
)
_ONE_NAME = r"[^\W\d_][\w'’-]{0,24}(?: \d{1,2})?|(?i:speaker) [A-Z]"
_INLINE_LABEL = re.compile(
    rf"(?:(?<=[.?!…\])\"”] )(?P<opening>{NAME})|(?<=\s)(?P<inner>{_ONE_NAME})|(?<=[。？！])(?P<unspaced>\w{{1,4}}))"
    rf"{_GAP}(?:{_STAMP})?{_COLON}"
)
_CHAT_TURN = re.compile(r"^\*\w+:\t", re.MULTILINE)
_CHAT_ASIDE = re.compile(r"^[@%].*(?:\n\t.*)*|\x15[\d_]*\x15", re.MULTILINE)
_LONG_VOWEL = re.compile(r"(?i:[aeiouyæøœɐ-ʯ]{1,2})|Q|V")  # with a colon, it may begin a string of phones
_INITIALS = re.compile(r"..?|[B-DF-HJ-NP-TV-XZ]{2}[A-Z]?|[B-DF-HJ-NP-TV-XZ]+")  # as in the headline "UK: prices rise"
_PROSE = re.compile(r"[^\W\d_]{4}|\w[.?!,]")
_SENTENCE_ENDS = tuple('.?!…)]"”。？！')
_BEFORE_COLON = re.compile(r"[ \t]{0,20}([^\s:]{1,25}(?: [^\s:]{1,25}){0,5}) ?:(?:\s|$)")
_REPORTED = re.compile(
    r"(?i:(?:i|you|he|she|it|we|they|there|this|that|here)\b.*|.*\b(?:said|says|asked|wrote|was|is))"
)
_LONGEST_PREAMBLE = 5  # lines above the first label, where the labels are only names
_MOST_SINGLE_TURNS = 3  # more names, of which none speaks twice, are a glossary


class _Label(NamedTuple):
    start: int
    end: int
    name: str
    is_timed: bool = False
    is_bracketed: bool = False
    opens_sentence: bool = True

    @property
    def key(self) -> str:
        return self.name.casefold()

    @property
    def is_role(self) -> bool:
        return is_role(self.name)


def split_turns(text: str) -> list[Turn]:
    """Return each turn's speaker and text. A text with no labels is one turn of None, as is text above the first.

    A header, such as `Date: 3 May`, is left out. A name in several cases is given as it was first typed.
    """
    is_chat = bool(_CHAT_TURN.search(text))
    body = _CHAT_ASIDE.sub("", text) if is_chat else text
    body = with_colons(body[_header_end(body) :])
    labels = _labels_in(body, is_chat)
    if not labels:
        return [(None, text)]
    turns = zip([None, *_as_first_typed(labels)], map(str.strip, _between(labels, body)), strict=True)
    return [(speaker, said) for speaker, said in turns if said] or [(None, text)]


def unread_labels(text: str) -> list[tuple[int, str]]:
    """Return the number and the opening of each line that `split_turns` takes for speech, but may have a label."""
    if _CHAT_TURN.search(text):
        return []
    header_end = _header_end(text)
    first_line = 1 + text.count("\n", 0, header_end)
    body = with_colons(text[header_end:])
    labels = _labels_in(body, is_chat=False)
    if not labels:
        likely = likely_label(body)
        return [(first_line + body.count("\n", 0, likely.start()), likely["name"])] if likely else []
    starts = {label.start for label in labels}
    names = "|".join(map(re.escape, {label.name for label in labels}))
    mistyped = re.compile(rf"[ \t]*((?i:{names}))(?:[;:\t]| ?[-–—] |\.? +(?=[A-Z]))")
    unread = []
    start = 0
    for number, line in enumerate(body.split("\n"), first_line):
        is_inside_turn = start > labels[0].start and start not in starts
        if is_inside_turn and (opening := _label_like(line, mistyped)):
            unread.append((number, opening))
        start += len(line) + 1
    return unread


def _label_like(line: str, mistyped: re.Pattern[str]) -> str | None:
    """Return a line's opening, if it is a speaker's name with a wrong mark, or a few other words and a colon."""
    if match := _BEFORE_COLON.match(line):
        opening = match[1]
        is_prose = is_no_name(opening) or _REPORTED.fullmatch(opening) or not opening[0].isupper()
        if not is_prose:
            return opening
    match = mistyped.match(line)
    return match[1] if match and match[1] not in ("I", "A", "a", "i") else None  # those are words too


def without_labels(utterances: Sequence[str]) -> list[str]:
    """Return the texts of a tier's utterances, less the speaker labels that begin them or their lines."""
    text = "\n".join(utterances)
    labels = list(_line_labels(text))
    keys = {label.key for label in _speakers_among(labels, text)}
    if not text.isupper():  # subtitles name a speaker, in capitals, only where the picture does not
        keys |= {
            label.key for label in labels if label.name.isupper() and len(label.name) > 2 and not label.is_bracketed
        }
    if not keys:
        return list(utterances)
    return [_cut_out(said, [label for label in _line_labels(said) if label.key in keys]) for said in utterances]


def speakers_of(utterances: Sequence[str]) -> list[str] | None:
    """Return who begins each utterance, if several take turns from the first on. A turn lasts until the next label."""
    text = "\n".join(utterances)
    labels = _speakers_among(list(_line_labels(text)), text)
    names = _as_first_typed(labels)
    if len(set(names)) < 2 or labels[0].start > 0:
        return None
    starts = [label.start for label in labels]
    firsts = accumulate((len(said) + 1 for said in utterances[:-1]), initial=0)
    return [names[bisect_right(starts, first) - 1] for first in firsts]


def _as_first_typed(labels: list[_Label]) -> list[str]:
    names: dict[str, str] = {}
    return [names.setdefault(label.key, label.name) for label in labels]


def _between(labels: list[_Label], text: str) -> list[str]:
    """Return the text before the first label, and after each."""
    starts = [0] + [label.end for label in labels]
    ends = [label.start for label in labels] + [len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def _cut_out(text: str, labels: list[_Label]) -> str:
    return "".join(_between(labels, text)).strip()


def _header_end(text: str) -> int:
    """Return where the lines end that describe the recording, with those among them that name its people."""
    end = 0
    pending: set[str] = set()
    for line in re.finditer(r".+", text):
        field, colon, value = line[0].partition(":")
        field = field.strip(" \t*").casefold()
        is_name = is_capitalised(value.strip()) and not value.rstrip().endswith(_SENTENCE_ENDS)
        is_attached = end > 0 and line.start() == end + 1
        if colon and HEADING.fullmatch(field):
            end = line.end()
        elif colon and is_name and is_attached and len(value.split()) > 1 and field not in pending:
            end = line.end()
            pending.add(field)
        elif (colon and not is_name) or text.count("\n", end, line.start()) > _LONGEST_PREAMBLE:
            break
    return end


def _labels_in(text: str, is_chat: bool) -> list[_Label]:
    labels = list(_line_labels(text))
    if is_chat:
        return [label for label in labels if text[label.start] == "*"]
    if len(labels) == 1 and not text[: labels[0].start].strip():
        inline = list(_inline_labels(text, labels[0]))
        # Prose has this shape too: "Paris: a city. Rome: another."
        are_sentences = all(not text[label.end : label.end + 3].lstrip()[:1].islower() for label in labels + inline)
        has_repeats = len({label.key for label in labels + inline}) <= len(inline)
        if are_sentences or has_repeats or labels[0].is_role or labels[0].name.isupper():
            labels += inline
    return _speakers_among(labels, text)


def _line_labels(text: str) -> Iterator[_Label]:
    for match in _LINE_LABEL.finditer(text):
        name = match["plain"] or match["bracketed"] or match["alone"]
        is_told_apart = match["which"] and is_kind_of_person(name)
        is_timed = any(match.group("early", "late", "after", "beside"))
        shown = f"{name} ({match['which']})" if is_told_apart else name
        label = _Label(match.start(), match.end(), shown, is_timed, bool(match["bracketed"]))
        is_bare_line = match["alone"] and not match["beside"]
        if may_be_name(name) and (not is_bare_line or (label.is_role and name[-1].isdecimal())):
            yield label


def _inline_labels(text: str, first: _Label) -> Iterator[_Label]:
    """Find the labels that follow the first in a transcript typed as one paragraph."""
    found = []
    position = first.end
    while match := _INLINE_LABEL.search(text, position):
        name = match["opening"] or match["inner"] or match["unspaced"]
        label = _Label(match.start(), match.end(), name, opens_sentence=not match["inner"])
        is_label = may_be_name(label.name) and (first.name.islower() or not name.islower() or label.key == first.key)
        position = match.end() if is_label else match.start() + 1
        if is_label:
            found.append(label)
    counts = Counter(label.key for label in [first, *found])
    is_punctuated = 2 * sum(label.opens_sentence for label in found) > len(found)
    for label in found:
        is_marked = label.is_role or label.name.isupper()
        is_likely = counts[label.key] > 1 or not label.name.islower()
        if label.opens_sentence or is_marked or (is_likely and not is_punctuated):
            yield label


def _speakers_among(labels: list[_Label], text: str) -> list[_Label]:
    """Keep the labels that name speakers, which may be none."""
    bracketed = [label for label in labels if label.is_bracketed]
    unbracketed = [label for label in labels if not label.is_bracketed]
    labels = bracketed if len(bracketed) > len(unbracketed) else unbracketed
    counts = Counter(label.key for label in labels)
    regular = [label for label in labels if label.is_role or counts[label.key] > 1]
    labels = [label for label in labels if label.is_role or counts[label.key] > 1 or _fits(label, regular, text)]
    return labels if labels and _is_dialogue(labels, text) else []


def _fits(label: _Label, regular: list[_Label], text: str) -> bool:
    """Say whether a name that is typed once is typed like the others, and is no wrapped line of a sentence."""
    if describes_person(label.name):
        return True
    if not regular:
        return not label.name.islower() or text[:200].islower()
    model = regular[0]
    if (model.name.isupper() and not label.name.isupper()) or label.name.islower() > model.name.islower():
        return False
    if model.is_timed or label.start < model.start:
        return label.is_timed == model.is_timed
    above = text[max(0, label.start - 200) : label.start]
    last_line = above.rstrip().rpartition("\n")[2]
    is_wrapped = len(last_line) > 60 and not last_line.endswith(_SENTENCE_ENDS) and not above.endswith("\n\n")
    return not is_wrapped or not label.opens_sentence


def _is_dialogue(labels: list[_Label], text: str) -> bool:
    if any(label.is_role for label in labels):
        return True
    first = labels[0]
    if _LONG_VOWEL.fullmatch(first.name) and not _PROSE.search(text):
        return False
    lines_above = len([line for line in text[: first.start].splitlines() if line.strip()])
    if len(labels) == 1:
        said = text[first.end :].strip()
        is_in_capitals = first.name.isupper() and not said.isupper() and not first.is_bracketed
        is_marked = first.is_timed or (is_in_capitals and not _INITIALS.fullmatch(first.name))
        return lines_above == 0 and is_marked and bool(said)
    n_said = sum(bool(text[label.end : following.start].strip()) for label, following in pairwise(labels))
    if 2 * n_said < len(labels) - 1 or lines_above > _LONGEST_PREAMBLE:
        return False
    if all(label.is_timed for label in labels):
        return True
    n_names = len({label.key for label in labels})
    if n_names == len(labels):
        return lines_above == 0 and n_names <= _MOST_SINGLE_TURNS
    is_sure_style = n_names > 1 and not first.is_bracketed
    return (lines_above == 0 or is_sure_style) and 5 * n_names <= 4 * len(labels)
