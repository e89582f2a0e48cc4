"""A recogniser's model file. Users keep such files, so no key may change."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from coartic.ingest.audio import TELEPHONE_RATE, WIDE_RATE
from coartic.ingest.files import StrPath
from coartic.warehouse.experiments.word_models.costs import SEARCH_TERMS
from coartic.warehouse.experiments.word_models.frames import N_CEPSTRA, N_CHANNELS
from coartic.warehouse.experiments.word_models.models import Models
from coartic.warehouse.experiments.word_models.recogniser import Recogniser
from coartic.warehouse.experiments.word_models.tuning import PENALTIES, Tuned
from coartic.warehouse.experiments.word_models.vocabulary import MAX_WORDS
from coartic.warehouse.experiments.word_models.word_hmms import ADAPTED, HMM_KINDS, PAPER_KINDS
from coartic.warehouse.models.files import open_arrays, save_arrays
from coartic.warehouse.models.hmm.arrays import model_from_arrays, model_to_arrays
from coartic.warehouse.models.trajectory.classifier import Classifier
from coartic.warehouse.models.trajectory.durations import DurationModel
from coartic.warehouse.models.trajectory.polynomials import Polynomials
from coartic.warehouse.models.trajectory.speakers import DEGREE, Normaliser

FILE_KIND = "word recognition"

Checks = Iterator[bool | np.bool_]


def save_recogniser(path: StrPath, recogniser: Recogniser) -> None:
    models = recogniser.models
    tuned = {kind: [own.penalty, own.weights, own.scales] for kind, own in recogniser.tuned.items()}
    arrays = {"rate": np.array(models.rate), "tuned": np.array(json.dumps(tuned))}
    for kind, hmm in models.hmms.items():
        arrays |= model_to_arrays(hmm, f"{kind}_")
    arrays |= _classifier_to_arrays(models.paper, "paper_")
    arrays |= _classifier_to_arrays(models.best, "best_")
    assert models.best.normaliser
    arrays["best_Normaliser_coefficients"] = models.best.normaliser.coefficients
    arrays["best_Normaliser_average"] = models.best.normaliser.average
    save_arrays(Path(path), FILE_KIND, arrays)


def load_recogniser(path: StrPath) -> Recogniser:
    """Read a model file, and refuse one that would mislead or crash a kernel."""
    with open_arrays(Path(path), FILE_KIND) as arrays:
        tuned = _tuned_kinds(json.loads(str(arrays["tuned"])))
        normaliser = Normaliser(
            coefficients=arrays["best_Normaliser_coefficients"], average=arrays["best_Normaliser_average"]
        )
        models = Models(
            rate=int(arrays["rate"]),
            hmms={kind: model_from_arrays(arrays, f"{kind}_") for kind in tuned},
            paper=_classifier_from_arrays(arrays, "paper_", None),
            best=_classifier_from_arrays(arrays, "best_", normaliser),
        )
        if not all(_model_checks(models, normaliser)):
            raise ValueError("its arrays do not fit together")
    return Recogniser(models, tuned)


def _classifier_to_arrays(classifier: Classifier, prefix: str) -> dict[str, np.ndarray]:
    arrays = {
        "counts": classifier.counts,
        "weights": classifier.weights,
        "Polynomials_degree": np.array(classifier.polynomials.degree),
        "Polynomials_weights": classifier.polynomials.weights,
        "Polynomials_log_priors": classifier.polynomials.log_priors,
        "Polynomials_units": classifier.polynomials.units,
        "DurationModel_weights": classifier.durations.weights,
        "DurationModel_means": classifier.durations.means,
        "DurationModel_variances": classifier.durations.variances,
    }
    return {prefix + key: array for key, array in arrays.items()}


def _classifier_from_arrays(arrays: Mapping[str, np.ndarray], prefix: str, normaliser: Normaliser | None) -> Classifier:
    polynomials = Polynomials(
        degree=int(arrays[prefix + "Polynomials_degree"]),
        weights=arrays[prefix + "Polynomials_weights"],
        log_priors=arrays[prefix + "Polynomials_log_priors"],
        units=arrays[prefix + "Polynomials_units"],
    )
    durations = DurationModel(
        weights=arrays[prefix + "DurationModel_weights"],
        means=arrays[prefix + "DurationModel_means"],
        variances=arrays[prefix + "DurationModel_variances"],
    )
    return Classifier(
        n_channels=N_CHANNELS,
        counts=arrays[prefix + "counts"],
        polynomials=polynomials,
        durations=durations,
        weights=arrays[prefix + "weights"],
        normaliser=normaliser,
    )


def _tuned_kinds(stored: Mapping[str, Any]) -> dict[str, Tuned]:
    if ADAPTED in stored:
        return {kind: _tuned(SEARCH_TERMS, *stored[kind]) for kind in HMM_KINDS}
    # An older file has no adapted HMMs and no search `ranks`, and what its `linear` weighs is the likelihood.
    searches = {search: terms for search, terms in SEARCH_TERMS.items() if search != "ranks"}
    tuned = {kind: _tuned(searches, *stored[kind]) for kind in PAPER_KINDS}
    for own in tuned.values():
        own.weights["linear"]["likelihood"] = own.weights["linear"].pop("trajectory")
    return tuned


def _tuned(
    searches: Mapping[str, Sequence[str]],
    penalty: float,
    weights: Mapping[str, Mapping[str, float]],
    scales: Mapping[str, float],
) -> Tuned:
    tuned = Tuned(
        float(penalty),
        {search: {term: float(weights[search][term]) for term in terms} for search, terms in searches.items()},
        {search: float(scales[search]) for search in searches},
    )
    values = [value for table in (tuned.scales, *tuned.weights.values()) for value in table.values()]
    if not (np.isfinite(values).all() and tuned.penalty in PENALTIES):
        raise ValueError("a weight is undefined")
    return tuned


def _model_checks(models: Models, normaliser: Normaliser) -> Checks:
    counts = models.best.counts  # the training tokens of each word, and none of silence, which comes last
    yield models.rate in (TELEPHONE_RATE, WIDE_RATE)
    yield counts.ndim == 1 and len(counts) <= MAX_WORDS + 1
    yield counts.min() == counts[-1] == 0
    for hmm in models.hmms.values():
        yield hmm.units.pause == len(hmm.units.names) - 1 == len(counts) - 1
        yield hmm.mixtures.means.shape[1] == 3 * N_CEPSTRA
    for classifier in (models.paper, models.best):
        yield np.array_equal(classifier.counts > 0, counts > 0)
        yield from _classifier_checks(classifier)
    yield normaliser.coefficients.shape == (np.count_nonzero(counts), DEGREE + 1, N_CHANNELS)
    n_products = 1 + 2 * N_CHANNELS
    yield normaliser.average.shape == (n_products, n_products)
    yield np.linalg.eigvalsh(normaliser.average).min() > -1e-4


def _classifier_checks(classifier: Classifier) -> Checks:
    polynomials = classifier.polynomials
    durations = classifier.durations
    n_trained = np.count_nonzero(classifier.counts)
    size = polynomials.degree + 1 + N_CHANNELS
    n_cells = size * (size + 1) // 2  # of a symmetric matrix
    yield classifier.weights.shape == (2,)
    yield polynomials.degree >= 0
    yield polynomials.weights.shape[2:] == (n_cells,) and polynomials.weights.size > 0
    yield polynomials.log_priors.shape == polynomials.units.shape == polynomials.weights.shape[:1]
    yield np.all(np.diff(polynomials.units) >= 0)
    yield np.array_equal(np.unique(polynomials.units), np.arange(n_trained))
    yield durations.weights.shape == durations.means.shape == durations.variances.shape
    yield durations.weights.shape[:-1] == (n_trained,)
    yield np.all(durations.variances > 0)
    for array in (polynomials.weights, polynomials.log_priors, classifier.weights, *durations):
        yield np.isfinite(array).all()
