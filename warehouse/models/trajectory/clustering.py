"""Deterministic k-means, which starts every mixture here."""

import numpy as np

ITERATIONS = 10


def k_means(points: np.ndarray, n_clusters: int) -> np.ndarray:
    """Number each point's cluster from 0, with no gaps. Clusters start as equal slices along the widest axis."""
    centred = points - points.mean(axis=0)
    # Power iteration, from the furthest point, finds the widest axis.
    axis = centred[np.argmax((centred**2).sum(axis=1))]
    for _ in range(ITERATIONS):
        axis = centred.T @ (centred @ axis)
        axis /= max(float(np.linalg.norm(axis)), 1e-30)
    ranks = np.argsort(np.argsort(centred @ axis, kind="stable"))
    clusters = ranks * n_clusters // len(points)
    for _ in range(ITERATIONS):
        centres = np.array([centred[clusters == cluster].mean(axis=0) for cluster in np.unique(clusters)])
        clusters = np.argmin((centres**2).sum(axis=1) - 2 * centred @ centres.T, axis=1)
    return np.unique(clusters, return_inverse=True)[1]
