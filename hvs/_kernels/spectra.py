"""Fourier transforms, and weighted sums of a power spectrum."""

from typing import Any

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from hvs._kernels.jit import Floats, kernel, read_only
from hvs._kernels.threads import threads_for


def fft(name: str, array: NDArray[Any], **options: Any) -> NDArray[Any]:
    """The `scipy.fft` transform of this name, which is several times quicker than NumPy's."""
    import scipy.fft  # Slow to import, and viewing an image does not need it.

    return getattr(scipy.fft, name)(array, workers=threads_for(array.size), **options)


def weighted_power(spectra: NDArray[np.complex64], weights: Floats) -> Floats:
    """Sum the power of (N, rows, columns) spectra under (rows, bands, columns) weights.

    This is a matrix product, but BLAS would start threads of its own beside ours, and its
    rounding would depend on the size of the batch.
    """
    return _weighted_power(read_only(spectra), read_only(weights))


@kernel
def _weighted_power(spectra: NDArray[np.complex64], weights: Floats) -> Floats:
    rows, bands, columns = weights.shape
    totals = np.zeros((len(spectra), bands))
    power = np.empty(columns, float32)
    for y in range(rows):
        for item in range(len(spectra)):
            row = spectra[item, y]
            for x in range(columns):
                power[x] = row[x].real ** 2 + row[x].imag ** 2
            for band in range(bands):
                total = float32(0)
                for x in range(columns):
                    total += power[x] * weights[y, band, x]
                totals[item, band] += total
    return totals.astype(float32)
