"""How a warehouse's trees are grown."""

from typing import NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection

from coartic.ingest.phonology.phonesets import PhoneSet
from coartic.ingest.timing import HTK_STEP_TICKS
from coartic.warehouse.analyses.clusterings.statistics import N_STATES, PhoneTokens
from coartic.warehouse.models.tree.model import MIN_GAIN, MIN_OCCUPANCY, Tree
from coartic.warehouse.store.frames import grid_of


class TreeRecipe(NamedTuple):
    """The settings of a tree. The thresholds count frames of 10 ms, whatever the feature set's own step."""

    min_gain: float = MIN_GAIN
    min_occupancy: float = MIN_OCCUPANCY
    with_deltas: bool = False
    class_questions: bool = True


PRESETS = {"default": TreeRecipe(), "paper": TreeRecipe(with_deltas=True, class_questions=False)}


def frame_weight(con: DuckDBPyConnection, feature_set: str) -> float:
    """Return how many frames of 10 ms one of a feature set's frames counts as."""
    return grid_of(con, feature_set).step / HTK_STEP_TICKS


def grow_from_sums(
    sums: np.ndarray, tokens: PhoneTokens, phone_set: PhoneSet, recipe: TreeRecipe, threads: int = 1
) -> Tree:
    """Grow from counts, sums and squares over frames of 10 ms, shaped (3, triphone states, channels)."""
    from coartic.warehouse.models.tree.growth import StateStatistics, grow_tree  # loads Numba

    left, phone, right = np.repeat(tokens.triphones, N_STATES, axis=0).T
    state = np.tile(np.arange(N_STATES), len(tokens.triphones))
    statistics = StateStatistics(left, phone, right, state, *sums)
    questions = phone_set.questions() if recipe.class_questions else {}
    return grow_tree(tokens.symbols, statistics, questions, recipe.min_gain, recipe.min_occupancy, threads)
