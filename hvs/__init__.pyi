from . import experiments as experiments
from . import io as io
from . import plot as plot
from . import presets as presets
from ._kernels.threads import limit_threads as limit_threads
from .errors import InputError as InputError
from .fields import CutoffMap as CutoffMap
from .fields import Field as Field
from .fields import GeislerPerry as GeislerPerry
from .fields import RelativeAcuity as RelativeAcuity
from .geometry import Location as Location
from .geometry import Viewing as Viewing
from .heads import DescriptorTransformer as DescriptorTransformer
from .heads import LinearHead as LinearHead
from .heads import NearestMean as NearestMean
from .io.images import read_image as read_image
from .io.images import write_image as write_image
from .io.resize import fit_square as fit_square
from .model import Model as Model
from .presets import describe as describe
from .presets import foveate as foveate
from .stages import Cortex as Cortex
from .stages import Foveation as Foveation
from .stages import Luminance as Luminance
from .stages import Retina as Retina
from .stages import Stage as Stage

__version__: str
