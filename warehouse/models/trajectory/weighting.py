"""Weights for a sum of scores, chosen so that a softmax over rivals favours the right ones."""

import numpy as np

ITERATIONS = 30
# In units of each score's spread among rivals. It decides only where the data hold almost no errors.
RIDGE = 0.3
_TOLERANCE = 1e-4


def log_softmax(scores: np.ndarray) -> np.ndarray:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def fit_weights(terms: np.ndarray, is_rival: np.ndarray, is_right: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Maximise the log posterior of each item's right rivals, leaning towards `start`, by Newton's method.

    `terms` is (items, rivals, terms), and the masks are (items, rivals).
    """
    usable = is_right.any(axis=1)
    if not usable.any():
        return start
    terms, is_rival, is_right = terms[usable], is_rival[usable], is_right[usable]
    terms = np.where(is_rival[..., None], terms, 0).astype(np.float64)
    terms -= terms.sum(axis=1, keepdims=True) / is_rival.sum(axis=1)[:, None, None]
    spread = terms[is_rival].std(axis=0)
    terms /= np.where(spread > 1e-6, spread, np.inf)  # a term that never varies keeps its starting weight
    spread = np.maximum(spread, 1e-6)
    prior = start * spread
    weights = prior

    def assess(weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """Return the loss, and each rival's posterior among all rivals and among the right ones."""
        scores = terms @ weights
        of_all, of_right = (log_softmax(np.where(mask, scores, -np.inf)) for mask in (is_rival, is_right))
        loss = (of_right.max(axis=1) - np.where(is_right, of_all, -np.inf).max(axis=1)).sum()
        return loss + RIDGE / 2 * ((weights - prior) ** 2).sum(), np.exp(of_all), np.exp(of_right)

    loss, shares, right_shares = assess(weights)
    flat = terms.reshape(-1, len(start))
    for _ in range(ITERATIONS):
        means = (shares[..., None] * terms).sum(axis=1)
        gradient = (shares - right_shares).ravel() @ flat + RIDGE * (weights - prior)
        curvature = (flat.T * shares.ravel()) @ flat - means.T @ means + RIDGE * np.eye(len(start))
        move = np.linalg.solve(curvature, gradient)
        # Halve the move until it does not raise the loss, and stop once it promises too little.
        while gradient @ move > _TOLERANCE:
            new_loss, shares, right_shares = assess(weights - move)
            if new_loss <= loss:
                break
            move /= 2
        else:
            break
        weights = weights - move
        loss = new_loss
    return weights / spread
