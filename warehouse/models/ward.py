"""Ward's clustering, which puts phones into classes by their features or by their sound."""

import numpy as np


def ward_clusters(points: np.ndarray, max_clusters: int) -> np.ndarray:
    """Merge the two clusters that add least to the squared error, until few enough are left.

    Return each point's cluster. They count from 0, in the order of their first points.
    """
    cluster_of = np.arange(len(points))
    sizes = np.ones(len(points))
    lengths = (points**2).sum(axis=1)
    costs = lengths[:, None] + lengths - 2 * points @ points.T
    np.fill_diagonal(costs, np.inf)
    for _ in range(len(points) - max_clusters):
        kept, gone = sorted(divmod(int(costs.argmin()), len(points)))
        # Lance and Williams's update.
        apart = (sizes[kept] + sizes) * costs[kept] + (sizes[gone] + sizes) * costs[gone]
        costs[kept] = costs[:, kept] = (apart - sizes * costs[kept, gone]) / (sizes[kept] + sizes[gone] + sizes)
        costs[gone] = costs[:, gone] = np.inf
        sizes[kept] += sizes[gone]
        cluster_of[cluster_of == gone] = kept
    return np.unique(cluster_of, return_inverse=True)[1]
