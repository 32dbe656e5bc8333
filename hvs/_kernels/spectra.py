"""Fourier transforms, and weighted sums of a power spectrum."""

from typing import Any

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from hvs._kernels.jit import Floats, kernel, read_only
from hvs._kernels.threads import threads_for

_BINS_AT_ONCE = 1024


def fft(name: str, array: NDArray[Any], **options: Any) -> NDArray[Any]:
    """The `scipy.fft` transform of this name, which is several times quicker than NumPy's."""
    import scipy.fft  # Slow to import, and viewing an image does not need it.

    return getattr(scipy.fft, name)(array, workers=threads_for(array.size), **options)


def weighted_power(spectra: NDArray[np.complex64], weights: Floats) -> Floats:
    """Sum the power of (N, rows, columns) spectra under (bands, rows, columns) weights.

    This is a matrix product, but BLAS would start threads of its own beside ours, and its
    rounding would depend on the size of the batch.
    """
    return _weighted_power(*(read_only(a).reshape(len(a), -1) for a in (spectra, weights)))


@kernel
def _weighted_power(spectra: NDArray[np.complex64], weights: Floats) -> Floats:
    totals = np.zeros((len(spectra), len(weights)))
    power = np.empty(_BINS_AT_ONCE, float32)
    for start in range(0, spectra.shape[1], _BINS_AT_ONCE):
        for item in range(len(spectra)):
            bins = spectra[item, start : start + _BINS_AT_ONCE]
            for x in range(len(bins)):
                power[x] = bins[x].real * bins[x].real + bins[x].imag * bins[x].imag
            for band in range(len(weights)):
                total, weight = float32(0), weights[band, start:]
                for x in range(len(bins)):
                    total += power[x] * weight[x]
                totals[item, band] += total
    return totals.astype(float32)
