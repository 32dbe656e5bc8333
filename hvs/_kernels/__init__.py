"""Model-free primitives on (N, C, H, W) batches. Nothing here knows any vision science."""

from types import ModuleType
from typing import Any

import numpy as np

from hvs._kernels import on_numpy

Array = Any
"""A NumPy array or a torch tensor."""


def namespace(array: Array) -> ModuleType:
    """The array API namespace of `array`. NumPy 2 is its own, and quicker without the wrapper."""
    if isinstance(array, np.ndarray | np.generic | float | int):
        return np
    from array_api_compat import array_namespace

    return array_namespace(array)


def kernels_for(array: Array) -> ModuleType:
    """The module of primitives that takes this kind of array."""
    return on_numpy
