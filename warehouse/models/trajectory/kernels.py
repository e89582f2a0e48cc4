"""Statistics of segments, with time scaled to [0, 1].

Segments are spans `starts[i]:ends[i]` of one matrix of frames, and may overlap. `O` is a segment's frames,
and `Z` has a row of polynomial terms for each frame's time.
"""

import numpy as np

from coartic.ingest.compiling import compiled


@compiled(nogil=True)
def _fill_legendre(time: float, row: np.ndarray, degree: int) -> None:
    # (k + 1) P[k + 1] = (2k + 1) x P[k] - k P[k - 1], with x in [-1, 1].
    x = 2.0 * time - 1.0
    before, current = 0.0, 1.0
    for k in range(degree + 1):
        row[k] = current
        before, current = current, ((2 * k + 1) * x * current - k * before) / (k + 1)


@compiled(nogil=True, fastmath=True)
def segment_products(
    frames: np.ndarray, starts: np.ndarray, ends: np.ndarray, degree: int, n_parts: int, out: np.ndarray
) -> None:
    """Write the upper triangle of `[Z O]'[Z O]` for each equal part of each segment to `out[segment, part]`.

    `Z` holds Legendre polynomials of the whole segment's time: unlike powers, they keep `Z'Z` well conditioned.
    """
    n_terms = degree + 1
    n_channels = frames.shape[1]
    size = n_terms + n_channels
    width = (size + 15) // 16 * 16  # whole vector lanes
    products = np.zeros((size, width), out.dtype)
    for segment in range(len(starts)):
        n_frames = ends[segment] - starts[segment]
        rows = np.zeros((n_frames, width), out.dtype)
        for frame in range(n_frames):
            time = frame / (n_frames - 1) if n_frames > 1 else 0.5
            _fill_legendre(time, rows[frame], degree)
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


@compiled(nogil=True, fastmath=True)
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
