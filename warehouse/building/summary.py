"""What a build tells its user at the end."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby

from duckdb import DuckDBPyConnection

from coartic.ingest.corpus.speakers import RULES
from coartic.ingest.errors import Problems
from coartic.ingest.features.neural.names import joined_layers
from coartic.ingest.records import DOUBT_TIER
from coartic.ingest.text import first_few, quoted
from coartic.warehouse.alignment.missing_words import describe_doubts, describe_missing
from coartic.warehouse.building.guard import some_recordings
from coartic.warehouse.building.ids import count_gone
from coartic.warehouse.building.lacks import find_lacks
from coartic.warehouse.building.state import Build
from coartic.warehouse.runtime.progress import counted
from coartic.warehouse.store.builds import is_synthetic
from coartic.warehouse.store.feature_sets import feature_set_names
from coartic.warehouse.store.problems import stored_problems

_INDENT = 13
_LABELS_SHOWN = 12
_LABEL_WIDTH = 20
_VOWELS_SHOWN = 24
_TOTALS = """
    select
        count(*),
        seconds(sum(duration)) / 3600,
        (select count(distinct speaker) from stored_voices),
        (select count(*) from stored_phones where kind = 'speech'),
        (select count(*) from stored_transitions),
        list_sort(list(distinct speaker_rule))
    from stored_recordings
"""
_ALIGNED = """
    select
        count(*) filter (stamp like '%+%'),
        count(*) filter (stamp like '%+%' and own_phones in (select own_phones from stored_realigned)),
        count(*) filter (stamp not like '%+%' and recording not in (select recording from stored_realigned)),
        count(*) filter (stamp not like '%+%' and recording in (select recording from stored_realigned))
    from stored_recordings
    where labelling = 'phones'
"""
_DOUBTS = """
    select count(*), count(distinct recording_id), seconds(sum(end_tick - start_tick))
    from stored_intervals where tier = ?
"""
_PARTLY_LABELLED = """
    select recording from stored_recordings
    semi join (from stored_phones where kind = 'unknown' and label = '') using (recording_id)
    order by recording
"""
_SEE_GUESSES = 'coartic sql "from guessed_words"'
_NOT_SPEECH = (
    "select kind, label, count(*) as n from stored_phones where kind != 'speech' group by all order by -n, label"
)


@dataclass(frozen=True, repr=False)
class Summary:
    """What the warehouse holds after a build, and what the build changed. Printed, it is what the command shows."""

    is_rebuild: bool
    is_synthetic: bool
    recordings: int
    hours: float
    speakers: int
    phones: int
    transitions: int
    feature_sets: list[str]
    variance_kept: dict[str, float]  # by the principal components of each neural layer, as a share
    speaker_rules: list[str]
    speaker_folders: list[str]  # which folders were taken for the speakers', and why
    lacks: list[str]  # which recordings have no audio or no phones, and how to add those
    phone_set: str  # the alphabet by which the phones were classed; `none` if none fits
    vowels: list[str]
    pause_labels: dict[str, int]  # with their counts
    noise_labels: dict[str, int]
    alignment: str  # which recordings were aligned; empty if aligning was not asked for
    doubts: str  # how much of the speech is doubtful; empty if none is
    missing_words: Counter[str]
    guessed_words: list[str]  # those of the missing words whose pronunciation was guessed
    remembered: list[str]  # the options that came from the last build
    changes: list[str]  # what was dropped or redone
    gone: dict[str, int]  # by kind, the tokens that the last build had and this one has not
    problems: Problems

    def __repr__(self) -> str:
        gone = ", ".join(counted(count, kind) for kind, count in self.gone.items())
        new_line = "\n" + " " * _INDENT
        speakers = f"{self.speakers:,} ({'; '.join(self.speaker_rules)})"
        lines = {
            "missing": new_line.join(describe_missing(self.missing_words, self.guessed_words, _SEE_GUESSES)),
            "recordings": f"{self.recordings:,}" + (" (the synthetic demo)" if self.is_synthetic else ""),
            "speakers": new_line.join([speakers, *self.speaker_folders]),
            "hours": f"{self.hours:.2f}" if self.hours >= 0.1 else f"{self.hours:.4f}",
            "phones": f"{self.phones:,}",
            "phone set": self.phones and _describe_phone_set(self.phone_set, self.vowels),
            "pauses": self.phones and _describe_labels(self.pause_labels, "--pause-labels"),
            "noises": self.phones and _describe_labels(self.noise_labels, "--noise-labels"),
            "transitions": f"{self.transitions:,}",
            "features": ", ".join(joined_layers(self.feature_sets)),
            "variance": new_line.join(_describe_variance(self.variance_kept)),
            "aligned": self.alignment,
            "doubtful": self.doubts,
            "lacking": new_line.join(self.lacks),
            "remembered": " ".join(self.remembered),
            "changes": new_line.join(self.changes) or (self.is_rebuild and "none"),
            "tokens gone": gone and f"{gone}; any notes on those now match no token",
            "problems": self.problems.tally() + self.problems.listing('coartic sql "from ingest_problems"'),
        }
        return "\n".join(f"{name:<{_INDENT}}{value}" for name, value in lines.items() if value)


def summarise(build: Build, remembered: list[str]) -> Summary:
    con = build.con
    [(recordings, hours, speakers, phones, transitions, speaker_rules)] = con.execute(_TOTALS).fetchall()
    missing = con.execute(
        "select word, n_tokens, is_guessed from missing_words order by n_tokens desc, word"
    ).fetchall()
    labels = _labels_of_kind(con)
    phone_set = build.phone_set
    feature_sets = feature_set_names(con)
    shares = dict(con.execute("select feature_set, variance_share from stored_bases").fetchall())
    return Summary(
        is_rebuild=build.last is not None,
        is_synthetic=is_synthetic(con),
        recordings=recordings,
        hours=hours,
        speakers=speakers,
        phones=phones,
        transitions=transitions,
        feature_sets=feature_sets,
        variance_kept={name: shares[name] for name in feature_sets if name in shares},
        speaker_rules=speaker_rules,
        speaker_folders=build.corpus.folders.notes if RULES["folder"] in speaker_rules else [],
        lacks=_describe_lacks(build),
        phone_set=phone_set.name,
        vowels=sorted(phone_set.having("vowel")),
        pause_labels=labels["pause"],
        noise_labels=labels["unknown"],
        alignment=_describe_alignment(con) if build.settings.aligning.is_on else "",
        doubts=_describe_doubts(con),
        missing_words=Counter({word: count for word, count, _ in missing}),
        guessed_words=[word for word, _, is_guessed in missing if is_guessed],
        remembered=remembered,
        changes=[*_changed_recordings(build), *build.changes] if build.last else build.changes,
        gone=count_gone(con, build.number),
        problems=stored_problems(con),
    )


def _describe_lacks(build: Build) -> list[str]:
    lacks = find_lacks(build.con, needs_audio=not build.settings.frames)
    lines = [f"{lack.what} in {some_recordings(lack.recordings)}; {lack.remedy}" for lack in lacks]
    if partial := [name for (name,) in build.con.execute(_PARTLY_LABELLED).fetchall()]:
        lines.append(
            f"labels for some of the speech in {some_recordings(partial)}, so blanks there are unknown speech and give "
            "no rates; label any real pause `sil`"
        )
    has_phoneless_audio = lacks and build.con.execute("from unsegmented_speech limit 1").fetchall()
    if has_phoneless_audio and "f0" not in build.settings.features:
        features = ",".join([*build.settings.features, "f0"])
        lines.append(f"pitch needs no phones: build with --features {features}, then run `coartic report pitch`")
    unlabelled = [source.path for source in build.corpus.halves if not source.labels]
    unheard = [source.path for source in build.corpus.halves if not source.audio_file]
    if unlabelled and unheard:
        lines.append(f"if files such as {unlabelled[0]} and {unheard[0]} belong together, give them the same name")
    return lines


def _labels_of_kind(con: DuckDBPyConnection) -> dict[str, dict[str, int]]:
    labels: dict[str, dict[str, int]] = {"pause": {}, "unknown": {}}
    for kind, label, count in con.execute(_NOT_SPEECH).fetchall():
        labels[kind][label] = count
    return labels


def _describe_phone_set(name: str, vowels: list[str]) -> str:
    shown = f", with the vowels {first_few(vowels, _VOWELS_SHOWN)}" if vowels else ""
    return f"{name}{shown}; change with --phone-set"


def _describe_variance(kept: dict[str, float]) -> list[str]:
    lines = []
    for model, names in groupby(kept, lambda name: name.rpartition(":")[0]):
        shares = ", ".join(f"{kept[name]:.0%} of :{name.rpartition(':')[2]}" for name in names)
        lines.append(f"the components of {model} keep {shares}; change with --components")
    return lines


def _describe_labels(counts: dict[str, int], option: str) -> str:
    shown = [f"{quoted(label, _LABEL_WIDTH)} ({count:,})" for label, count in counts.items()]
    return f"{first_few(shown, _LABELS_SHOWN) or 'no label'}; change with {option} or --speech-labels"


def _changed_recordings(build: Build) -> list[str]:
    turnover = build.guard.turnover()
    groups = {
        "dropped": turnover.dropped,
        "added": turnover.added,
        "found new names for": turnover.renamed,
        "lost the audio of": turnover.halved["audio"],
        "lost the labels of": turnover.halved["labels"],
        "redid the labels of": (turnover.kept & build.read).difference(*turnover.halved.values()),
    }
    return [f"{verb} {some_recordings(names)}" for verb, names in groups.items() if names]


def _describe_alignment(con: DuckDBPyConnection) -> str:
    [(n_aligned, n_overruled, n_own, n_edited)] = con.execute(_ALIGNED).fetchall()
    text = counted(n_aligned, "recording")
    if n_overruled:
        text += f", {n_overruled:,} in place of their own phone labels (--no-realign restores those)"
    if n_own:
        text += f"; {n_own:,} kept their own phone labels (--realign overrules those)"
    if n_edited:
        text += f"; {n_edited:,} kept labels edited since --realign (--no-realign, then --realign, overrules those)"
    return text


def _describe_doubts(con: DuckDBPyConnection) -> str:
    [(n_stretches, n_recordings, seconds)] = con.execute(_DOUBTS, [DOUBT_TIER]).fetchall()
    if not n_stretches:
        return ""
    extent = describe_doubts(n_stretches, n_recordings, seconds)
    return f"{extent}, left out of pooled figures; see the tier {DOUBT_TIER} in `intervals`"
