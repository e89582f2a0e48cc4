"""Every plot's name and description. Listing them does not import Matplotlib."""

from collections.abc import Callable
from importlib import import_module

from coartic.ingest.errors import CoarticError
from coartic.warehouse.runtime.signatures import Described, parameters_of

# The plot `class-errors` is drawn by the module `class_errors`, and so on.
PLOTS = {
    "class-errors": "A heat map of the error of the transitions from each broad class to each other.",
    "coarticulation": "How much the phone before and the phone after explain, through a phone and beyond it.",
    "confusions": "What one system of an experiment took each phone or word for.",
    "context-leads": "How far the CD net leads the CI net in each way of scoring, as the nets' window grows.",
    "diphone": "A diphone's tracks, with their mean and deviation and the lines fitted to them.",
    "layers": "The use of context in each layer of a neural model, beside the other feature sets.",
    "learning-curves": "Each level's held-out error against the share of training data, with 95% intervals.",
    "locus": (
        "Locus equations: F2 at the onset of one speaker's vowels against F2 at their midpoints, for each consonant."
    ),
    "polynomials": "The polynomial trajectory of one channel for each phone or word: with F0, the tones.",
    "rejection": "String error against the share of strings rejected for low confidence, from `experiment digits`.",
    "resistance": "How far each phone gives way to its neighbours, and how hard it pushes them.",
    "scarcity": "Phone accuracy against minutes of training speech, and the share of the tree's errors removed.",
    "scatter": "Each diphone's error at one level against another: the paper's Figures 1 to 4.",
    "time-context": (
        "Classification rate, mean posterior and mean rank of the canonical phones, as the nets' window grows."
    ),
    "token": "One token's spectrogram, with its labels, tracks and fitted transitions.",
    "tracks": "Mean time-normalised tracks of any channels, for any grouping of phones or words.",
    "trajectory": "The predicted trajectory of any triphone, seen or not.",
    "tree": "The tree that ties one state of a phone.",
    "variant-posteriors": "Mean posterior of the canonical phones in each class of variant, as the nets' window grows.",
    "vowel-space": "The vowels in the plane of F1 and F2, each with an ellipse.",
    "word-recognition": "Isolated-word accuracy of the CI and CD nets, with the base and the expanded lexicon.",
}


def plot_names() -> list[str]:
    return list(PLOTS)


def listed_name(name: str) -> str:
    """Return a plot's name as it is listed. Underscores may stand for its hyphens."""
    listed = name.replace("_", "-")
    if listed not in PLOTS:
        raise CoarticError(f"there is no plot named {name}; choose from {', '.join(PLOTS)}")
    return listed


def describe_plot(name: str) -> str:
    return PLOTS[listed_name(name)]


def drawing_function(name: str) -> Callable[..., None]:
    module = listed_name(name).replace("-", "_")
    return import_module(f"coartic.warehouse.plots.{module}").draw


def plot_parameters(name: str) -> list[Described]:
    """Return a plot's own options, which are its keywords in Python too."""
    return parameters_of(drawing_function(name))
