"""An acoustic model as the named arrays of a model file. They are checked before any kernel sees them."""

from collections.abc import Iterator, Mapping
from dataclasses import fields

import numpy as np

from coartic.warehouse.models.hmm.mixtures import Mixtures
from coartic.warehouse.models.hmm.model import Model, Units
from coartic.warehouse.models.tree.model import Tree

_MAX_STATES = 100


def model_to_arrays(model: Model, prefix: str = "") -> dict[str, np.ndarray]:
    units = model.units
    arrays = {field.name: getattr(model.mixtures, field.name) for field in fields(Mixtures)}
    arrays |= {
        "n_states": np.array(units.n_states),
        "special_units": np.array([units.pause, -1 if units.noise is None else units.noise]),
        "stay": model.stay,
        **model.tree.to_arrays(),
    }
    return {prefix + name: array for name, array in arrays.items()}


def model_from_arrays(arrays: Mapping[str, np.ndarray], prefix: str = "") -> Model:
    """Raises ValueError or KeyError where the arrays are not a sound model."""
    tree = Tree.from_arrays(arrays, prefix + "tree_")
    pause, noise = arrays[prefix + "special_units"].tolist()
    n_states = tuple(arrays[prefix + "n_states"].tolist())
    units = Units(tuple(tree.symbols.tolist()), n_states, pause, None if noise < 0 else noise)
    mixtures = Mixtures(*(arrays[prefix + field.name] for field in fields(Mixtures)))
    model = Model(units, tree, mixtures, arrays[prefix + "stay"].astype(np.float64))
    if not all(_checks(model)):
        raise ValueError("its arrays do not fit together")
    return model


def _checks(model: Model) -> Iterator[bool | np.bool_]:
    """Yield whether each condition holds. A later one may rely on the earlier ones."""
    units, tree, mixtures = model.units, model.tree, model.mixtures
    n_units = len(units.names)
    n_nodes = len(tree.question)
    n_gaussians, n_dims = mixtures.means.shape
    nodes = (tree.question, tree.side, tree.yes, tree.cluster)
    yield all(array.dtype.kind == "i" for array in (*nodes, tree.roots, mixtures.first, np.array(units.n_states)))
    yield tree.symbols.dtype.kind == "U" and tree.symbols.ndim == 1 and len(units.n_states) == n_units
    yield all(0 < count <= _MAX_STATES for count in units.n_states)
    yield units.pause in range(n_units) and units.noise in (None, *range(n_units))
    yield all(array.shape == (n_nodes,) for array in nodes) and tree.members.shape[1:] == (n_units,)
    yield tree.roots.ndim == 2 and len(tree.roots) == n_units and np.all((tree.roots >= -1) & (tree.roots < n_nodes))
    yield np.all((tree.question >= -1) & (tree.question < len(tree.members)))
    # Children come after their parents, so every walk ends.
    has_children = (tree.yes > np.arange(n_nodes)) & (tree.yes < n_nodes - 1)
    yield np.all(np.where(tree.question < 0, tree.cluster >= 0, has_children))
    yield mixtures.first.shape == (tree.n_clusters + 2,) and model.stay.shape == (tree.n_clusters + 1,)
    yield mixtures.first[0] == 0 and mixtures.first[-1] == n_gaussians and np.all(np.diff(mixtures.first) > 0)
    yield mixtures.weights.shape == (n_gaussians,) and mixtures.variances.shape == (n_gaussians, n_dims)
    yield mixtures.transform.shape == (n_dims, n_dims) and np.all((model.stay > 0) & (model.stay < 1))
    yield np.all(mixtures.weights > 0) and np.all(mixtures.variances > 0) and np.all(np.isfinite(mixtures.packed))
