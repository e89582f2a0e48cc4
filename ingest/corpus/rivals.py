"""Leaves each speaker one tier of a role, where several tiers or files offer it."""

from collections import defaultdict

from coartic.ingest.corpus.copies import has_other_words
from coartic.ingest.corpus.folder_names import is_in_backup
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.tiers import content
from coartic.ingest.corpus.tiers.names import WEAK_NAMES, parse_name
from coartic.ingest.corpus.tiers.transcripts import speech_among, unclear_transcript
from coartic.ingest.corpus.tiers.words import likeliest_words
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.labels.files import LABEL_SUFFIXES, suffix_of
from coartic.ingest.records import RawTier, Role
from coartic.ingest.text import quoted


def settle(role: Role, tiers: list[RawTier], options: CorpusOptions, problems: list[Problem]) -> None:
    """Keep one file's tier of a role for each speaker. The others become ordinary tiers."""
    rivals = [tier for tier in tiers if tier.role == role]
    if len(rivals) < 2:
        return
    ranks = {tier.path: _file_rank(tier, options) for tier in rivals}
    best = min(ranks.values())
    by_voice = defaultdict(list)
    for tier in rivals:
        if ranks[tier.path] == best:
            by_voice[tier.speaker, tier.audio_channel].append(tier)
    phones = {tier.speaker: tier for tier in tiers if tier.role == "phones"}
    kept = [_best_tier(own, phones, options) for own in by_voice.values()]
    for tier in rivals:
        if any(tier is winner for winner in kept):
            continue
        if any(_same(tier, winner) and tier.speaker in (None, winner.speaker) for winner in kept):
            tier.starts, tier.ends, tier.labels = [], [], []  # a copy adds nothing
            continue
        tier.role = "other"
        is_close_call = ranks[tier.path] == best and all(tier.path != winner.path for winner in kept)
        if role == "phones":
            is_doubtful = not options.phone_tier
        else:
            is_doubtful = is_close_call or (role == "utterances" and has_other_words(tier, kept))
        if is_doubtful and not options.labels:
            problems.append(_outranked(tier, kept[0], is_close_call))


def _outranked(tier: RawTier, winner: RawTier, is_close_call: bool) -> Problem:
    remedy = "--phone-tier" if tier.path == winner.path else "--labels"
    message = f"tier {quoted(tier.name)} is kept as an ordinary tier, and the {winner.role} come from "
    message += f"{quoted(winner.name)} in {winner.path}; choose with {remedy}"
    if winner.role == "utterances" and not is_close_call:
        message += ", or to align another transcript move that file out of the corpus"
    return Problem(tier.path, None, "warning", message)


def _best_tier(rivals: list[RawTier], phones: dict[str | None, RawTier], options: CorpusOptions) -> RawTier:
    """Choose among one speaker's tiers of one role. Equally good phone tiers that differ are an error."""
    rivals = [tier for tier in rivals if any(tier.labels)] or rivals[:1]
    rivals = [tier for tier in rivals if tier.name.lower() not in WEAK_NAMES] or rivals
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
