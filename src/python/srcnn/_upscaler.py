import ctypes
import functools
import math
import operator
import os
import threading
import warnings
import weakref
from collections.abc import Callable
from typing import Literal, Self, TypeVar

import numpy as np
from PIL import Image

from . import _library as library
from ._errors import InputError
from ._pictures import Samples, array_of, checked, image_like, view_of

Picture = TypeVar("Picture", Samples, Image.Image)
ModelName = str | os.PathLike[str]
Size = tuple[int, int]
Alpha = Literal["cover", "data"]

LARGEST_MODEL_FILE = 256_000_000


class Handle:
    """Something of the library's, which is freed by `free()` or with the last reference."""

    def __init__(self, address: int, free: Callable[[int], None]) -> None:
        self.address = address
        self.free = weakref.finalize(self, free, address)
        # A daemon thread may still be using it at exit.
        self.free.atexit = False  # type: ignore[misc]


def parse_model_file(path: str) -> int:
    if not os.path.exists(path) and "." not in path and os.sep not in path:
        raise InputError(f"neither a file nor one of {', '.join(library.MODELS)}")
    with open(path, "rb") as file:
        contents = file.read(LARGEST_MODEL_FILE + 1)
    if len(contents) > LARGEST_MODEL_FILE:
        raise InputError(f"the limit is {LARGEST_MODEL_FILE // 10**6} MB")
    return library.model_parse(contents, len(contents))


def load_model(name: ModelName) -> Handle:
    if name in library.MODELS:
        return Handle(library.model_builtin(os.fsencode(name)), library.model_free)
    try:
        model = Handle(parse_model_file(os.fspath(name)), library.model_free)
    except InputError as error:
        raise InputError(f"model {os.fspath(name)}: {error}") from None
    if warning := library.model_warning(model.address):
        warnings.warn(f"model {os.fspath(name)}: {library.text(warning)}", stacklevel=3)
    return model


def index_in(choices: tuple[str, ...], choice: str, role: str) -> int:
    if choice not in choices:
        raise InputError(f"{role} must be one of {', '.join(choices)}, not {choice!r}")
    return choices.index(choice)


def within(least: int, number: int, role: str) -> int:
    """ctypes would cut a large number down to an int without a word."""
    if not least <= operator.index(number) <= library.MAX_SIDE:
        raise InputError(f"{role} must be from {least} to {library.MAX_SIDE}, not {number}")
    return operator.index(number)


def scaled_size(source: Samples, scale: float) -> Size:
    """Halves go up, as on the command line, even those that binary fractions put a hair below."""
    if not 0 < scale <= library.MAX_SIDE:
        raise InputError(f"the scale must be above 0 and at most {library.MAX_SIDE}, not {scale}")
    height, width = (max(1, math.floor(n * float(scale) + 0.5 + 1e-7)) for n in source.shape[:2])
    return width, height


class Upscaler:
    """A model, and a GPU or a pool of threads to run it, kept for many pictures.

    `model` is one of `MODELS` or a model file's path, and `backend` is one of `BACKENDS`.
    `threads` defaults to every core. `device` is a number from `srcnn --list-devices`.

    Threads may share an upscaler, and then take turns. In another process, after a fork or
    through pickle, it opens itself anew.
    """

    def __init__(
        self,
        model: ModelName = "srcnn",
        *,
        backend: str = "auto",
        threads: int | None = None,
        device: int | None = None,
    ) -> None:
        self._reopen = functools.partial(
            Upscaler, model, backend=backend, threads=threads, device=device
        )
        self._options = library.Options(
            size=ctypes.sizeof(library.Options),
            backend=index_in(library.BACKENDS, backend, "the backend"),
            threads=0 if threads is None else within(1, threads, "threads"),
            use_device=device is not None,
            device=within(0, device or 0, "the device"),
        )
        self._model = load_model(model)
        self._closed = False
        self._start_in_this_process()
        self._opened()
        UPSCALERS.add(self)

    def _start_in_this_process(self) -> None:
        self._lock = threading.Lock()
        self._upscaler: Handle | None = None

    def _opened(self) -> int:
        if self._closed:
            raise InputError("the upscaler is closed")
        if not self._upscaler:
            self._upscaler = Handle(library.open_upscaler(self._options), library.close_upscaler)
        return self._upscaler.address

    @property
    def backend(self) -> str:
        """The backend that runs, which is never "auto" or "gpu"."""
        with self._lock:
            return library.BACKENDS[int(library.get_info(self._opened()).contents.backend)]

    @property
    def device(self) -> str:
        """The name of the GPU or processor."""
        with self._lock:
            return library.text(library.get_info(self._opened()).contents.device)

    def upscale(
        self,
        image: Picture,
        scale: float | None = None,
        *,
        size: Size | None = None,
        wrap: bool = False,
        alpha: Alpha = "cover",
    ) -> Picture:
        """Returns a new array or image, `scale` times as large or of `size` (width, height).

        An array is (height, width) or (height, width, channels): grey, grey and alpha, RGB or
        RGBA. Its samples are uint8, uint16, or float32 from 0 to 1, and so are the result's.

        The default scale is the model's own. `wrap` treats the picture as a repeating texture.
        With `alpha="data"`, alpha is a map of its own, and the colour under it is kept.
        """
        if isinstance(image, Image.Image):
            return image_like(image, self._enlarge(array_of(image), scale, size, wrap, alpha))
        if isinstance(image, np.ndarray):
            return self._enlarge(np.asarray(image), scale, size, wrap, alpha)
        raise TypeError(f"expected a NumPy array or a Pillow image, not {type(image).__name__}")

    def _enlarge(
        self, array: Samples, scale: float | None, size: Size | None, wrap: bool, alpha: Alpha
    ) -> Samples:
        if scale is not None and size is not None:
            raise InputError("give a scale or a size, not both")
        source = checked(array)
        if scale is None:
            scale = library.model_scale(self._model.address)
        width, height = scaled_size(source, scale) if size is None else size
        request = library.Request(
            size=ctypes.sizeof(library.Request),
            model=self._model.address,
            source=view_of(source),
            width=within(1, width, "the result's width"),
            height=within(1, height, "the result's height"),
            wrap=wrap,
            alpha=index_in(library.ALPHAS, alpha, "alpha"),
        )
        with self._lock:
            stream = library.begin(self._opened(), request)
            try:
                result = np.empty((height, width, *source.shape[2:]), source.dtype)
                rows = library.band_height(stream)
                for top in range(0, height, rows):  # in bands, so that Ctrl-C need not wait
                    library.read(stream, view_of(result[top : top + rows]))
            finally:
                library.end(stream)
        return result

    def close(self) -> None:
        """Gives up the GPU and the threads now, rather than with the last reference."""
        with self._lock:
            self._closed = True
            if self._upscaler:
                self._upscaler.free()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Callable[[], "Upscaler"], tuple[()]]:
        return self._reopen, ()


UPSCALERS: weakref.WeakSet[Upscaler] = weakref.WeakSet()


def restart_after_fork() -> None:
    """A child has none of its parent's threads: neither the library's, nor one that held a lock."""
    for upscaler in UPSCALERS:
        upscaler._start_in_this_process()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=restart_after_fork)


def upscale(
    image: Picture,
    scale: float | None = None,
    model: ModelName = "srcnn",
    *,
    size: Size | None = None,
    wrap: bool = False,
    alpha: Alpha = "cover",
    backend: str = "auto",
) -> Picture:
    """`Upscaler.upscale` for one picture. Opening a GPU takes tenths of a second each time."""
    with Upscaler(model, backend=backend) as upscaler:
        return upscaler.upscale(image, scale, size=size, wrap=wrap, alpha=alpha)
