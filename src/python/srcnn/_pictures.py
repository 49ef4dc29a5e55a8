"""Arrays and Pillow images as the library takes them, and back."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ._errors import InputError
from ._library import MAX_SIDE, View

Samples = NDArray[Any]

SAMPLE_TYPES = (np.uint8, np.uint16, np.float32)  # in the order of srcnn_sample

# The mode that a Pillow image is enlarged in: without a transparent colour, and with one.
WORKING_MODES = {
    "1": ("L", "LA"),
    "L": ("L", "LA"),
    "LA": ("LA", "LA"),
    "P": ("RGB", "RGBA"),
    "PA": ("RGBA", "RGBA"),
    "RGB": ("RGB", "RGBA"),
    "RGBA": ("RGBA", "RGBA"),
}


def checked(array: Samples) -> Samples:
    """The array itself if the library can read it in place, and otherwise a copy."""
    if array.dtype.type not in SAMPLE_TYPES:
        raise InputError(f"samples must be uint8, uint16 or float32, not {array.dtype}")
    if not (array.ndim == 2 or (array.ndim == 3 and 1 <= array.shape[2] <= 4)):
        raise InputError(
            f"the shape must be (height, width) or (height, width, 1 to 4), not {array.shape}"
        )
    if array.size == 0 or max(array.shape) > MAX_SIDE:
        raise InputError(f"sides must be from 1 to {MAX_SIDE} pixels; the shape is {array.shape}")
    row, stride = array[0], array.strides[0]
    is_plain = array.dtype.isnative and array.flags.aligned and row.flags.c_contiguous
    if is_plain and stride >= row.nbytes and stride % array.itemsize == 0:
        return array
    return np.array(array, dtype=array.dtype.type, order="C")


def view_of(array: Samples) -> View:
    """Of a checked array, which must outlive the view."""
    return View(
        pixels=array.ctypes.data,
        stride=array.strides[0],
        width=array.shape[1],
        height=array.shape[0],
        channels=array.shape[2] if array.ndim == 3 else 1,
        sample=SAMPLE_TYPES.index(array.dtype.type),
    )


def deep_grey_of(image: Image.Image) -> Samples:
    """Older versions of Pillow open 16-bit grey PNG in mode I, which has 32 bits."""
    samples = np.asarray(image)
    if (samples != samples.astype(np.uint16)).any():
        raise InputError("an image of mode I must keep within 0 to 65535")
    if "transparency" in image.info:
        raise InputError("Pillow has no mode for 16-bit grey with transparency; pass an array")
    return samples.astype(np.uint16)


def array_of(image: Image.Image) -> Samples:
    image.load()  # which may change its mode and its info
    if image.mode.startswith("I"):
        return deep_grey_of(image)
    if image.mode not in WORKING_MODES:
        raise InputError(f"an image of mode {image.mode} must first be converted, to L or RGB")
    has_clear_colours = "transparency" in image.info or (
        image.palette is not None and image.palette.mode == "RGBA"
    )
    mode = WORKING_MODES[image.mode][has_clear_colours]
    return np.asarray(image if mode == image.mode else image.convert(mode))


def image_like(source: Image.Image, samples: Samples) -> Image.Image:
    """With the source's profile, EXIF and so on, but nothing that names a palette's entry."""
    image = Image.fromarray(samples)
    image.info = {k: v for k, v in source.info.items() if k not in ("transparency", "background")}
    return image
