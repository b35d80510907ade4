"""Solved schemes as plain data, for the files that hold them."""

from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta

from gamesolve.errors import InputError
from gamesolve.schemes.smooth import SmoothScheme
from gamesolve.schemes.solved import GridTable, SolvedScheme

Probability = Annotated[float, Meta(ge=0, le=1)]
Experts = Annotated[int, Meta(ge=1, le=1000)]
_Degree = Annotated[int, Meta(ge=0, le=64)]
_Coefficient = Annotated[float, Meta(ge=-1e9, le=1e9)]
_Terms = tuple[tuple[tuple[_Degree, _Degree, _Degree], _Coefficient], ...]


class SmoothRecord(msgspec.Struct):
    alpha: Annotated[_Terms, Meta(min_length=1, max_length=5000)]
    beta: Annotated[_Terms, Meta(max_length=5000)]
    tilt: tuple[_Coefficient, ...]

    def build(self, experts: int) -> SmoothScheme:
        if len(self.tilt) not in (0, experts):
            raise InputError(f"the scheme's tilt needs a number for each of {experts} experts")
        return SmoothScheme(experts, self.alpha, self.beta, self.tilt)


class TableRecord(msgspec.Struct):
    points: Annotated[list[Probability], Meta(min_length=2)]
    cells: Annotated[list[list[Annotated[int, Meta(ge=0, le=2**31)]]], Meta(min_length=1)]
    values: list[Annotated[float, Meta(ge=-1, le=1)]]

    @classmethod
    def of(cls, table: GridTable) -> "TableRecord":
        return cls(table.points.tolist(), table.cells.tolist(), table.values.clip(-1, 1).tolist())

    def build(self, experts: int) -> GridTable:
        if len(self.cells) != len(self.values) or any(len(cell) != experts for cell in self.cells):
            raise InputError(f"each cell of the scheme's table needs {experts} indices and a value")
        points, cells = np.array(self.points), np.array(self.cells)
        if np.diff(points).min() <= 0 or cells.max() >= len(points):
            raise InputError("the points of the scheme's table must increase, and its cells must index them")
        return GridTable(points, cells, np.array(self.values))


class SchemeRecord(msgspec.Struct):
    start: SmoothRecord | None
    correction: TableRecord | None

    @classmethod
    def of(cls, scheme: SolvedScheme) -> "SchemeRecord":
        start, table = scheme.start, scheme.correction
        return cls(
            None if start is None else SmoothRecord(start.alpha, start.beta, start.tilt),
            None if table is None else TableRecord.of(table),
        )

    def build(self, experts: int) -> SolvedScheme:
        if self.start is None and self.correction is None:
            raise InputError("the scheme is empty")
        start = None if self.start is None else self.start.build(experts)
        return SolvedScheme(experts, start, None if self.correction is None else self.correction.build(experts))
