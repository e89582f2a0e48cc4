"""Free phone recognition: any phone may follow any other."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

from coartic.warehouse.alignment.utterances import FramedUtterance
from coartic.warehouse.models.hmm.model import Model, Units
from coartic.warehouse.models.search.network import NO_LABEL, Network, Spelling, loop_network
from coartic.warehouse.models.search.trellis import Trellis
from coartic.warehouse.models.search.viterbi import viterbi

# Costs of a phone, chosen on the training part of festvox-ru.
MONOPHONE_PENALTY, TRIPHONE_PENALTY = 10.0, 25.0
_BEAM, _MAX_ACTIVE = 70.0, 2000


def phone_loop(phones: Iterable[int], pause: int, penalty: float) -> Network:
    return loop_network([Spelling((phone,), NO_LABEL) for phone in phones], pause, penalty)


def recognised_phones(trellis: Trellis | None, units: Units) -> list[str]:
    """Return the phones of a path, without pauses and noise."""
    said = [trellis.graph.node_unit[segment.node] for segment in trellis.segments()] if trellis else []
    return [units.names[unit] for unit in said if unit not in (units.pause, units.noise)]


def recognise_phones(
    model: Model, utterances: Sequence[FramedUtterance], penalty: float, threads: int = 1
) -> list[list[str]]:
    units = model.units
    phones = [unit for unit in range(len(units.names)) if unit != units.pause and model.is_trained(unit)]
    graph = model.graph(phone_loop(phones, units.pause, penalty))

    def decode(utterance: FramedUtterance) -> list[str]:
        scores = model.scores(utterance.frames)
        return recognised_phones(viterbi(graph, scores, _BEAM + penalty, _MAX_ACTIVE) or viterbi(graph, scores), units)

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(decode, utterances))
