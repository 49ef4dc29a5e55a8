"""What keeps a network from becoming a model file, gathered so that all is said at once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class UnsupportedError(Exception):
    """Each argument names one thing that a model file cannot hold."""


class MisfitError(UnsupportedError):
    """Operands that do not fit, which an earlier refusal may have caused."""


def some_of(names: Sequence[str], most: int = 3) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


class Problems:
    def __init__(self) -> None:
        self.places: dict[str, list[str]] = {}

    def add(self, problem: str, place: str) -> None:
        self.places.setdefault(problem, []).append(place)

    @contextmanager
    def at(self, place: str, *, doubtful: bool = False) -> Iterator[None]:
        """Notes what the block raises. Misfits among doubtful operands are only echoes."""
        try:
            yield
        except UnsupportedError as error:
            if not (doubtful and isinstance(error, MisfitError)):
                for problem in error.args:
                    self.add(problem, place)
        except (IndexError, ValueError) as error:  # as numpy says of shapes
            if not doubtful:
                self.add(f"operands that do not fit: {error}", place)

    def raise_any(self) -> None:
        if self.places:
            raise UnsupportedError(
                *(f"{problem} (at {some_of(places)})" for problem, places in self.places.items())
            )
