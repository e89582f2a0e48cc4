"""What a tier's name says of its role and its speaker."""

import re
from functools import lru_cache
from typing import NamedTuple

from coartic.ingest.phonology.labels import clean
from coartic.ingest.records import Role

# Two-letter markers count only in lower case, since `PH` and `TX` may be someone's initials.
_ROLES: dict[Role, str] = {
    "other": "notes?|comments?|doubtful|syllables?|syll?|tones?|style|mas|(?:kan|kas|mrp|spk|tro)-mau",
    "phones": "phones?|phon[eè]mes?|phon|phn|phonetic|mau|phonalign|segments?|fonemas?|laute?|(?-i:ph)",
    "words": "words?|wrd|ort-mau|ort|tokensalign|mots?|w[oö]rt(?:er)?|pala[bv]ras?|woord(?:en)?|слов[оа]|(?-i:wd)",
    "states": "states?",
    "utterances": "utterances?|utt|sentences?|phrases?|te?xt|texto|transcripts?|transcri(?:ptions?|pci[oó]n|ção)"
    "|transkription|orth(?:o|ography)?|trn|trs|(?-i:tx)",
}
WEAK_NAMES = ("phonetic", "segment", "segments", "ph", "ort")  # these yield to any other name for the role
_LONGEST_NAME = 200
_SURE_SHAPES = (
    "(?P<name>{})",
    "(?P<speaker>.+?) +[-–] +(?P<name>{})",
    "(?P<name>{})(?:@| - )(?P<speaker>.+)",
)
_NEW_WORD = "(?-i:(?<=[a-z0-9])(?=[A-Z][a-z]|[A-Z]$))"  # in `KimWords` and `wordsA`
_AFFIXED_SHAPES = (  # each with whether it leaves the role in doubt
    ("(?P<affix>.+?)[-_: ]+(?P<stem>{})", False),
    (r"(?P<stem>{})(?:[-_:./ (\[]+|(?=\d)|" + _NEW_WORD + r")(?P<affix>.+?)[)\]]?", True),
    (r"(?P<affix>.+?)(?:[./]|" + _NEW_WORD + ")(?P<stem>{})", True),
)
# FieldWorks and ELAN exchange tiers as speaker_level-item-language.
_FIELDWORKS = (
    r"(?i)(?:(?P<speaker>.+)_)?(?P<level>phrase|transcription|words?|translation|morph|paragraph|interlinear-text)"
    r"-(?P<item>txt|segnum|gls|lit|note|pos|msa|cf|hn|type|punct|title|item)(?:-.+)?"
)
_FIELDWORKS_ROLES: dict[str, Role] = {
    "phrase": "utterances",
    "transcription": "utterances",
    "word": "words",
    "words": "words",
}


def _any_word(words: str) -> str:
    """Return a pattern that finds one of the words in a name, whatever parts it from the others."""
    return rf"(?i)(?:(?<![^\W\d_])|{_NEW_WORD})(?:{words})(?:(?![^\W\d_])|{_NEW_WORD})"


_COMMENTARY = _any_word(
    r"transl(?:ations?)?|trad|tradu(?:ction|cci[oó]n|ção|zione)|[uü]e?bersetzung|vertaling|terjemahan|перевод|翻[译譯訳]"
    r"|gloss(?:es|ing)?|glos[ae]s?|gls|meaning|notes?|notas?|comment(?:s|ary|aires?)?|comentarios?|kommentare?|remarks?"
    r"|ref|reference|refind|pos|part.of.speech|morph(?:s|emes?)?|lemmas?|gestures?|gaze|noises?|events?|topics?"
    r"|syllables?|phntokalign|pronalign|syllalign|activity"
    r"|background|codes?|coding|code.?switch(?:es|ing)?|context|situation|actions?|laughter|music|non.?(?:speech|verbal)"
)
_ATTRIBUTE = _any_word(
    r"class(?:es)?|types?|id|index|numbers?|count|freq(?:uency)?|dur(?:ation)?|stress|accent|tones?|position|list|order"
    r"|bound(?:ary|aries)|initial|final|scores?|lang(?:uage)?"
)
_VERSION = _any_word(
    r"manual|hand|auto(?:matic)?|(?:un|re)?(?:corrected|checked|aligned|edited)|align(?:ment)?|forced|fixed|final"
    r"|orig(?:inal)?|old|new|copy|backup|gold|ref(?:erence)?|hyp|pred(?:icted)?|raw|clean|target|key|critical|test"
    r"|canonical|surface|underlying|actual|spoken|broad|narrow|ipa|x?sampa|arpa(?:bet)?|ortho?(?:graphic|graphy)?"
    r"|phon(?:etic|emic)|mfa|maus|fave|p2fa|sppas|kaldi|htk|gentle|whisperx?|charsiu|asr|tier|level|labels?|all|other"
)
_LANGUAGE = _any_word(
    r"english|anglais|ingl[eé]s|french|fran[cç]ais|spanish|espa[nñ]ol|castellano|portugu[eê]se?|german|deutsch|russian"
    r"|chinese|mandarin|indonesian?|malay|hindi|nepali|arabic|swahili|tok.?pisin|bislama|kriol|(?-i:eng?|fr|es|de|ru)"
)
_TOOLBOX_MARKER = _any_word("(?-i:f[tegnr]|fte|g[eln]|mb|ps|n[tq]|cmt?|lit|t[fln]|x[en])")


class TierName(NamedTuple):
    """A name taken apart. An affix may be a speaker, as in `Kim_words`, or not, as in `manual_words`."""

    role: Role | None
    speaker: str | None
    bare: str  # the name without its speaker
    affix: str = ""
    stem: str = ""  # the name without its affix
    is_doubtful: bool = False  # `word order` need not hold words


@lru_cache(maxsize=4096)
def parse_name(name: str) -> TierName:
    name = clean(name)
    if len(name) > _LONGEST_NAME:
        return TierName(None, None, name)
    for shape in _SURE_SHAPES:
        for role, pattern in _ROLES.items():
            if match := re.fullmatch(shape.format(pattern), name, re.IGNORECASE):
                return TierName(role, match.groupdict().get("speaker"), match["name"])
    speaker, _, bare = name.rpartition(" - ")
    own, _, participant = bare.partition("@")
    speaker = speaker or participant
    if match := re.fullmatch(_FIELDWORKS, own):
        return TierName(_fieldworks_role(match["level"].lower(), match["item"]), speaker or match["speaker"], bare)
    for shape, is_doubtful in _AFFIXED_SHAPES:
        for role, pattern in _ROLES.items():
            match = re.fullmatch(shape.format(pattern), own, re.IGNORECASE)
            if match and not (is_doubtful and role == "other"):  # `Tone Berg` is a person
                affix = match["affix"]
                is_attribute = is_doubtful and re.fullmatch(_ATTRIBUTE, affix)
                is_about_speech = (is_doubtful or role == "utterances") and is_commentary(affix)
                if role == "other" or is_attribute or is_about_speech:
                    return TierName("other", speaker or None, bare)
                return TierName(role, speaker or None, bare, affix, match["stem"], is_doubtful)
    return TierName("other" if is_commentary(own) else None, speaker or None, bare)


def _fieldworks_role(level: str, item: str) -> Role | None:
    if item in ("segnum", "item") and level == "phrase":
        return None  # it is meant for numbers, but many people transcribe on it
    return _FIELDWORKS_ROLES.get(level, "other") if item == "txt" else "other"


@lru_cache(maxsize=4096)
def match_option(wanted: str, name: str) -> dict[str, str] | None:
    """Match a tier's name with --phone-tier or --word-tier, and return whichever of speaker and name it spells out."""
    before, field, after = map(re.escape, clean(wanted).partition("{speaker}"))
    forms = [f"{before}(?P<speaker>.+){after}"] if field else [shape.format(before) for shape in _SURE_SHAPES]
    for form in forms if len(name) <= _LONGEST_NAME else ():
        if match := re.fullmatch(form, clean(name), re.IGNORECASE):
            return match.groupdict()
    return None


@lru_cache(maxsize=4096)
def is_commentary(name: str) -> bool:
    """Tell whether a name is that of a translation, gloss, note or the like."""
    return bool(re.search(_COMMENTARY, name))


@lru_cache(maxsize=4096)
def may_be_commentary(name: str) -> bool:
    """Tell whether a name is a language or a Toolbox marker, which could also name what a speaker says."""
    own = name.partition("@")[0]
    return bool(re.search(_LANGUAGE, own) or re.search(_TOOLBOX_MARKER, own))


@lru_cache(maxsize=4096)
def names_a_version(affix: str) -> bool:
    """Tell whether an affix says how a tier was made, and so names no speaker."""
    return bool(re.search(_VERSION, affix) or re.fullmatch(_LANGUAGE, affix) or is_commentary(affix))
