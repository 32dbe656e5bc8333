"""Visual fields: the highest visible spatial frequency at each place."""

from hvs.fields.base import Field
from hvs.fields.cutoff_map import CutoffMap
from hvs.fields.geisler_perry import GeislerPerry
from hvs.fields.relative import RelativeAcuity

__all__ = ["CutoffMap", "Field", "GeislerPerry", "RelativeAcuity"]
