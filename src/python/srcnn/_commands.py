"""The commands that the package installs. Each is a script from the project's models/ folder."""

import importlib
import sys
from pathlib import Path


def run(script: str) -> None:
    """With the script's folder first on the path, as its modules import one another by name."""
    path = Path(__file__).parent / "models" / script
    sys.path.insert(0, str(path.parent))
    importlib.import_module(path.stem).main()


def import_model() -> None:
    run("importing/import_model.py")


def export_mpv() -> None:
    run("exporting/export_mpv.py")


def train() -> None:
    try:
        run("training/train.py")
    except ModuleNotFoundError as error:
        raise SystemExit(
            f"training needs the Python package {error.name}, which comes with srcnn[train]"
        ) from error
