"""The brackets of the continuous games, and the value against the number of IID experts."""

import json
import sys

from timing import measured, print_header, print_row, seconds

import gamesolve as gs

GAMES = [
    "blackwell --tol 1e-7",
    "independent --tol 1e-7",
    "unknown-states --tol 2e-5",
    "independent --loss log --tol 2e-5",
    "independent --loss spherical",
    "independent --experts 3 --tol 4e-5",
    "general --benchmark best-expert --tol 1e-5",
]

if __name__ == "__main__":
    print_header("`gamesolve solve ...`", "Lower", "Upper, by search", "Width", "Time", "Peak memory")
    for arguments in GAMES:
        run = measured([sys.executable, "-m", "gamesolve", "solve", *arguments.split(), "--json"])
        lower, upper = (json.loads(run.output)[name] for name in ("lower", "upper"))
        bounds = f"{lower:.9f}", f"{upper:.9f}", f"{upper - lower:.1e}"
        print_row(f"`{arguments}`", *bounds, seconds(run.seconds), f"{run.megabytes:.0f} MB")
    print()
    crowds = (2, 3, 4, 5, 8, 12, 20, 30, 50, 100)
    print_header("Experts", *crowds)
    for steps in (20, 40):
        print_row(f"Grid {steps}", *(f"{gs.solve(gs.IID(experts), grid=steps).lower:.5f}" for experts in crowds))
