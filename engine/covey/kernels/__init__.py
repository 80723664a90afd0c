"""numba kernels: arrays in, arrays out. All are serial, release the GIL and are cached on disk."""
