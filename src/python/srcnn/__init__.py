"""Enlarges NumPy arrays and Pillow images with a super-resolution network.

`upscale` does one picture. An `Upscaler` keeps its model and its GPU for many.
"""

from ._errors import DeviceError, Error, InputError, OutOfMemoryError
from ._library import BACKENDS, MODELS, VERSION
from ._upscaler import Upscaler, upscale

__version__ = VERSION
__all__ = [
    "BACKENDS",
    "MODELS",
    "DeviceError",
    "Error",
    "InputError",
    "OutOfMemoryError",
    "Upscaler",
    "upscale",
]
