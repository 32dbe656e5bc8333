"""The primitives for NumPy arrays, computed in float32."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from hvs._kernels.jit import pointwise
from hvs._kernels.pyramid import blur_by_level
from hvs._kernels.rows import STORED_TYPES, mix_channels
from hvs._kernels.smoothing import smooth
from hvs._kernels.spectra import fft, weighted_power

__all__ = [
    "STORED_TYPES",
    "blur_by_level",
    "constant",
    "extremes",
    "fft",
    "mix_channels",
    "pointwise",
    "smooth",
    "weighted_power",
]


def extremes(array: NDArray[Any]) -> tuple[float, float]:
    """The least and greatest value, or NaN."""
    return float(array.min()), float(array.max())


def constant(
    like: NDArray[Any], make: Callable[..., NDArray[Any]], *arguments: Any
) -> NDArray[Any]:
    """What NumPy code makes of these arguments, as the kind of array that `like` is."""
    return make(*arguments)
