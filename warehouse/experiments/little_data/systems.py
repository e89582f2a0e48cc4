"""The systems that are compared, and how each is trained and tuned on one share of the speech."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from coartic.ingest.phonology.phonesets import load_phone_set
from coartic.warehouse.alignment.networks import speech_phones
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.phone_loop import recognise_phones
from coartic.warehouse.alignment.training import RECIPE, with_questions
from coartic.warehouse.alignment.utterances import FramedUtterance
from coartic.warehouse.analyses.phone_set import feature_table
from coartic.warehouse.experiments.little_data.tuning import Ladder, Settings, climb
from coartic.warehouse.experiments.phone_speech import phone_trainer, reference_phones
from coartic.warehouse.models.hmm.context_models import ContextModels
from coartic.warehouse.models.hmm.model import Model
from coartic.warehouse.models.hmm.training import TrainingRecipe
from coartic.warehouse.models.predictor.model import similarity
from coartic.warehouse.models.search.errors import count_errors


class System(NamedTuple):
    """`ladders` are named after the fields of a `TrainingRecipe`, but for `penalty`: the cost of a phone."""

    train: Callable[[ContextModels, TrainingRecipe], Model]
    ladders: dict[str, Ladder]


_GAINS = (40, 80, 160, 240, 350, 500, 750, 1100, 1600)
_OCCUPANCIES = (15, 30, 60, 120, 240, 480)
_PENALTIES = (2, 6, 10, 14, 18, 23, 29, 36)
_GAUSSIANS = Ladder((1, 2, 4, 8, 16, 32, 64, 128), 16)
_OWN_MIXTURES = {"gaussians": _GAUSSIANS, "frames_per_gaussian": Ladder((5, 10, 20, 40, 80), 10)}
_OWN_LEAVES = {"min_occupancy": Ladder(_OCCUPANCIES, 60), **_OWN_MIXTURES, "penalty": Ladder(_PENALTIES, 14)}
_SMOOTHED_LEAVES = {"min_gain": Ladder(_GAINS, 160), "gaussians": _GAUSSIANS, "penalty": Ladder(_PENALTIES, 18)}
SYSTEMS = {
    "monophone": System(ContextModels.monophone, {**_OWN_MIXTURES, "penalty": Ladder(_PENALTIES, 10)}),
    "biphone": System(ContextModels.biphone, _OWN_LEAVES),
    "tree": System(ContextModels.tree, {"min_gain": Ladder(_GAINS, 350), **_OWN_LEAVES}),
    "smoothed": System(ContextModels.smoothed, _SMOOTHED_LEAVES),
    "predicted": System(ContextModels.predicted, _SMOOTHED_LEAVES),
}
# What a system does not tune. A smoothed leaf can do with few frames.
_UNTUNED = replace(RECIPE, min_occupancy=15, frames_per_gaussian=10)


class TunedModel(NamedTuple):
    model: Model
    settings: Settings


class Share:
    """One amount of training speech, aligned from a flat start by the triphones of `experiment phones`."""

    def __init__(
        self,
        training: Sequence[FramedUtterance],
        tuning: Sequence[FramedUtterance],
        options: AlignOptions,
        threads: int,
    ) -> None:
        trainer = phone_trainer(training, threads)
        units = trainer.units
        self.threads = threads
        monophone = trainer.train_context_free(RECIPE)
        self.tuning = tuning
        self.references = [reference_phones(one, monophone) for one in tuning]
        self.recipe = with_questions(_UNTUNED, units, options)
        triphone = trainer.train_in_context(monophone, replace(RECIPE, questions=self.recipe.questions))
        phone_set = load_phone_set(speech_phones(units), options.phone_set or None, options.encoding)
        correlation = similarity(*feature_table(list(units.names), phone_set))
        self.models = ContextModels(trainer, trainer.align(triphone), correlation)

    def tune(self, system: System) -> TunedModel:
        """Return the system with the settings that make the fewest errors in the tuning speech."""

        @lru_cache(maxsize=3)  # the best so far, and one step to each side
        def train(**fields: Any) -> Model:
            return system.train(self.models, replace(self.recipe, **fields))

        def model_of(settings: Settings) -> Model:
            return train(**{name: value for name, value in settings.items() if name != "penalty"})

        def errors_of(settings: Settings) -> int:
            heard = recognise_phones(model_of(settings), self.tuning, settings["penalty"], self.threads)
            return sum(errors.total for errors in map(count_errors, self.references, heard))

        settings = climb(system.ladders, errors_of)
        return TunedModel(model_of(settings), settings)
