"""Move one image row between stored pixels and float32 planes, through the sRGB curve if given.

A stored row holds one channel or three interleaved. Every loop counts from zero over slices,
which is the form that the compiler turns into vector instructions.
"""

from typing import Any

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from hvs._kernels.jit import Floats, inner, kernel, read_only
from hvs._kernels.srgb import Curve

STORED_TYPES = (np.uint8, np.uint16, np.float32)


@inner
def _polynomial(t: float32, curve: Curve) -> float32:
    u = t * curve.scale - curve.centre
    total = curve.coefficients[0]
    for coefficient in curve.coefficients[1:]:
        total = total * u + coefficient
    return total


@inner
def _decode(sample: Any, curve: Curve | None) -> float32:
    x = float32(sample)
    if curve is None:
        return x
    curved = _polynomial(x, curve)
    return x * curve.slope if x < curve.knee else curved


@inner
def _encode(x: float32, curve: Curve | None) -> float32:
    if curve is None:
        return x
    curved = _polynomial(np.sqrt(abs(x)), curve)
    return x * curve.slope if x < curve.knee else curved


@inner
def load_row(row: NDArray[Any], curve: Curve | None, planes: Floats, start: int, stop: int) -> None:
    """Fill ``planes[:, start:stop]`` from the same pixels of a stored row."""
    if len(planes) == 3:
        pixels = row[3 * start : 3 * stop]
        red, green, blue = planes[0, start:stop], planes[1, start:stop], planes[2, start:stop]
        for x in range(len(red)):
            red[x] = _decode(pixels[3 * x], curve)
            green[x] = _decode(pixels[3 * x + 1], curve)
            blue[x] = _decode(pixels[3 * x + 2], curve)
    else:
        pixels, grey = row[start:stop], planes[0, start:stop]
        for x in range(len(grey)):
            grey[x] = _decode(pixels[x], curve)


@inner
def store_row(planes: Floats, curve: Curve | None, rounding: float32, row: NDArray[Any]) -> None:
    """Fill a stored row from planes. `rounding` is 0.5 for integer samples and 0 for floats."""
    if len(planes) == 3:
        red, green, blue = planes[0], planes[1], planes[2]
        for x in range(len(red)):
            row[3 * x] = _encode(red[x], curve) + rounding
            row[3 * x + 1] = _encode(green[x], curve) + rounding
            row[3 * x + 2] = _encode(blue[x], curve) + rounding
    else:
        grey = planes[0]
        for x in range(len(grey)):
            row[x] = _encode(grey[x], curve) + rounding


def mix_channels(batch: NDArray[Any], weights: tuple[float, ...]) -> Floats:
    """A weighted sum of three channels, as (N, 1, H, W)."""
    if batch.dtype.type not in STORED_TYPES:
        batch = batch.astype(float32)
    mixed = np.empty((len(batch), 1, *batch.shape[2:]), float32)
    pixels = read_only(batch.transpose(0, 2, 3, 1)).reshape(-1)
    _mix(pixels, *map(float32, weights), mixed.reshape(-1))
    return mixed


@kernel
def _mix(
    pixels: NDArray[Any], first: float32, second: float32, third: float32, out: Floats
) -> None:
    for x in range(len(out)):
        out[x] = (
            first * float32(pixels[3 * x])
            + second * float32(pixels[3 * x + 1])
            + third * float32(pixels[3 * x + 2])
        )
