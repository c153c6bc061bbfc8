"""Compiled loops over plain arrays.

Kernels release the GIL and run as short tasks on a thread pool, which survives R's `mclapply`
and answers Ctrl-C; `prange` does neither. A kernel calls only kernels of its own file, because
numba's cache does not notice a change in another.
"""
