"""Which tiers hold phones, words and utterances, and whose they are."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.rivals import settle
from coartic.ingest.corpus.tiers import content
from coartic.ingest.corpus.tiers.names import WEAK_NAMES, TierName, match_option, names_a_version, parse_name
from coartic.ingest.corpus.tiers.owners import Named, affixes_that_are_speakers, inherit_speakers
from coartic.ingest.corpus.tiers.transcripts import check_one_each, only_marks_utterances, speech_among
from coartic.ingest.corpus.tiers.words import find_words, pair_by_time
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.records import RawTier, Role
from coartic.ingest.text import first_few, quoted

_TO_ALIGN = "build with --language en, --lexicon FILE or --graphemes, or run `coartic align`"


def assign_roles(tiers: list[RawTier], options: CorpusOptions, problems: list[Problem], in_folder: bool) -> None:
    """Give every tier a role, so that no speaker has two tiers of phones, words or states."""
    if not (options.phone_tier or options.word_tier) and _take_plain_roles(tiers):
        return
    files = defaultdict(list)  # the tiers whose format does not tell their role
    for tier in tiers:
        if tier.role is None:
            files[tier.path].append(tier)
        elif tier.role != "other" and tier.name in (options.phone_tier, options.word_tier):
            tier.role = "phones" if tier.name == options.phone_tier else "words"
    for of_file in files.values():
        _read_names(of_file, options, in_folder)
    named = [tier for of_file in files.values() for tier in of_file]
    unknown = [tier for tier in named if tier.role is None]
    for path in dict.fromkeys(tier.path for tier in unknown):
        has_phones = any(tier.role == "phones" for tier in tiers)
        _place_unknown([tier for tier in tiers if tier.path == path], has_phones, problems, in_folder)
    settle("phones", tiers, options, problems)
    settle("words", tiers, options, problems)
    if named:
        pair_by_time(tiers, problems)
    if named and not options.word_tier:
        find_words(tiers, named, unknown, problems)
    settle("states", tiers, options, problems)
    settle("utterances", tiers, options, problems)


def may_hide_phones(tiers: Sequence[RawTier], options: CorpusOptions) -> bool:
    """Tell whether the user named a phone tier, or one of these, whose name told nothing, has labels like phones."""
    if options.phone_tier:
        return bool(tiers)
    unknown = (tier for tier in tiers if tier.role != "words" and parse_name(tier.name).role is None)
    return any(map(content.may_hold_phones, unknown))


def no_phone_tier(names: Sequence[str], path: str, options: CorpusOptions, tiers: Sequence[RawTier] = ()) -> InputError:
    """Return the error of a recording without phones. `names` are those of its `tiers`, as the files have them."""
    listed = first_few([quoted(name) for name in names], 20)
    if names and options.phone_tier:
        return InputError(path, f"no tier {quoted(options.phone_tier)} among {listed}; name one with --phone-tier")
    has_transcript = any(tier.role in ("words", "utterances") for tier in tiers)
    has_short_labels = any(content.may_hold_phones(tier) for tier in tiers if tier.role == "other")
    if not names or (has_transcript and not has_short_labels and not may_hide_phones(tiers, options)):
        return InputError(path, f"has a transcript but no timed phones; {_TO_ALIGN}")
    remedy = f"name one with --phone-tier; if there is only a transcript, {_TO_ALIGN}"
    return InputError(path, f"no phone tier among {listed}; {remedy}")


def _take_plain_roles(tiers: list[RawTier]) -> bool:
    """Settle the commonest files quickly: a lone tier of known role, or `words` and `phones`. Else do nothing."""
    if len(tiers) != 2:
        return len(tiers) == 1 and tiers[0].role is not None
    words, phones = tiers
    if (words.name, phones.name) != ("words", "phones") or words.role or phones.role or words.speaker or phones.speaker:
        return False
    if content.holds_classes(words) or content.holds_sentences(phones):
        return False
    words.role, phones.role = "words", "phones"
    return True


def _read_names(tiers: list[RawTier], options: CorpusOptions, in_folder: bool) -> None:
    """Give one file's tiers the roles and speakers that their names and the options tell."""
    named = [(tier, _checked_name(tier)) for tier in tiers]
    chosen = [_chosen_role(tier, options) for tier in tiers]
    participants = {name.speaker: tier.speaker for tier, name in named if name.speaker and tier.speaker}
    for tier, name in named:
        tier.speaker = tier.speaker or participants.get(name.speaker or "", name.speaker)
    if any(tier.parent for tier in tiers):
        inherit_speakers(named)
    if any(name.affix for _, name in named):
        named = _read_affixes(named, in_folder)
    asked = {"phones": options.phone_tier, "words": options.word_tier}
    chosen_names = [name for (_, name), (role, _) in zip(named, chosen, strict=True) if role]
    if any(name.role == "utterances" and name.affix for name in chosen_names):
        asked["utterances"] = options.word_tier  # it chooses between such as `first_text` and `second_text`
    new_names: dict[str | None, str] = {tier.name: name.bare for tier, name in named}
    for (tier, name), (role, bare) in zip(named, chosen, strict=True):
        is_overruled = bool(asked.get(name.role or ""))  # the user has named another tier for the role
        tier.role = role or ("other" if is_overruled else name.role)
        tier.name = bare or name.bare
        tier.parent = new_names.get(tier.parent)


def _checked_name(tier: RawTier) -> TierName:
    """Return what a tier's name says, unless its labels disagree."""
    name = parse_name(tier.name)
    if name.role is None and tier.parent and parse_name(tier.kind).role == "words":
        return name._replace(role="words")
    if name.role != "phones":
        return name
    is_weak = name.is_doubtful or bool(tier.parent) or (name.stem or name.bare).lower() in WEAK_NAMES
    if content.holds_long_units(tier) if is_weak else content.holds_sentences(tier):
        return TierName(None, name.speaker, name.bare)
    return name


def _chosen_role(tier: RawTier, options: CorpusOptions) -> tuple[Role | None, str | None]:
    """Return the role and the bare name that an option gives a tier, and note any speaker that it finds."""
    asked: dict[Role, str | None] = {"phones": options.phone_tier, "words": options.word_tier}
    for role, wanted in asked.items():
        found = match_option(wanted, tier.name) if wanted else None
        if found is not None:
            tier.speaker = tier.speaker or found.get("speaker")
            return role, found.get("name")
    return None, None


def _read_affixes(named: Named, in_folder: bool) -> Named:
    """Take speakers from names such as `words Kim`, and the role from a doubtful name only if more speaks for it."""
    speakers = affixes_that_are_speakers(named, in_folder)
    uses = Counter(name.affix for _, name in named)
    filled = {(tier.speaker, name.role) for tier, name in named if not name.is_doubtful}
    settled = []
    for tier, name in named:
        if name.affix in speakers:
            tier.speaker = tier.speaker or name.affix
            name = name._replace(bare=name.stem)
        elif name.is_doubtful:
            is_usual = uses[name.affix] > 1 or name.affix.isdigit() or names_a_version(name.affix)
            is_plausible = content.may_hold_phones(tier) if name.role == "phones" else is_usual and name.role == "words"
            if (tier.speaker, name.role) in filled or not is_plausible:
                name = name._replace(role=None)
        settled.append((tier, name))
    return settled


def _place_unknown(tiers: list[RawTier], has_phones: bool, problems: list[Problem], in_folder: bool) -> None:
    """Take a file's tiers of unknown name for speakers' utterances, as aligners do, unless known tiers give those."""
    for tier in tiers:
        if not has_phones and tier.role == "utterances" and only_marks_utterances(tier):
            tier.role = "other"
    labelled = {None if has_phones else tier.speaker for tier in tiers if tier.role not in (None, "other")}
    unknown = [tier for tier in tiers if tier.role is None]
    for tier in unknown:
        tier.role = "other"
    if labelled:  # only a tier that is said to be another speaker's can add to them
        unknown = [tier for tier in unknown if tier.speaker and labelled.isdisjoint({None, tier.speaker})]
    speech = speech_among(unknown)
    if not has_phones:
        check_one_each(speech, problems)
    for tier in speech:
        tier.role = "utterances"
        if len(speech) > 1 or (not in_folder and parse_name(tier.name).role is None):
            tier.speaker = tier.speaker or tier.name
