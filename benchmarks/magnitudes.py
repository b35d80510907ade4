"""Quantile judgments on the real studies: held-out scores, convergence, and Cooke's model against anduryl.

Usage: python benchmarks/magnitudes.py [FOLDER] [--anduryl PYTHON] [--all]

anduryl 1.2.2 needs pydantic and numpy<2.4, so it runs under the interpreter of an environment of its own.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from timing import print_header, print_row, seconds, timed

from gamesolve import SolverError, magnitudes
from gamesolve.magnitudes.methods import NEED_TRUTHS
from gamesolve.magnitudes.scale import Scale, mean_given
from gamesolve.magnitudes.scores import interval_scores

DECISION_MAKERS = {
    "Equal weight": {"weights": "equal"},
    "PW Non-optimized": {"weights": "global", "cutoff": 0},
    "PW Global": {"weights": "global"},
    "PW Item": {"weights": "item"},
}
ANDURYL = """
import json, sys, time
import anduryl

def once(files):
    start = time.perf_counter()
    project = anduryl.Project()
    project.io.load_excalibur(*files)
    loaded = time.perf_counter()
    for number, (weights, cutoff) in enumerate([("equal", None), ("global", 0.0), ("global", None), ("item", None)]):
        project.calculate_decision_maker(weight_type=weights, overshoot=0.1, exp_id=f"DM{number}", alpha=cutoff)
    return loaded - start, time.perf_counter() - loaded

print(json.dumps([min((once(files) for _ in range(3)), key=sum) for files in json.loads(sys.argv[1])]))
"""


def held_out(study, everything):
    """Each method's quantiles, the model's seconds, and its R-hat."""
    start = time.perf_counter()
    model = magnitudes.aggregate(study, method="model")
    spent = time.perf_counter() - start
    quantiles = {"model": model.quantiles}
    for method in magnitudes.METHODS[1:]:
        try:
            truths = "leave-one-out" if method in NEED_TRUTHS else "ignore"
            quantiles[method] = magnitudes.aggregate(study, method=method, truths=truths).quantiles
        except SolverError:
            continue
    if everything:
        quantiles["model-with-truths"] = magnitudes.aggregate(study, truths="leave-one-out").quantiles
    scale = Scale.declared(study)
    quantiles["average, of logs on LOG items"] = scale.back(mean_given(scale.forward(study.answers), axis=0))
    return {name: np.asarray(each) for name, each in quantiles.items()}, spent, model.posterior.r_hat


def scores(paths, everything):
    magnitudes.aggregate(magnitudes.simulate().study)  # Load the compiled sampler.
    frames, fits, failed = [], [], []
    for number, path in enumerate(paths):
        study = magnitudes.read(path)
        quantiles, *fit = held_out(study, everything)
        fits.append(fit)
        if "published" not in quantiles:
            failed.append(path.stem)
        if tuple(study.levels[[0, -1]]) != (0.05, 0.95):
            continue
        for method, values in quantiles.items():
            covered = (values[:, 0] <= study.truths) & (study.truths <= values[:, -1])
            columns = {"covered": covered, "score": interval_scores(study, values), "item": study.items}
            # The model's settings were chosen on every other study, by name, starting with the first.
            frames.append(pd.DataFrame(columns | {"method": method, "study": number, "half": number % 2})[study.known])
    table = pd.concat(frames)
    halves = [table[table.half == 0], table[table.half == 1], table]
    counts = [f"{half.study.nunique()} studies, {(half.method == 'model').sum()} truths" for half in halves]
    print(f"90% intervals. Choosing half: {counts[0]}. Reporting half: {counts[1]}.\n")
    names = ("choosing half", "reporting half", "all")
    print_header(
        "Method", *(f"{what}, {name}" for name in names for what in ("Coverage", "Score")), "Score / average's"
    )
    average = table[table.method == "average"]
    for method, rows in table.groupby("method", sort=False):
        parts = [half[half.method == method] for half in halves]
        cells = [cell for part in parts for cell in (f"{part.covered.mean():.1%}", f"{part.score.mean():.2f}")]
        print_row(method, *cells, f"{rows.score.mean() / average.score[average.study.isin(rows.study)].mean():.2f}")

    totals = halves[1].pivot_table("score", "study", "method", aggfunc="sum")
    gaps, sizes = (
        (totals.model - totals.mixture).to_numpy(),
        halves[1].query("method == 'model'").groupby("study").size(),
    )
    picks = np.random.default_rng(0).integers(len(gaps), size=(10_000, len(gaps)))
    low, high = np.quantile(gaps[picks].sum(axis=1) / sizes.to_numpy()[picks].sum(axis=1), [0.05, 0.95])
    print(f"\nModel minus mixture on the reporting half: {gaps.sum() / sizes.sum():+.2f}", end=" ")
    print(f"(90% bootstrap interval over studies: {low:+.2f} to {high:+.2f}).")
    print(f"The published model did not converge on: {', '.join(failed) or 'none'}.\n")
    spent, r_hat = np.array(fits).T
    print_header("Studies", "Largest R-hat", "Median fit", "Slowest fit")
    print_row(len(paths), f"{r_hat.max():.4f}", seconds(np.median(spent)), seconds(spent.max()))


def cooke(folder, peer):
    reference = pd.read_csv(folder / "cooke-reference.csv")
    files = [(str(folder / dtt), str(folder / rls)) for dtt, rls in dict(reference[["dtt", "rls"]].values).items()]
    ours, errors = [], []
    for dtt, _ in files:
        reading, study = timed(lambda dtt=dtt: magnitudes.read(dtt))
        solving, makers = timed(
            lambda study=study: {name: magnitudes.classical(study, **each) for name, each in DECISION_MAKERS.items()}
        )
        ours.append((reading, solving))
        rows = reference[reference.dtt == Path(dtt).name]
        found = np.array([(makers[name].calibration, makers[name].information) for name in rows.dm])
        sources = (rows[[f"{source}calibration", f"{source}information"]].to_numpy() for source in ("", "excalibur_"))
        errors.append([np.abs(found - source).max() for source in sources])
    both, either = (np.array(errors) <= 0.01).all(axis=1).sum(), (np.array(errors) <= 0.01).any(axis=1).sum()
    print(f"\nCooke's scores on {len(files)} studies: within 0.01 of both sources on {both}, of either on {either}.\n")
    print_header("Four decision makers for each study", "Reading", "Scoring", "Time / ours", "Least on one study")
    ours = np.array(ours)
    print_row("gamesolve", *map(seconds, ours.sum(axis=0)), 1, 1)
    run = subprocess.run([peer, "-c", ANDURYL, json.dumps(files)], capture_output=True, text=True, check=False)
    if run.returncode:
        print(f"\nanduryl was skipped: {run.stderr.strip().splitlines()[-1]}")
        return
    theirs = np.array(json.loads(run.stdout.splitlines()[-1]))
    ratios = theirs.sum() / ours.sum(), (theirs.sum(axis=1) / ours.sum(axis=1)).min()
    print_row("anduryl", *map(seconds, theirs.sum(axis=0)), *(f"{ratio:.1f}" for ratio in ratios))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parents[2] / "shared/data/magnitudes")
    parser.add_argument("--anduryl", metavar="PYTHON", default=os.environ.get("ANDURYL_PYTHON", sys.executable))
    parser.add_argument("--all", action="store_true", help="add the model with truths left out one by one (minutes)")
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("*.[dD][tT][tT]"), key=lambda path: path.name.lower())
    if not paths:
        print(f"Skipped: {arguments.folder} holds no .dtt files.")
        return
    scores(paths, arguments.all)
    if (arguments.folder / "cooke-reference.csv").exists():
        cooke(arguments.folder, arguments.anduryl)


if __name__ == "__main__":
    main()
