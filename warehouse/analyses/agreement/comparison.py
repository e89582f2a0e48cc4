"""Compares two folders of labels, recording by recording, and says what it could not compare."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl

from coartic.ingest.errors import CoarticError, Problem, Problems
from coartic.ingest.text import first_few, quoted
from coartic.warehouse.analyses.agreement.pairing import PhoneCost, pair_phones, pair_words, phone_costs
from coartic.warehouse.analyses.agreement.partners import pair_names, pair_speakers
from coartic.warehouse.analyses.agreement.scoring import boundaries_table, measure, scores_of
from coartic.warehouse.analyses.agreement.segments import LabelFolder, Labelling, spoken_tier
from coartic.warehouse.runtime.parallel import parallel_map
from coartic.warehouse.runtime.progress import counted, say, warn, warn_of

_NOBODY = Labelling("", "", spoken_tier([]), spoken_tier([]))
_NAMES_SHOWN = 3
_LEAST_ALIKE = 0.5  # the share of its paired phones that must be alike, or a recording seems to say something else
_FEWEST_JUDGED = 10


class Agreement(NamedTuple):
    """What `agreement` found. `boundaries` has each of the reference's, with no error where it is unpaired."""

    scores: pl.DataFrame
    boundaries: pl.DataFrame
    only_in_reference: list[str]
    only_in_other: list[str]
    problems: Problems


class _Comparison(NamedTuple):
    reference: LabelFolder
    other: LabelFolder
    names: dict[str, str]  # the other folder's name for each recording that both have
    units: set[str]  # `phone` and `word`, where both folders have them
    phone_cost: PhoneCost
    problems: Problems

    def of_recording(self, name: str) -> list[pl.DataFrame]:
        speakers = self.reference.recordings[name]
        others = self.other.recordings[self.names[name]] if name in self.names else []
        pairs = pair_speakers(speakers, others)
        if others:
            self._note_unpaired(self.reference, name, speakers, set(pairs))
            self._note_unpaired(self.other, self.names[name], others, set(pairs.values()))
        partners = [others[pairs[number]] if number in pairs else _NOBODY for number in range(len(speakers))]
        return [table for pair in zip(speakers, partners, strict=True) for table in self._of_speaker(name, *pair)]

    def _of_speaker(self, name: str, one: Labelling, other: Labelling) -> Iterator[pl.DataFrame]:
        if "phone" in self.units and one.phones.labels:
            partners, n_alike = pair_phones(one.phones, other.phones, self.phone_cost)
            n_paired = int((partners >= 0).sum())
            if n_paired >= _FEWEST_JUDGED and n_alike < _LEAST_ALIKE * n_paired:
                message = "has phones unlike the reference's; check that both label the same speech, and --phone-set"
                self._note(self.other, self.names[name], message)
            classes = [self._class_of(label) for label in one.phones.labels]
            yield boundaries_table(name, one.speaker, "phone", measure(one.phones, other.phones, partners, classes))
        if "word" in self.units and one.words.labels:
            partners = pair_words(one.words, other.words)
            classes = ["word"] * len(partners)
            yield boundaries_table(name, one.speaker, "word", measure(one.words, other.words, partners, classes))

    def _class_of(self, label: str) -> str:
        sound = self.reference.sounds.get(label)
        return "other" if sound is None else sound.broad_class.replace("diphthong", "vowel")

    def _note_unpaired(self, folder: LabelFolder, name: str, speakers: list[Labelling], paired: set[int]) -> None:
        for number, one in enumerate(speakers):
            if number not in paired:
                message = f"has a speaker, {quoted(one.speaker)}, whom the other folder lacks; name their tiers alike"
                self._note(folder, name, message)

    def _note(self, folder: LabelFolder, name: str, message: str) -> None:
        self.problems.append(Problem(str(Path(folder.path, name)), None, "warning", message))


def compare(reference: LabelFolder, other: LabelFolder, problems: Problems, threads: int | None) -> Agreement:
    names = pair_names(reference.recordings, other.recordings)
    only_in_reference = sorted(set(reference.recordings) - set(names))
    only_in_other = sorted(set(other.recordings) - set(names.values()))
    if not names:
        raise CoarticError(
            f"no recording of {reference.path} ({first_few(only_in_reference, _NAMES_SHOWN)}) has a namesake in "
            f"{other.path} ({first_few(only_in_other, _NAMES_SHOWN)}); name the files alike{problems.listing()}"
        )
    units = _units_of(reference) & _units_of(other)
    if not units:
        raise CoarticError(
            f"one of {reference.path} and {other.path} has only phones, and the other only words; name the tiers with "
            "--phone-tier and --other-phone-tier"
        )
    comparison = _Comparison(reference, other, names, units, phone_costs(reference.sounds, other.sounds), problems)
    by_recording = parallel_map(comparison.of_recording, list(reference.recordings), threads)
    tables = [table for own in by_recording for table in own]
    boundaries = pl.concat(tables).sort("recording", "speaker", "unit", "time")

    _tell_of_names(names)
    if only_in_reference:
        warn(f"Only in {reference.path}, and so counted as unpaired: {_listed(only_in_reference)}")
    if only_in_other:
        warn(f"Only in {other.path}: {_listed(only_in_other)}")
    for folder in (reference, other):
        if "phone" not in _units_of(folder):
            warn(f"{folder.path} has no phones, so only words were compared")
    warn_of(problems)
    return Agreement(scores_of(boundaries), boundaries, only_in_reference, only_in_other, problems.distinct())


def _units_of(folder: LabelFolder) -> set[str]:
    speakers = [one for labellings in folder.recordings.values() for one in labellings]
    has = {"phone": any(one.phones.labels for one in speakers), "word": any(one.words.labels for one in speakers)}
    return {unit for unit in has if has[unit]}


def _tell_of_names(names: dict[str, str]) -> None:
    renamed = [f"{name} with {partner}" for name, partner in names.items() if name != partner]
    how = f", {len(renamed):,} of them by the ends of their names ({first_few(renamed, 1)})" if renamed else ""
    say(f"Compared {counted(len(names), 'recording')}{how}")


def _listed(names: list[str]) -> str:
    return f"{counted(len(names), 'recording')} ({first_few(names, _NAMES_SHOWN)})"
