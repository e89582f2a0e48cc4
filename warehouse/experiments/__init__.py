"""The experiments. Each trains and tests recognisers on a corpus, stores the results, and returns its report."""

from typing import TYPE_CHECKING

from coartic.warehouse.runtime.lazy import lazy_names

if TYPE_CHECKING:
    from coartic.warehouse.experiments.hybrid.context import context
    from coartic.warehouse.experiments.hybrid.words import words
    from coartic.warehouse.experiments.little_data.experiment import scarcity
    from coartic.warehouse.experiments.phone_recognition import phones
    from coartic.warehouse.experiments.word_models.digits_experiment import digits
    from coartic.warehouse.experiments.word_models.ptm_experiment import ptm

_HOMES = {
    "phones": ".phone_recognition",
    "scarcity": ".little_data.experiment",
    "ptm": ".word_models.ptm_experiment",
    "digits": ".word_models.digits_experiment",
    "context": ".hybrid.context",
    "words": ".hybrid.words",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:
    __getattr__, __dir__ = lazy_names(__name__, _HOMES)
