"""Which tiers hold phones, words and utterances, and whose they are."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from coartic.ingest.corpus.copies import has_other_words
from coartic.ingest.corpus.folder_names import is_in_backup
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.tiers import content
from coartic.ingest.corpus.tiers.names import TierName, match_option, names_a_version, parse_name
from coartic.ingest.corpus.tiers.owners import Named, affixes_that_are_speakers, inherit_speakers
from coartic.ingest.corpus.tiers.transcripts import (
    check_one_each,
    only_marks_utterances,
    speech_among,
    unclear_transcript,
)
from coartic.ingest.corpus.tiers.words import find_words, likeliest_words, pair_by_time
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.labels.files import LABEL_SUFFIXES, suffix_of
from coartic.ingest.records import RawTier, Role
from coartic.ingest.text import first_few, quoted

_WEAK_NAMES = ("phonetic", "segment", "segments", "ph", "ort")  # these yield to any other name for the role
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
    _settle("phones", tiers, options, problems)
    _settle("words", tiers, options, problems)
    if named:
        pair_by_time(tiers, problems)
    if named and not options.word_tier:
        find_words(tiers, named, unknown, problems)
    _settle("states", tiers, options, problems)
    _settle("utterances", tiers, options, problems)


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
    if any(
        role and name.role == "utterances" and name.affix for (_, name), (role, _) in zip(named, chosen, strict=True)
    ):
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
    is_weak = name.is_doubtful or bool(tier.parent) or (name.stem or name.bare).lower() in _WEAK_NAMES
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


def _settle(role: Role, tiers: list[RawTier], options: CorpusOptions, problems: list[Problem]) -> None:
    rivals = [tier for tier in tiers if tier.role == role]
    if len(rivals) > 1:
        phones = {tier.speaker: tier for tier in tiers if tier.role == "phones"}
        _settle_rivals(rivals, phones, options, problems)


def _settle_rivals(
    tiers: list[RawTier], phones: dict[str | None, RawTier], options: CorpusOptions, problems: list[Problem]
) -> None:
    """Keep one file's tier for each speaker. The others become ordinary tiers."""
    role = tiers[0].role
    ranks = {tier.path: _file_rank(tier, options) for tier in tiers}
    best = min(ranks.values())
    by_voice = defaultdict(list)
    for tier in tiers:
        if ranks[tier.path] == best:
            by_voice[tier.speaker, tier.audio_channel].append(tier)
    kept = [_best_tier(rivals, phones, options) for rivals in by_voice.values()]
    for tier in tiers:
        if any(tier is winner for winner in kept):
            continue
        if any(_same(tier, winner) and tier.speaker in (None, winner.speaker) for winner in kept):
            tier.starts, tier.ends, tier.labels = [], [], []  # a copy adds nothing
        else:
            tier.role = "other"
            is_close_call = ranks[tier.path] == best and all(tier.path != winner.path for winner in kept)
            is_doubtful = is_close_call or (role == "utterances" and has_other_words(tier, kept))
            if not options.labels and (not options.phone_tier if role == "phones" else is_doubtful):
                remedy = "--phone-tier" if tier.path == kept[0].path else "--labels"
                message = f"tier {quoted(tier.name)} is kept as an ordinary tier, and the {role} come from "
                message += f"{quoted(kept[0].name)} in {kept[0].path}; choose with {remedy}"
                if role == "utterances" and not is_close_call:
                    message += ", or to align another transcript move that file out of the corpus"
                problems.append(Problem(tier.path, None, "warning", message))


def _best_tier(rivals: list[RawTier], phones: dict[str | None, RawTier], options: CorpusOptions) -> RawTier:
    """Choose among one speaker's tiers of one role. Equally good phone tiers that differ are an error."""
    rivals = [tier for tier in rivals if any(tier.labels)] or rivals[:1]
    rivals = [tier for tier in rivals if tier.name.lower() not in _WEAK_NAMES] or rivals
    if len(rivals) == 1:
        return rivals[0]
    if rivals[0].role == "words":
        return likeliest_words(rivals, phones.get(rivals[0].speaker) or next(iter(phones.values()), None))
    if rivals[0].role == "phones":
        rivals = [tier for tier in rivals if tier.name == options.phone_tier] or rivals
        rivals = [tier for tier in rivals if tier.name == "PhonAlign"] or rivals  # SPPAS's `Phones` spells whole words
        if not all(_same(tier, rivals[0]) for tier in rivals):
            raise _two_phone_tiers(rivals)
        return rivals[0]
    rivals = [tier for tier in rivals if not content.holds_serial_numbers(tier)] or rivals
    plain = [tier for tier in rivals if not parse_name(tier.name).affix]
    if not plain and not phones:
        rivals = speech_among(rivals) or rivals
        if not all(_same(tier, rivals[0]) for tier in rivals):
            raise unclear_transcript(rivals)
    return (plain or rivals)[0]


def _same(tier: RawTier, other: RawTier) -> bool:
    return (tier.labels, tier.starts, tier.ends) == (other.labels, other.starts, other.ends)


def _file_rank(tier: RawTier, options: CorpusOptions) -> tuple[bool, bool, int, bool]:
    """Rank a tier's file, lowest first: by --labels, by --phone-tier and by its format. A backup loses a tie."""
    suffix = suffix_of(tier.path)
    order = LABEL_SUFFIXES.index(suffix) if suffix in LABEL_SUFFIXES else len(LABEL_SUFFIXES)
    return not options.prefers_labels(tier.path), tier.name != options.phone_tier, order, is_in_backup(tier.path)


def _two_phone_tiers(rivals: list[RawTier]) -> InputError:
    first, second = rivals[:2]
    if first.path != second.path:
        return InputError(first.path, f"gives phones, and so does {second.path}; choose one with --labels")
    names = ", ".join(quoted(tier.name) for tier in rivals)
    remedy = "rename one, and " if first.name == second.name else ""
    remedy += 'name the right one with --phone-tier, or each speaker\'s like --phone-tier "{speaker}_phones"'
    return InputError(first.path, f"has several phone tiers: {names}; {remedy}")
