"""What a network does at the picture's edges, and which border of a model file does the same."""

from dataclasses import dataclass, replace

from kernels import Axis


@dataclass(frozen=True)
class Edges:
    """For one value. What is smaller or larger than the picture is taken to be centred on it."""

    lost: tuple[int, int] = (0, 0)  # rows and columns, in the value's own pixels
    borders: frozenset[str] = frozenset()  # those that the way here needs
    unmatched: frozenset[str] = frozenset()  # what no border does

    def needing(self, border: str) -> "Edges":
        return replace(self, borders=self.borders | {border})

    def unlike_any(self, habit: str) -> "Edges":
        return replace(self, unmatched=self.unmatched | {habit})

    def zoomed(self, zoom: int) -> "Edges":
        return replace(self, lost=(self.lost[0] * zoom, self.lost[1] * zoom))

    def losing(self, rows: int, columns: int) -> "Edges":
        if rows == columns == 0:
            return self
        edges = replace(self, lost=(self.lost[0] + rows, self.lost[1] + columns)).needing("repeat")
        return edges.unlike_any("loses an odd number of pixels") if (rows | columns) % 2 else edges

    def convolved(self, rows: Axis, columns: Axis) -> "Edges":
        edges = self.zoomed(rows.zoom).losing(rows.lost(), columns.lost())
        return edges.needing("zero") if rows.reads_padding() or columns.reads_padding() else edges

    def meeting(self, other: "Edges") -> "Edges":
        return Edges(self.lost, self.borders | other.borders, self.unmatched | other.unmatched)

    def border(self) -> str:
        return "zero" if self.borders == {"zero"} else "repeat"

    def differences(self) -> list[str]:
        """Why that border does not give the source network's own result, for an output."""
        mixed = ["pads with zeros, yet changes the size"] * (len(self.borders) > 1)
        larger = ["yields more than the picture"] * (min(self.lost) < 0)
        return [*sorted(self.unmatched), *mixed, *larger]
