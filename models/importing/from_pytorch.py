"""PyTorch's pickled state dicts."""

import pickle
import re
import warnings
from pathlib import Path

import torch
from problems import UnsupportedError, some_of
from state_dicts import State, known_architecture, plain_chain
from values import Value

WRAPPERS = ("state_dict", "model_state_dict", "model")


def load(path: Path) -> object:
    if torch.__version__ < "2.6":
        raise UnsupportedError("PyTorch before 2.6 can be made to run code from a pickle")
    try:
        with warnings.catch_warnings(action="ignore"):
            return torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError) as error:
        # PyTorch's own messages advise turning the guard off.
        if wanted := re.search(r"GLOBAL (\S+)", str(error)):
            raise UnsupportedError(
                f"it is no plain state dict, and would run {wanted[1]}"
            ) from error
        if "TorchScript" in str(error):
            raise UnsupportedError("it is a TorchScript program; export it as ONNX") from error
        raise UnsupportedError("it is damaged, or no file of PyTorch's") from error


def unwrapped(content: object, *wrappers: str) -> State:
    for key in wrappers:
        if isinstance(content, dict) and key in content:
            content = content[key]
    if not isinstance(content, dict):
        raise UnsupportedError("it is no state dict")
    if others := [str(key) for key, value in content.items() if not torch.is_tensor(value)]:
        raise UnsupportedError(f"it has entries that are no tensors: {some_of(others)}")
    return State({str(key): value.detach().double().numpy() for key, value in content.items()})


def read(path: Path) -> Value:
    content = load(path)
    # Compact and SPAN are run with their averaged weights, where a file has both kinds.
    known = known_architecture(unwrapped(content, *WRAPPERS, "params_ema", "params"))
    return known or plain_chain(unwrapped(content, *WRAPPERS, "params", "params_ema"))
