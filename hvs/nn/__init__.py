"""The model in PyTorch: layers, a loader transform, networks and their training."""

try:
    import torch  # noqa: F401
except ModuleNotFoundError as error:
    error.add_note('hvs.nn needs the torch extra: in a clone of hvs, pip install ".[torch]"')
    raise

from hvs.nn.layers import Cortex, Foveate, Retina
from hvs.nn.networks import VGG16, SmallNetwork
from hvs.nn.transform import FoveateTransform

__all__ = ["VGG16", "Cortex", "Foveate", "FoveateTransform", "Retina", "SmallNetwork"]
