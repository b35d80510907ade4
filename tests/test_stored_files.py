"""Files that released versions wrote still open, and mean the same."""

from pathlib import Path

import pytest

import gamesolve as gs

STORED = Path(__file__).parent / "stored"


def test_solution_version_1():
    solution = gs.load(STORED / "solution-1.json")
    assert solution.scheme([0.3, 3 / 7], [0.55, 3 / 7]) == pytest.approx([0.4197627941213024, 0.4311729076871603])
    assert (solution.lower, solution.upper) == (0.021439587000932528, 0.02273553721882117)
    assert gs.worst_case(solution.scheme, solution.game, grid=7).regret == pytest.approx(solution.grid_upper)
    assert len(solution.adversary) == 4


def test_fit_version_1():
    assert gs.combine([0.8, 0.3], scheme=STORED / "fit-1.json") == pytest.approx(0.6927696399533104)


def test_certificate_version_1():
    assert gs.verify(STORED / "certificate-1.json").upper == 0.022543
