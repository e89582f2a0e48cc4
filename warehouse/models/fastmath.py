"""The liberties that kernels let the compiler take with floating point.

Numba's cache sees only a kernel's own file, so clear the cache after changing this one.
"""

# Sums may be reordered and fused. Unlike `fastmath=True`, this leaves NaN and infinity their meaning.
FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}
