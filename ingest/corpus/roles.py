"""Which tiers hold phones, words and utterances, and whose they are."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.labels.files import LABEL_SUFFIXES, suffix_of
from coartic.ingest.phonology.labels import clean
from coartic.ingest.records import RawTier, Role
from coartic.ingest.text import quoted

_NAMES: dict[Role, str] = {
    "phones": "phones?|phon[eè]mes?|phon|phn|phonetic|mau|phonalign|segments?|fonemas?|laute?",
    "words": "words?|wrd|ort-mau|ort|tokensalign|mots?|w[oö]rt(?:er)?|palabras?",
    "states": "states?",
    "utterances": "utterances?|utt|sentences?|phrases?|text|transcripts?|transcription|ortho(?:graphy)?|trn",
    "other": "notes?|comments?|syllables?|syll?|tones?|style|kan-mau|kas-mau|mas",
}
_LONGEST_NAME = 200
_WEAK_NAMES = ("phonetic", "segment", "segments", "ort")  # these yield to any other name for the role
# Only the forms that aligners and ELAN write name a speaker: `manual_phones` is no one's.
_EXACT_SHAPES = (
    "(?P<name>{})",
    "(?P<speaker>.+?) +[-–] +(?P<name>{})",
    "(?P<name>{})(?:@| - )(?P<speaker>.+)",
)
_SHAPES = (*_EXACT_SHAPES, "(?P<name>.+[-_: ](?:{}))")


@lru_cache(maxsize=4096)
def parse_name(name: str, phone_tier: str | None, word_tier: str | None) -> tuple[Role | None, str | None, str]:
    """Return a tier's role, its speaker, and its name without the speaker: `Ann - phones`, or ELAN's `phones@Ann`."""
    name = clean(name)
    if len(name) > _LONGEST_NAME:
        return None, None, name
    asked: dict[Role, str | None] = {"phones": phone_tier, "words": word_tier}
    for role, wanted in asked.items():
        found = _match_option(wanted, name) if wanted else None
        if found is not None:
            _, speaker, bare = parse_name(name, None, None)
            return role, found.get("speaker") or speaker, found.get("name") or bare
    for shape in _SHAPES:
        for role, pattern in _NAMES.items():
            if match := re.fullmatch(shape.format(pattern), name, re.IGNORECASE):
                is_overruled = bool(asked.get(role))  # the user has named another tier for the role
                return "other" if is_overruled else role, match.groupdict().get("speaker"), match["name"]
    speaker, dash, rest = name.rpartition(" - ")
    return None, speaker if dash else None, rest


def _match_option(wanted: str, name: str) -> dict[str, str] | None:
    """Match a tier's name with --phone-tier or --word-tier, and return whichever of speaker and name it spells out."""
    before, field, after = map(re.escape, clean(wanted).partition("{speaker}"))
    forms = [f"{before}(?P<speaker>.+){after}"] if field else [shape.format(before) for shape in _EXACT_SHAPES]
    for form in forms:
        if match := re.fullmatch(form, name, re.IGNORECASE):
            return match.groupdict()
    return None


def assign_roles(tiers: list[RawTier], options: CorpusOptions, problems: list[Problem], in_folder: bool) -> None:
    """Give every tier a role, so that no speaker has two tiers of phones, words or states."""
    for tier in tiers:
        if tier.role is None:
            tier.role, speaker, tier.name = parse_name(tier.name, options.phone_tier, options.word_tier)
            tier.speaker = tier.speaker or speaker
        elif tier.role != "other" and tier.name in (options.phone_tier, options.word_tier):
            tier.role = "phones" if tier.name == options.phone_tier else "words"
    unknown = [tier for tier in tiers if tier.role is None]
    if unknown:
        # In a file with no known tier, each tier is one speaker's utterances, as aligners take them.
        known = {tier.path for tier in tiers if tier.role not in (None, "other")}
        for tier in unknown:
            tier.role = "other" if tier.path in known else "utterances"
            if tier.role == "utterances" and (len(unknown) > 1 or not in_folder):
                tier.speaker = tier.speaker or tier.name
    roles = [tier.role for tier in tiers]
    for role in ("phones", "words", "states", "utterances"):
        if roles.count(role) > 1:
            _settle_rivals([tier for tier in tiers if tier.role == role], options, problems)


def no_phone_tier(names: Sequence[str], path: str, options: CorpusOptions) -> InputError:
    listed = ", ".join(map(quoted, names[:20]))
    if not names:
        return InputError(
            path, "has a transcript but no timed phones; build with --lexicon FILE, or run `coartic align`"
        )
    wanted = f"tier {quoted(options.phone_tier)}" if options.phone_tier else "phone tier"
    return InputError(path, f"no {wanted} among {listed}; name one with --phone-tier")


def _settle_rivals(tiers: list[RawTier], options: CorpusOptions, problems: list[Problem]) -> None:
    """Keep one file's tier for each speaker. The others become ordinary tiers."""
    role = tiers[0].role
    ranks = {tier.path: _file_rank(tier, options) for tier in tiers}
    best = min(ranks.values())
    by_voice = defaultdict(list)
    for tier in tiers:
        if ranks[tier.path] == best:
            by_voice[tier.speaker, tier.audio_channel].append(tier)
    kept = [_best_tier(rivals, options) for rivals in by_voice.values()]
    for tier in tiers:
        if any(tier is winner for winner in kept):
            continue
        if any(_same(tier, winner) and tier.speaker in (None, winner.speaker) for winner in kept):
            tier.starts, tier.ends, tier.labels = [], [], []  # a copy adds nothing
        else:
            tier.role = "other"
            is_close_call = ranks[tier.path] == best and all(tier.path != winner.path for winner in kept)
            if not options.labels and (not options.phone_tier if role == "phones" else is_close_call):
                remedy = "--phone-tier" if tier.path == kept[0].path else "--labels"
                message = f"tier {quoted(tier.name)} is kept as an ordinary tier, and the {role} come from "
                message += f"{quoted(kept[0].name)} in {kept[0].path}; choose with {remedy}"
                problems.append(Problem(tier.path, None, "warning", message))


def _best_tier(rivals: list[RawTier], options: CorpusOptions) -> RawTier:
    """Choose among one speaker's tiers of one role. Equally good phone tiers that differ are an error."""
    are_phones = rivals[0].role == "phones"
    rivals = [tier for tier in rivals if tier.name.lower() not in _WEAK_NAMES] or rivals
    if not are_phones:
        rivals.sort(key=lambda tier: not tier.name.isalpha())  # `words` before `target_word`
    rivals = [tier for tier in rivals if any(tier.labels)] or rivals[:1]
    rivals = [tier for tier in rivals if tier.name == options.phone_tier] or rivals
    if are_phones and not all(_same(tier, rivals[0]) for tier in rivals):
        raise _two_phone_tiers(rivals)
    return rivals[0]


def _same(tier: RawTier, other: RawTier) -> bool:
    return (tier.labels, tier.starts, tier.ends) == (other.labels, other.starts, other.ends)


def _file_rank(tier: RawTier, options: CorpusOptions) -> tuple[bool, bool, int]:
    """Rank a tier's file, lowest first: by --labels, then by --phone-tier, then by its format."""
    suffix = suffix_of(tier.path)
    wanted = (options.labels or "").removeprefix("./").strip("/")
    is_chosen = options.names_labels(tier.path) or (bool(wanted) and suffix[1:] == wanted.lower().lstrip("*."))
    order = LABEL_SUFFIXES.index(suffix) if suffix in LABEL_SUFFIXES else len(LABEL_SUFFIXES)
    return not is_chosen, tier.name != options.phone_tier, order


def _two_phone_tiers(rivals: list[RawTier]) -> InputError:
    first, second = rivals[:2]
    if first.path != second.path:
        return InputError(first.path, f"gives phones, and so does {second.path}; choose one with --labels")
    names = ", ".join(quoted(tier.name) for tier in rivals)
    remedy = "rename one, and " if first.name == second.name else ""
    remedy += 'name the right one with --phone-tier, or each speaker\'s like --phone-tier "{speaker}_phones"'
    return InputError(first.path, f"has several phone tiers: {names}; {remedy}")
