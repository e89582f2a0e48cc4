"""Statistics and least-squares polynomials of segments, with time scaled to [0, 1].

Segments are spans `starts[i]:ends[i]` of one matrix of frames, and may overlap.
"""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def _fill_legendre(time: float, row: np.ndarray, degree: int) -> None:
    # (k + 1) P[k + 1] = (2k + 1) x P[k] - k P[k - 1], with x in [-1, 1].
    x = 2.0 * time - 1.0
    before, current = 0.0, 1.0
    for k in range(degree + 1):
        row[k] = current
        before, current = current, ((2 * k + 1) * x * current - k * before) / (k + 1)


@njit(cache=True, nogil=True)
def _scaled_time(frame: int, n_frames: int) -> float:
    return frame / (n_frames - 1) if n_frames > 1 else 0.5


@njit(cache=True, nogil=True, fastmath=True)
def segment_products(
    frames: np.ndarray, starts: np.ndarray, ends: np.ndarray, degree: int, n_parts: int, out: np.ndarray
) -> None:
    """Write the upper triangle of `[Z O]'[Z O]` for each equal part of each segment to `out[segment, part]`.

    `Z` holds Legendre polynomials of the whole segment's time: unlike powers, they keep `Z'Z` well conditioned.
    """
    n_terms, n_channels = degree + 1, frames.shape[1]
    size = n_terms + n_channels
    width = (size + 15) // 16 * 16  # whole vector lanes
    products = np.zeros((size, width), out.dtype)
    for segment in range(len(starts)):
        n_frames = ends[segment] - starts[segment]
        rows = np.zeros((n_frames, width), out.dtype)
        for frame in range(n_frames):
            _fill_legendre(_scaled_time(frame, n_frames), rows[frame], degree)
            for channel in range(n_channels):
                rows[frame, n_terms + channel] = frames[starts[segment] + frame, channel]
        for part in range(n_parts):
            products[:] = 0
            for frame in range(part * n_frames // n_parts, (part + 1) * n_frames // n_parts):
                for i in range(size):
                    factor = rows[frame, i]
                    for j in range(width):
                        products[i, j] += factor * rows[frame, j]
            cell = 0
            for i in range(size):
                for j in range(i, size):
                    out[segment, part, cell] = products[i, j]
                    cell += 1


@njit(cache=True, nogil=True, fastmath=True)
def segment_shapes(frames: np.ndarray, starts: np.ndarray, ends: np.ndarray, degree: int) -> np.ndarray:
    """Return `Z'O / N` for each segment, sampled at the middles of its frames: (segments, degree + 1, channels).

    This is the projection on each Legendre polynomial. Unlike a fit it stays small when a segment has few frames.
    """
    shapes = np.zeros((len(starts), degree + 1, frames.shape[1]), np.float32)
    basis = np.empty(degree + 1, np.float32)
    for segment in range(len(starts)):
        n_frames = ends[segment] - starts[segment]
        for frame in range(n_frames):
            _fill_legendre((frame + 0.5) / n_frames, basis, degree)
            for term in range(degree + 1):
                factor = np.float32(basis[term] * np.sqrt(2 * term + 1) / n_frames)
                for channel in range(frames.shape[1]):
                    shapes[segment, term, channel] += factor * frames[starts[segment] + frame, channel]
    return shapes


@njit(cache=True, nogil=True)
def _fit_channel(times: np.ndarray, residuals: np.ndarray, coefficients: np.ndarray) -> float:
    # Forsythe's recurrence p[k + 1] = (t - a) p[k] - b p[k - 1] gives polynomials orthogonal on these very times,
    # so no system is solved, and a fit stays exact when the defined frames crowd into a corner of the segment.
    n_values, n_terms = len(times), len(coefficients)
    values, values_before = np.ones(n_values), np.zeros(n_values)
    powers, powers_before = np.zeros(n_terms + 1), np.zeros(n_terms + 1)
    powers[0], norm_before = 1.0, 1.0
    for term in range(min(n_terms, n_values)):
        norm = projection = centre = 0.0
        for i in range(n_values):
            norm += values[i] ** 2
            projection += values[i] * residuals[i]
            centre += values[i] ** 2 * times[i]
        weight, a, b = projection / norm, centre / norm, norm / norm_before
        for i in range(n_values):
            residuals[i] -= weight * values[i]
            values_before[i] = (times[i] - a) * values[i] - b * values_before[i]
        for power in range(term + 2):
            if power <= term:
                coefficients[power] += weight * powers[power]
            shifted = powers[power - 1] if power else 0.0
            powers_before[power] = shifted - a * powers[power] - b * powers_before[power]
        values, values_before, powers, powers_before, norm_before = values_before, values, powers_before, powers, norm
    squared_error = 0.0
    for i in range(n_values):
        squared_error += residuals[i] ** 2
    return squared_error


@njit(cache=True, nogil=True)
def fit_polynomials(
    frames: np.ndarray, starts: np.ndarray, ends: np.ndarray, degree: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fit each channel of each segment over its defined frames.

    Returns the coefficients of rising powers of time (segments, channels, degree + 1), and the squared errors and
    counts of values (segments, channels). With n values, powers from n up get 0.
    """
    n_channels = frames.shape[1]
    coefficients = np.zeros((len(starts), n_channels, degree + 1))
    squared_errors = np.zeros((len(starts), n_channels))
    counts = np.zeros((len(starts), n_channels), np.int32)
    for segment in range(len(starts)):
        n_frames = ends[segment] - starts[segment]
        times, values = np.empty(n_frames), np.empty(n_frames)
        for channel in range(n_channels):
            n_values = 0
            for frame in range(n_frames):
                value = frames[starts[segment] + frame, channel]
                if np.isfinite(value):
                    times[n_values], values[n_values] = _scaled_time(frame, n_frames), value
                    n_values += 1
            counts[segment, channel] = n_values
            squared_errors[segment, channel] = _fit_channel(
                times[:n_values], values[:n_values], coefficients[segment, channel]
            )
    return coefficients, squared_errors, counts
