"""The model in PyTorch: layers, a loader transform, networks and their training."""

import lazy_loader

try:
    import torch  # noqa: F401
except ModuleNotFoundError as error:
    error.add_note('hvs.nn needs the torch extra: in a clone of hvs, pip install ".[torch]"')
    raise

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
