"""Spatially variant blur: each pixel keeps only the frequencies that are visible where it falls."""

import math
from dataclasses import dataclass
from functools import lru_cache
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from hvs._kernels import Array, is_tensor, kernels_for, namespace
from hvs.arrays import check_finite, check_picture, from_float, to_float
from hvs.errors import InputError, check_number
from hvs.fields import Field, GeislerPerry
from hvs.geometry import Location, Size, Viewing
from hvs.stages.base import Stage, checked_viewing

_COARSEST_STEP_PX = 16
_NODES_AT_ONCE = 2**16
_OCTAVE_RANGE = 2.0**30


@dataclass(frozen=True)
class Foveation(Stage):
    """Blur each pixel to its field's cut-off. The result has the input's shape and type.

    Parameters
    ----------
    field
        The cut-off over the visual field, or None for no blur.
    linear_light
        Blur light, as the eye does, rather than sRGB's encoded values, as both papers do. On
        encoded values the stage is linear, so it takes any channels and any scaling.
    margin_octaves
        This much less blur everywhere: for a gaze-contingent display on which it should go
        unnoticed.
    """

    field: Field | None = GeislerPerry()
    linear_light: bool = True
    margin_octaves: float = 0.0

    reads_integers: ClassVar[bool] = True
    keeps_range: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if not isinstance(self.field, Field | None):
            raise InputError(f"field must be a Field such as GeislerPerry(); got {self.field!r}")
        if not isinstance(self.linear_light, bool | np.bool_):
            raise InputError(f"linear_light must be true or false; got {self.linear_light!r}")
        check_number("margin_octaves", self.margin_octaves, least=-30, most=30)

    def check(self, batch: Array) -> None:
        if self.linear_light:
            check_picture(batch)
        elif not is_tensor(batch):  # Like any linear layer, it does not stop a GPU to look.
            check_finite(batch)

    def apply(self, batch: Array, viewing: Viewing) -> Array:
        size = batch.shape[2], batch.shape[3]
        step = grid_step_px(size, viewing, self.sampling_deg)
        levels = kernels_for(batch).constant(batch, _level_grid, self, viewing, size, step)
        return self.blur(batch, levels, step)

    def blur(self, batch: Array, levels: Array, step: int) -> Array:
        """Blur a batch by (1 or N, rows, columns) levels, given at the `grid_nodes`."""
        kernels = kernels_for(batch)
        if batch.dtype in kernels.STORED_TYPES:
            return kernels.blur_by_level(batch, levels, step, self.linear_light)
        if kernels.extremes(levels)[1] <= 0:  # Converting would round what needs no change.
            return namespace(batch).asarray(batch, copy=True)
        return from_float(self.blur(to_float(batch), levels, step), batch.dtype)

    def level(self, at: Location) -> Array:
        """Octaves from the local Nyquist frequency down to the cut-off; negative is no blur."""
        xp = namespace(at.eccentricity_deg)
        cutoff_cpd = math.inf if self.field is None else self.field.cutoff_cpd(at)
        visible = cutoff_cpd / (0.5 * at.pixels_per_deg)
        if getattr(visible, "shape", ()) != at.eccentricity_deg.shape:  # A uniform field.
            visible = visible + xp.zeros_like(at.eccentricity_deg)
        visible = visible.clip(1 / _OCTAVE_RANGE, _OCTAVE_RANGE)
        return xp.log(visible) * (-1 / math.log(2)) - self.margin_octaves

    def level_map(self, size: Size, viewing: Viewing | None = None) -> Array:
        """Octaves of blur at each pixel of an image of this (height, width).

        Examples
        --------
        >>> levels = Foveation().level_map((225, 225), Viewing.screen(120, 0.233))
        >>> round(float(levels[112, 112]), 2), round(float(levels[0, 0]), 2)
        (0.14, 0.96)
        """
        levels = self._sharpest(checked_viewing(viewing), size, 1)
        return np.maximum(levels[: size[0], : size[1]], 0)

    @property
    def sampling_deg(self) -> float:
        """How often the field must be evaluated."""
        return math.inf if self.field is None else self.field.sampling_deg

    def sharpest_level(
        self, viewing: Viewing, size: Size, x: Array, y: Array, fixations: Array
    ) -> Array:
        """The lowest level at pixels (x, y) over (fixations, 2, ...) gaze points."""
        levels = None
        for gaze in fixations:
            level = self.level(viewing.locate(size, x, y, gaze[0], gaze[1]))
            levels = level if levels is None else namespace(x).minimum(levels, level)
        return levels

    def _sharpest(self, viewing: Viewing, size: Size, step: int) -> Array:
        x, y = _numpy_nodes(size, step)
        fixations, rows = viewing.fixations_px(size), max(1, _NODES_AT_ONCE // len(x))
        parts = [
            self.sharpest_level(viewing, size, x, y[top : top + rows], fixations)
            for top in range(0, len(y), rows)
        ]
        levels = np.concatenate(parts, dtype=np.float32)
        if math.isnan(levels.max()):
            raise InputError(f"the field {self.field!r} gives NaN cut-offs")
        return levels


def grid_step_px(size: Size, viewing: Viewing, sampling_deg: float) -> int:
    """How far apart the level is evaluated: a power of two, for the kernel to interpolate."""
    step = min(max(sampling_deg * viewing.pixels_per_deg(size), 1), _COARSEST_STEP_PX)
    return 2 ** int(math.log2(step))


def grid_nodes(size: Size, step: int, xp: ModuleType, **kind: Any) -> tuple[Array, Array]:
    """A row of x and a column of y, every `step` pixels out to beyond the last pixel."""
    y, x = (xp.arange(0, n + step, step, **kind) for n in size)
    return x, y[:, None]


@lru_cache(maxsize=8)
def _numpy_nodes(size: Size, step: int) -> tuple[Array, Array]:
    return grid_nodes(size, step, np, dtype=np.float32)


@lru_cache(maxsize=12)
def _level_grid(stage: Foveation, viewing: Viewing, size: Size, step: int) -> Array:
    """Shared by the images of a batch. The key holds the gaze, and all of it is immutable."""
    return stage._sharpest(viewing, size, step)[None]
