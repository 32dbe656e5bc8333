"""The primitives for NumPy arrays, computed in float32."""

from hvs._kernels.jit import pointwise
from hvs._kernels.pyramid import blur_by_level
from hvs._kernels.rows import mix_channels
from hvs._kernels.smoothing import smooth
from hvs._kernels.spectra import fft, weighted_power

__all__ = ["blur_by_level", "fft", "mix_channels", "pointwise", "smooth", "weighted_power"]
