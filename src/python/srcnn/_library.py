"""The part of srcnn.h that the package calls. ctypes releases the GIL during each call."""

import ctypes
import itertools
import sys
from collections.abc import Callable
from ctypes import POINTER, Structure, c_bool, c_char, c_char_p, c_double, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from ._errors import DeviceError, Error, InputError, OutOfMemoryError

MAX_SIDE = 1 << 24
ALPHAS = ("cover", "data")

# By srcnn_status.
EXCEPTIONS = {
    1: InputError,
    2: OutOfMemoryError,
    3: InputError,
    4: InputError,
    5: DeviceError,
    6: DeviceError,
}


class Failure(Structure):
    _fields_ = (("status", c_int), ("message", c_char * 512))


class View(Structure):
    _fields_ = (
        ("pixels", c_void_p),
        ("stride", c_size_t),
        ("width", c_int),
        ("height", c_int),
        ("channels", c_int),
        ("sample", c_int),
    )


class Options(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("backend", c_int),
        ("threads", c_int),
        ("tile", c_int),
        ("use_device", c_bool),
        ("device", c_int),
        ("gl_provider", c_void_p),
        ("cache_folder", c_char_p),
    )


class Info(Structure):
    """Only the first members."""

    _fields_ = (("backend", c_int), ("device", c_char_p))


class Request(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("model", c_void_p),
        ("source", View),
        ("width", c_int),
        ("height", c_int),
        ("wrap", c_bool),
        ("region", c_double * 4),
        ("alpha", c_int),
        ("max_scale", c_int),
    )


SUFFIX = {"darwin": "dylib", "win32": "dll"}.get(sys.platform, "so")
LIBRARY = ctypes.CDLL(str(Path(__file__).with_name(f"libsrcnn.{SUFFIX}")))


def text(raw: bytes) -> str:
    """A message may quote a file, or be cut short inside a character."""
    return raw.decode(errors="replace")


def function(name: str, result: type | None, *parameters: type) -> Callable[..., Any]:
    prototype = ctypes.CFUNCTYPE(result, *parameters)
    return prototype((f"srcnn_{name}", LIBRARY))


def fallible(name: str, result: type, *parameters: type) -> Callable[..., int]:
    """A function whose last parameter, a srcnn_error, becomes an exception."""
    call = function(name, result, *parameters, POINTER(Failure))

    def checked(*arguments: object) -> int:
        failure = Failure()
        outcome: int | None = call(*arguments, failure)
        if not outcome:
            raise EXCEPTIONS.get(failure.status, Error)(text(failure.message))
        return outcome

    return checked


def names(name_at: Callable[[int], bytes | None]) -> tuple[str, ...]:
    numbers = itertools.count()
    return tuple(text(name) for name in iter(lambda: name_at(next(numbers)), None))


model_builtin = fallible("model_builtin", c_void_p, c_char_p)
model_parse = fallible("model_parse", c_void_p, c_char_p, c_size_t)
model_warning = function("model_warning", c_char_p, c_void_p)
model_scale = function("model_scale", c_int, c_void_p)
model_free = function("model_free", None, c_void_p)
open_upscaler = fallible("open", c_void_p, POINTER(Options))
close_upscaler = function("close", None, c_void_p)
get_info = function("get_info", POINTER(Info), c_void_p)
begin = fallible("begin", c_void_p, c_void_p, POINTER(Request))
band_height = function("band_height", c_int, c_void_p)
read = fallible("read", c_bool, c_void_p, POINTER(View))
end = function("end", None, c_void_p)

VERSION = text(function("version", c_char_p)())
MODELS = names(function("model_builtin_name", c_char_p, c_int))
BACKENDS = names(function("backend_name", c_char_p, c_int))
