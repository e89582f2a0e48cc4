"""A recogniser's model file."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from coartic.warehouse.experiments.word_models.costs import SYSTEM_TERMS
from coartic.warehouse.experiments.word_models.frames import N_CEPSTRA, N_CHANNELS
from coartic.warehouse.experiments.word_models.recogniser import Models, Recogniser
from coartic.warehouse.experiments.word_models.speech import RATES
from coartic.warehouse.experiments.word_models.tuning import PENALTIES, Tuned
from coartic.warehouse.experiments.word_models.vocabulary import MAX_WORDS
from coartic.warehouse.experiments.word_models.word_hmms import KINDS
from coartic.warehouse.models.files import open_arrays, save_arrays
from coartic.warehouse.models.hmm.arrays import model_from_arrays, model_to_arrays
from coartic.warehouse.models.trajectory.classifier import Classifier
from coartic.warehouse.models.trajectory.durations import DurationModel
from coartic.warehouse.models.trajectory.polynomials import Polynomials
from coartic.warehouse.models.trajectory.speakers import DEGREE, Normaliser

KIND = "word recognition"


def save_recogniser(path: str | Path, recogniser: Recogniser) -> None:
    models = recogniser.models
    arrays = {"rate": np.array(models.rate), "tuned": np.array(json.dumps(recogniser.tuned))}
    for kind, hmm in models.hmms.items():
        arrays |= model_to_arrays(hmm, f"{kind}_")
    for name, classifier in (("paper", models.paper), ("best", models.best)):
        arrays |= {f"{name}_counts": classifier.counts, f"{name}_weights": classifier.weights}
        arrays |= _fields(name, classifier.polynomials) | _fields(name, classifier.durations)
        if classifier.normaliser:
            arrays |= _fields(name, classifier.normaliser)
    save_arrays(path, KIND, arrays)


def load_recogniser(path: str | Path) -> Recogniser:
    with open_arrays(path, KIND) as arrays:
        hmms = {kind: model_from_arrays(arrays, f"{kind}_") for kind in KINDS}
        models = Models(int(arrays["rate"]), hmms, _classifier(arrays, "paper"), _classifier(arrays, "best"))
        stored = json.loads(str(arrays["tuned"]))
        recogniser = Recogniser(models, {kind: _tuned(*stored[kind]) for kind in KINDS})
        if not all(_checks(models)):
            raise ValueError("its arrays do not fit together")
    return recogniser


def _fields(name: str, part: Polynomials | DurationModel | Normaliser) -> dict[str, np.ndarray]:
    return {f"{name}_{type(part).__name__}_{field}": np.asarray(value) for field, value in part._asdict().items()}


def _tuned(penalty: float, weights: Mapping[str, Mapping[str, float]], scales: Mapping[str, float]) -> Tuned:
    tuned = Tuned(
        float(penalty),
        {name: {term: float(weights[name][term]) for term in terms} for name, terms in SYSTEM_TERMS.items()},
        {name: float(scales[name]) for name in SYSTEM_TERMS},
    )
    values = [value for table in (tuned.scales, *tuned.weights.values()) for value in table.values()]
    if not (np.isfinite(values).all() and tuned.penalty in PENALTIES):
        raise ValueError("a weight is undefined")
    return tuned


def _classifier(arrays: Mapping[str, np.ndarray], name: str) -> Classifier:
    def part(kind: type[Polynomials | DurationModel | Normaliser]) -> list[np.ndarray]:
        return [arrays[f"{name}_{kind.__name__}_{field}"] for field in kind._fields]

    degree, *polynomials = part(Polynomials)
    return Classifier(
        N_CHANNELS,
        arrays[f"{name}_counts"],
        Polynomials(int(degree), *polynomials),
        DurationModel(*part(DurationModel)),
        arrays[f"{name}_weights"],
        Normaliser(*part(Normaliser)) if name == "best" else None,
    )


def _checks(models: Models) -> Iterator[bool | np.bool_]:
    counts, normaliser = models.best.counts, models.best.normaliser
    n_trained = np.count_nonzero(counts)
    yield models.rate in RATES and counts.ndim == 1 and len(counts) <= MAX_WORDS + 1 and counts.min() == counts[-1] == 0
    for hmm in models.hmms.values():
        yield hmm.units.pause == len(hmm.units.names) - 1 == len(counts) - 1
        yield hmm.mixtures.means.shape[1] == 3 * N_CEPSTRA
    for classifier in (models.paper, models.best):
        (degree, weights, log_priors, units), durations = classifier.polynomials, classifier.durations
        size = degree + 1 + N_CHANNELS
        yield np.array_equal(classifier.counts > 0, counts > 0) and classifier.weights.shape == (2,)
        yield degree >= 0 and weights.shape[2:] == (size * (size + 1) // 2,) and weights.size > 0
        yield log_priors.shape == units.shape == weights.shape[:1] and np.all(np.diff(units) >= 0)
        yield np.array_equal(np.unique(units), np.arange(n_trained))
        yield np.array(durations).shape[:-1] == (3, n_trained) and np.all(durations.variances > 0)
        yield all(np.isfinite(array).all() for array in (weights, log_priors, classifier.weights, *durations))
    assert normaliser
    yield normaliser.coefficients.shape == (n_trained, DEGREE + 1, N_CHANNELS)
    yield normaliser.average.shape == (1 + 2 * N_CHANNELS,) * 2 and np.linalg.eigvalsh(normaliser.average)[0] > -1e-4
