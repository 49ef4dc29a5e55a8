class Error(Exception):
    """The base of this package's exceptions. Its text is the library's message."""


class InputError(Error, ValueError):
    """An argument is wrong or past a limit, or a model file is damaged."""


class DeviceError(Error, RuntimeError):
    """This machine lacks the backend or device, or the GPU has failed."""


class OutOfMemoryError(Error, MemoryError):
    """The machine ran out of memory or threads."""
