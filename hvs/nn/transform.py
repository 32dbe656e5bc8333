"""Foveation inside a data loader."""

from contextlib import nullcontext
from typing import Any

import torch
from PIL import Image

from hvs._kernels.threads import limit_threads
from hvs.fields import Field, GeislerPerry
from hvs.geometry import Viewing
from hvs.stages import Foveation
from hvs.stages.base import checked_viewing


class FoveateTransform:
    """Foveate one Pillow image, array or (C, H, W) tensor on the CPU, and give back the same kind.

    It pickles, and keeps to one thread inside a worker. It is quickest on uint8, before the
    conversion to floats. The parameters are those of `Foveate`.

    Examples
    --------
    >>> FoveateTransform()(Image.new("RGB", (320, 240)), gaze_px=(10, 20)).size
    (320, 240)
    """

    def __init__(
        self,
        viewing: Viewing | None = None,
        field: Field | None = GeislerPerry(),
        linear_light: bool = False,
        margin_octaves: float = 0.0,
    ) -> None:
        self.viewing = checked_viewing(viewing)
        self.stage = Foveation(field, linear_light, margin_octaves)

    def __repr__(self) -> str:
        return f"FoveateTransform({self.viewing}; {self.stage.field})"

    def __call__(self, image: Any, gaze_px: Any = None) -> Any:
        if isinstance(gaze_px, torch.Tensor):
            gaze_px = gaze_px.tolist()
        viewing = self.viewing if gaze_px is None else self.viewing.looking_at(gaze_px)
        with limit_threads(1) if torch.utils.data.get_worker_info() else nullcontext():
            seen = self.stage(image, viewing)
        return Image.fromarray(seen) if isinstance(image, Image.Image) else seen
