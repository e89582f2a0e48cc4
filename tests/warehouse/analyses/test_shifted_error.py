"""SQL and the held-out study each have the formula for a fit's error at other levels. They must agree."""

import numpy as np
import pytest

from coartic.warehouse.analyses.clusterings.statistics import load_tokens
from coartic.warehouse.analyses.heldout.transitions import END, START, load_fits, load_transitions, prediction_targets
from coartic.warehouse.models.predictor.kernels import add_errors
from coartic.warehouse.store.arrow import arrow_table, lent

N_CHANNELS = 13


@pytest.fixture
def transitions(con):
    return load_transitions(con, "mfcc", load_tokens(con).symbols)


@pytest.fixture
def fits(con, transitions):
    return load_fits(con, "mfcc", transitions, slice(0, N_CHANNELS))


def errors_in_sql(con, transitions, levels):
    """Return each transition's squared error at these (sides, transitions, channels) levels."""
    moved = arrow_table(transition_id=transitions.transition_id, starts=levels[START], ends=levels[END])
    query = """
        select sum(squared_error(
            starts[channel_number] - start_level, ends[channel_number] - end_level,
            n_frames, start_frames, end_frames, sse, start_residual, end_residual
        ))
        from normalised_fits inner join moved using (transition_id) group by transition_id order by transition_id"""
    with lent(con, "moved", moved):
        return np.array(con.execute(query).fetchall()).ravel()


def test_the_kernel_gives_the_macros_error(con, transitions, fits):
    levels = np.random.default_rng(0).normal(size=fits.levels.shape).astype(np.float32)
    rows = np.arange(len(transitions))
    errors = np.zeros(len(rows), np.float32)
    add_errors(rows, np.stack([rows, rows]), levels[START], levels[END], transitions.n_frames, *fits, errors)
    assert len(errors) > 500
    assert errors == pytest.approx(errors_in_sql(con, transitions, levels), rel=1e-5)


@pytest.mark.parametrize("side", [START, END])
def test_the_predictors_targets_minimise_the_macros_error_and_its_weights_are_the_cost(con, transitions, fits, side):
    targets, weights = (values[:, :N_CHANNELS] for values in prediction_targets(transitions, fits, side))

    def errors_at(shift):
        levels = fits.levels.copy()
        levels[side] = targets + shift
        return errors_in_sql(con, transitions, levels)

    cost = transitions.n_frames * weights.sum(axis=1)
    assert errors_at(1) - errors_at(0) == pytest.approx(cost, rel=1e-4)
    assert errors_at(-1) - errors_at(0) == pytest.approx(cost, rel=1e-4)
