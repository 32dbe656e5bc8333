"""scikit-learn estimators: images to descriptors, and descriptors to classes."""

from hvs.heads.linear import LinearHead
from hvs.heads.nearest_mean import NearestMean
from hvs.heads.transformer import DescriptorTransformer

__all__ = ["DescriptorTransformer", "LinearHead", "NearestMean"]
