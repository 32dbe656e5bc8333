"""The sRGB transfer curve (IEC 61966-2-1), exactly and as polynomials that vectorize."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

_ENCODED_KNEE, _SLOPE = 0.04045, 12.92
_LINEAR_KNEE = _ENCODED_KNEE / _SLOPE
OVERSHOOT = 0.25
"""How far floats may stray outside 0..1, as they do after bicubic resizing."""


def to_linear(encoded: Any, xp: Any = np) -> Any:
    """Linear light from encoded values."""
    curved = ((xp.clip(encoded, min=_ENCODED_KNEE) + 0.055) / 1.055) ** 2.4
    return xp.where(encoded < _ENCODED_KNEE, encoded / _SLOPE, curved)


def to_encoded(linear: Any, xp: Any = np) -> Any:
    """Encoded values from linear light."""
    curved = 1.055 * xp.clip(linear, min=_LINEAR_KNEE) ** (1 / 2.4) - 0.055
    return xp.where(linear < _LINEAR_KNEE, linear * _SLOPE, curved)


class Curve(NamedTuple):
    """``slope * x`` below the knee; above it, a polynomial in ``scale * t - centre``.

    For decoding ``t`` is ``x``, and for encoding its square root. The highest power is first.
    """

    knee: np.float32
    slope: np.float32
    scale: np.float32
    centre: np.float32
    coefficients: tuple[np.float32, ...]


@cache
def curves(dtype: np.dtype[Any]) -> tuple[Curve, Curve]:
    """Decoding and encoding curves for samples of this type.

    A round trip is within 0.2 of a uint8 step, and within 4e-6 of the range for other types.
    """
    white, top = (np.iinfo(dtype).max, 1.0) if dtype.kind == "u" else (1, 1 + OVERSHOOT)
    decode_degree, encode_degree = (4, 5) if dtype == np.uint8 else (10, 16)
    spread = (1 - np.cos(np.linspace(0, np.pi, 200))) / 2  # Chebyshev nodes keep the error even.
    f32 = np.float32

    encoded = _ENCODED_KNEE + (top - _ENCODED_KNEE) * spread
    middle = encoded.mean()
    # Encoding magnifies errors in the shadows, so the fit weighs them as much more.
    steepness = (encoded + 0.055) ** -1.4
    fit = np.polyfit(encoded - middle, to_linear(encoded), decode_degree, w=steepness)
    knee, slope = _ENCODED_KNEE * white, 1 / (_SLOPE * white)
    decode = Curve(f32(knee), f32(slope), f32(1 / white), f32(middle), tuple(map(f32, fit)))

    root = _LINEAR_KNEE**0.5 + (to_linear(top) ** 0.5 - _LINEAR_KNEE**0.5) * spread
    fit = np.polyfit(root - root.mean(), white * to_encoded(root**2), encode_degree)
    encode = Curve(
        f32(_LINEAR_KNEE), f32(_SLOPE * white), f32(1), f32(root.mean()), tuple(map(f32, fit))
    )
    return decode, encode
