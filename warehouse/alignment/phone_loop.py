"""Free phone recognition: any phone may follow any other."""

from collections.abc import Iterable, Sequence

from coartic.warehouse.alignment.utterances import FramedUtterance
from coartic.warehouse.models.hmm.model import Model
from coartic.warehouse.models.search.network import NO_LABEL, Network, Spelling, loop_network
from coartic.warehouse.models.search.trellis import Trellis
from coartic.warehouse.models.search.viterbi import viterbi
from coartic.warehouse.runtime.parallel import parallel_map

# The cost of a phone in log likelihood, chosen on the training part of festvox-ru.
MONOPHONE_PENALTY = 10.0
TRIPHONE_PENALTY = 25.0
_BEAM = 70.0
_MAX_ACTIVE = 2000


class PhoneRecogniser:
    """Finds the likeliest phones of an utterance, leaving out pauses and noise. Threads may share it."""

    def __init__(self, model: Model, penalty: float) -> None:
        units = model.units
        phones = [unit for unit in range(len(units.names)) if unit != units.pause and model.is_trained(unit)]
        self.model = model
        self.graph = model.graph(phone_loop(phones, units.pause, penalty))
        self.beam = _BEAM + penalty

    def __call__(self, utterance: FramedUtterance) -> list[str]:
        units = self.model.units
        scores = self.model.scores(utterance.frames)
        trellis = viterbi(self.graph, scores, self.beam, _MAX_ACTIVE) or viterbi(self.graph, scores)
        return [units.names[unit] for unit in units_on_path(trellis) if unit not in (units.pause, units.noise)]


def recognise_phones(
    model: Model, utterances: Sequence[FramedUtterance], penalty: float, threads: int = 1
) -> list[list[str]]:
    return list(parallel_map(PhoneRecogniser(model, penalty), utterances, threads))


def phone_loop(phones: Iterable[int], pause: int, penalty: float) -> Network:
    return loop_network([Spelling((phone,), NO_LABEL) for phone in phones], pause, penalty)


def units_on_path(trellis: Trellis | None) -> list[int]:
    """Return the units of a search's best path, and none where it found no path."""
    return [trellis.graph.node_unit[segment.node] for segment in trellis.segments()] if trellis else []
