"""Speed of combining forecasts. With a folder of the public data sets as its argument, their scores instead."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import print_header, print_row, seconds, timed

import gamesolve as gs

EVENTS = 1_000_000
PANDAS = "import pandas, sys; pandas.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)"
MIDTERMS = {"forecaster": "version", "probability": "Democrat_WinProbability", "outcome": "Democrat_Won"}


def precision(x1, x2):
    """The paper's precision scheme in plain NumPy, with no checks."""
    v1, v2 = x1 * (1 - x1), x2 * (1 - x2)
    close = np.abs(x1 - x2) <= 0.4
    w1, w2 = np.where(close, v2, np.sqrt(v2)), np.where(close, v1, np.sqrt(v1))
    return (w1 * x1 + w2 * x2) / (w1 + w2)


def python(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def compare(task, ours, peer, theirs):
    own, other = timed(ours, repeats=5)[0], timed(theirs, repeats=5)[0]
    print_row(task, seconds(own), peer, seconds(other), f"{own / other:.2f}")


def speed(folder):
    pairs = np.random.default_rng(0).random((EVENTS, 2))
    x1, x2 = pairs.T.copy()
    gaps = np.where(pairs[::-1] < 0.1, np.nan, pairs.round(2))
    print_header("Task", "gamesolve", "Baseline", "Its time", "Ratio")
    for task, rows in {"A million pairs": pairs, "A million pairs, with gaps, 0 and 1": gaps}.items():
        compare(task, lambda rows=rows: gs.combine(rows), "precision formula in NumPy", lambda: precision(x1, x2))
    ids = np.char.add("event ", np.arange(EVENTS).astype(str))
    wide = pd.DataFrame({"event": ids, "a": x1.round(3), "b": x2.round(3)})
    long = wide[: EVENTS // 2].melt("event", var_name="forecaster", value_name="probability")
    source, target = folder / "in.csv", folder / "out.csv"
    for layout, frame in {"wide": wide, "long": long}.items():
        frame.to_csv(source, index=False)
        compare(
            f"`combine`, a million rows of CSV, {layout}",
            lambda: python("-m", "gamesolve", "combine", source, "--output", target),
            "pandas reads and writes it",
            lambda: python("-c", PANDAS, source, target),
        )
    compare(
        "`combine 77% 60% 90%`",
        lambda: python("-m", "gamesolve", "combine", "77%", "60%", "90%"),
        "Python imports NumPy",
        lambda: python("-c", "import numpy"),
    )


def data_sets(folder):
    read, niamey, midterms = gs.forecasts.read, folder / "niamey-rain.csv", folder / "midterms-2018.csv"
    yield "NBA elo, raptor", read(folder / "nba-2023.csv", columns="elo_prob1,raptor_prob1", outcome="score1>score2")
    yield "Midterms lite, deluxe", read(midterms, where="version=lite,deluxe", **MIDTERMS)
    yield "Midterms, all 3", read(midterms, **MIDTERMS)
    yield "Niamey Logistic, EMOS", read(niamey, columns="Logistic,EMOS")
    yield "Niamey Logistic, ENS", read(niamey, columns="Logistic,ENS")
    yield "Niamey, all 4", read(niamey)
    for number in (1, 2):
        where = ["element=three_point_best", f"round=round_{number}"]
        ratings, outcomes = folder / "replicats-ratings.csv", folder / "replicats-outcomes.csv"
        yield f"repliCATS round {number}, 25 people", read(ratings, outcomes=outcomes, where=where, unit="percent")


def gap(scores):
    """The fit's Brier score less the plain mean's, with its standard error."""
    gaps = (scores.combined["fitted"] - scores.outcomes) ** 2 - (scores.combined["mean"] - scores.outcomes) ** 2
    return f"{gaps.mean():+.4f} ± {gaps.std(ddof=1) / len(gaps) ** 0.5:.4f}"


def accuracy(folder):
    print_header("Forecasters", "Events", "Plain mean", "Default", "Fitted", "Fitted − mean", "With a tight budget")
    for name, panel in data_sets(folder):
        scores = gs.forecasts.cross_validate(panel)
        regret = gs.forecasts.Combiner().guarantee(len(panel.names)).regret
        tight = "" if regret is None else gap(gs.forecasts.cross_validate(panel, budget=1.5 * regret))
        briers = (scores[own].brier for own in ("mean", "mean-log-odds" if regret is None else "robust", "fitted"))
        print_row(name, scores.events, *(f"{brier:.4f}" for brier in briers), gap(scores), tight)


if __name__ == "__main__":
    if sys.argv[1:]:
        accuracy(Path(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            speed(Path(scratch))
