"""The page's terms, and a paragraph of methods that is filled in from the warehouse."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from duckdb import DuckDBPyConnection

from coartic.ingest.features.neural.names import joined_layers
from coartic.warehouse.runtime.progress import counted
from coartic.warehouse.runtime.release import RELEASE
from coartic.warehouse.store.builds import is_synthetic, last_build
from coartic.warehouse.store.study_scope import describe_unshared

TERMS = {
    "Token, context": "A token is one occurrence of a phone. Its context is the phones before and after it.",
    "Feature set, channel": "A description of the sound, such as `formants`, and one of its measures, such as F2.",
    "Effect": (
        "The share of the variance among a speaker's tokens of a phone that a neighbour explains, with the other side "
        "held fixed. A shift counts only as far as it recurs in other contexts and speakers, so chance can take an "
        "effect below 0."
    ),
    "Carry-over, anticipation": "The effect of the phone before, and that of the phone after.",
    "Resistance": "The share of a phone's variance at its midpoint that neither neighbour explains.",
    "Push": "A phone's effect on its neighbours, at their midpoints.",
    "Reach": "The time from the boundary with a neighbour at which its effect falls below 5%.",
    "Shift": "How far a neighbour typically moves a channel, in the channel's own unit: a root mean square.",
    "Interval, margin": (
        "The range that a figure would keep to in 95% of like corpora from the same speakers, and half that range. "
        "It says nothing of other speakers."
    ),
    "Transition, diphone": (
        "A transition runs from the middle of one phone to the middle of the next, and is fitted with a stable part, a "
        "ramp and a stable part. A diphone is its pair of phones. It is definite if its stable parts lie far apart."
    ),
    "Level": (
        "A grouping of transitions that share their stable values, or references: by one phone (`monophone`), by both "
        "(`biphone`), by both and the next one out (`triphone`), by clusters of triphones (`tree`), or by the phones' "
        "classes. `none` is each transition's own fit, and `predicted` borrows from similar phones. It aims at "
        "the value that best fits all of a token's frames, and so does `refitted_tree`."
    ),
    "Error, MSE": "The mean squared distance of the frames from a level's lines, in units of the speaker's variance.",
    "Held out": (
        "Scored with references from other speech. Otherwise a transition that is alone in its group is scored "
        "against itself, and `alone_share` says how many are."
    ),
}
SOURCE = (
    "The fits and levels follow a paper on MFCC trajectories at different context sizes, which the captions call the "
    "paper. It is probably Badenhorst, Davel and Barnard (PRASA 2011); confirm that before you cite it."
)
_CHANNELS_LISTED = 4
_SIZE = """
    select count(*), count(distinct speaker), coalesce(sum(duration), 0) / 60, (select count(*) from excluded_tokens)
    from phones anti join excluded_tokens using (phone_id) where is_pooled
"""
_COMPARED = "select feature_set, sum(n_tokens) from phone_resistance where phone is not null group by feature_set"
_VARIANCE_KEPT = "select min(variance_share), max(variance_share) from stored_bases where feature_set in ?"
_MODELS = "select name, commit_hash from stored_speech_models order by name"
_FITS_PAUSES = "from stored_transitions where first_phone_id is null or second_phone_id is null limit 1"
_CHANNELS = """
    select feature_set, list(channel order by channel_number), 1000 * min(frame_shift)
    from channels semi join studied_channels using (feature_set, channel) group by all
"""
_EFFECTS = (
    "Each channel was scaled by the speaker's standard deviation and read at 10, 30, 50, 70 and 90% of each phone, and "
    "the speaker's mean for that phone (and its stress, where marked) was subtracted. Pauses did not count as "
    "neighbours. The effect of a neighbour was the share of the remaining variance that it explained. To estimate it, "
    "tokens were compared only with those that had the same phone on the other side, and the shift that a neighbour "
    "made in one such context was multiplied by its shift in the others, so that no token was scored against itself. "
    "Resistance was one less the two effects at the midpoint. Reach was the time from the boundary at which an effect "
    "fell below 5%, from readings at six times, 15 to 150 ms, scaled for each neighbour's effect on duration. "
    "The 95% intervals treated triphones as sampling units, and generalise to other words from the same speakers."
)
_WORD_LISTS = (
    "Where a phone recurred in a few fixed contexts, random fifths of its tokens stood in for the other contexts, and "
    "its resistance came from both neighbours together."
)
_LEVELS = (
    "Each transition between two phones' midpoints was also fitted, in each channel, with two stable parts and a ramp "
    "by least squares, and scored with stable values shared at each context size. Held-out errors came from five-fold "
    "cross-validation over the stretches of speech between pauses."
)
_PAUSES = "Transitions into and out of pauses were among them."
_PAPER_TREE = "The tree of triphones was grown with coartic's preset “paper”."
_SHARED = "Transitions too short to fit in any one feature set were left out of all."


def methods_paragraph(con: DuckDBPyConnection, feature_sets: Sequence[str]) -> str:
    def finds(query: str) -> bool:
        return bool(con.execute(query).fetchall())

    last = last_build(con)
    sentences = [
        _material(con),
        f"The features were {_features(con, feature_sets)}.",
        _models(con, feature_sets),
        _EFFECTS,
        _WORD_LISTS if finds("from coarticulation_points where direction = 'both' limit 1") else "",
        _compared(con, feature_sets),
        _LEVELS,
        _PAUSES if finds(_FITS_PAUSES) else "",
        _PAPER_TREE if last and last.settings.get("preset") == "paper" else "",
        _SHARED if describe_unshared(con) else "",
    ]
    return " ".join(filter(None, sentences))


def _material(con: DuckDBPyConnection) -> str:
    [(n_tokens, n_speakers, minutes, n_excluded)] = con.execute(_SIZE).fetchall()
    speech = "synthetic speech" if is_synthetic(con) else "speech"
    excluded = f", after excluding {counted(n_excluded, 'token')}" if n_excluded else ""
    return (
        f"We analysed {counted(n_tokens, 'phone token')} ({minutes:,.1f} minutes of {speech}) from "
        f"{counted(n_speakers, 'speaker')} with coartic {RELEASE}{excluded}."
    )


def _models(con: DuckDBPyConnection, feature_sets: Sequence[str]) -> str:
    [(least, most)] = con.execute(_VARIANCE_KEPT, [list(feature_sets)]).fetchall()
    if least is None:
        return ""
    models = con.execute(_MODELS).fetchall()
    # A model that has no commit is a folder, whose path does not belong in a paper.
    names = [f"{name} (commit {commit[:7]})" if commit else Path(name).name for name, commit in models]
    kept = " to ".join(dict.fromkeys([f"{least:.0%}", f"{most:.0%}"]))
    return f"The layers were those of {', '.join(names)}, and the components kept {kept} of a layer's variance."


def _compared(con: DuckDBPyConnection, feature_sets: Sequence[str]) -> str:
    compared = dict(con.execute(_COMPARED).fetchall())
    counts = {name: compared.get(name, 0) for name in feature_sets}
    clauses = [f"{count:,} in {', '.join(joined_layers(names))}" for count, names in groupby(counts, counts.get)]
    text = f"The tokens that could be compared in this way numbered {'; '.join(clauses)}."
    if any(name.partition("+")[0] == "formants" for name in feature_sets):
        text += " Formants were measured in sonorants alone."
    return text


def _features(con: DuckDBPyConnection, feature_sets: Sequence[str]) -> str:
    """Describe the feature sets. Those with the same channels and step, as a model's layers are, go together."""
    described = {name: (channels, step) for name, channels, step in con.execute(_CHANNELS).fetchall()}
    clauses = []
    for (channels, step), names in groupby(feature_sets, described.__getitem__):
        kind = "principal component" if channels[0] == "pc1" else "channel"
        listed = ", ".join(channels) if len(channels) <= _CHANNELS_LISTED else counted(len(channels), kind)
        clauses.append(f"{', '.join(joined_layers(names))} ({listed}, every {step:g} ms)")
    return "; ".join(clauses)
