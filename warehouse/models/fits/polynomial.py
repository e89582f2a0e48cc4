"""Least-squares polynomials of spans of frames. Time runs from 0 at a span's first frame to 1 at its last."""

import numpy as np

from coartic.ingest.compiling import compiled


@compiled(nogil=True)
def fit_polynomials(
    frames: np.ndarray, starts: np.ndarray, ends: np.ndarray, degree: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fit each channel of each span `frames[start:end]` over its defined frames.

    Returns the coefficients of rising powers of time (spans, channels, degree + 1), and the squared errors and
    counts of values (spans, channels). With n values, powers from n up get 0.
    """
    n_channels = frames.shape[1]
    coefficients = np.zeros((len(starts), n_channels, degree + 1))
    squared_errors = np.zeros((len(starts), n_channels))
    counts = np.zeros((len(starts), n_channels), np.int32)
    for span in range(len(starts)):
        n_frames = ends[span] - starts[span]
        times, values = np.empty(n_frames), np.empty(n_frames)
        for channel in range(n_channels):
            n_values = 0
            for frame in range(n_frames):
                value = frames[starts[span] + frame, channel]
                if np.isfinite(value):
                    times[n_values] = frame / (n_frames - 1) if n_frames > 1 else 0.5
                    values[n_values] = value
                    n_values += 1
            counts[span, channel] = n_values
            squared_errors[span, channel] = _fit_channel(
                times[:n_values], values[:n_values], coefficients[span, channel]
            )
    return coefficients, squared_errors, counts


@compiled(nogil=True)
def _fit_channel(times: np.ndarray, residuals: np.ndarray, coefficients: np.ndarray) -> float:
    """Subtract the fit from `residuals`, which start as the values, and add it to `coefficients`. Return its error.

    Forsythe's recurrence p[k + 1] = (t - a) p[k] - b p[k - 1] gives polynomials orthogonal on these very times,
    so no system is solved, and a fit stays exact when the defined frames crowd into a corner of the span.
    """
    n_values = len(times)
    n_terms = len(coefficients)
    # p[k] and p[k - 1], as values at the times and as coefficients of powers.
    values, values_before = np.ones(n_values), np.zeros(n_values)
    powers, powers_before = np.zeros(n_terms + 1), np.zeros(n_terms + 1)
    powers[0] = 1.0
    norm_before = 1.0
    for term in range(min(n_terms, n_values)):
        norm = projection = centre = 0.0
        for i in range(n_values):
            norm += values[i] ** 2
            projection += values[i] * residuals[i]
            centre += values[i] ** 2 * times[i]
        weight = projection / norm
        a = centre / norm
        b = norm / norm_before
        # p[k + 1] is written over p[k - 1], and then the two arrays change places.
        for i in range(n_values):
            residuals[i] -= weight * values[i]
            values_before[i] = (times[i] - a) * values[i] - b * values_before[i]
        for power in range(term + 2):
            if power <= term:
                coefficients[power] += weight * powers[power]
            shifted = powers[power - 1] if power else 0.0
            powers_before[power] = shifted - a * powers[power] - b * powers_before[power]
        values, values_before = values_before, values
        powers, powers_before = powers_before, powers
        norm_before = norm
    squared_error = 0.0
    for i in range(n_values):
        squared_error += residuals[i] ** 2
    return squared_error
