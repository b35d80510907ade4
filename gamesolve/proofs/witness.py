"""Structures of high regret near a dual solution. They refute false bounds, and guide the splits."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gamesolve.arrays import Floats
from gamesolve.families.splits import independent_atoms
from gamesolve.model.atoms import Atoms
from gamesolve.model.benchmark import BEST_EXPERT, OMNISCIENT
from gamesolve.model.loss import as_loss
from gamesolve.model.regret import evaluate
from gamesolve.proofs.inequalities import Case, Region
from gamesolve.proofs.multipliers import Fit
from gamesolve.proofs.tracing import as_scheme


@dataclass(frozen=True)
class Witness:
    """One structure, and the scheme's regret in it, in floating point."""

    atoms: Atoms
    regret: float


def _best(case: Case, atoms: Atoms) -> tuple[int, Witness]:
    if case.swapped:
        atoms = Atoms(atoms.forecasts[..., ::-1], atoms.probabilities, atoms.posteriors)
    loss = as_loss(case.loss)
    possible = np.where(atoms.probabilities[..., None] > 0, atoms.forecasts, 0.5)
    with np.errstate(all="ignore"):
        own = atoms.average(loss.expected(atoms.posteriors, evaluate(as_scheme(case.scheme.stated), possible)))
        regrets = own - (BEST_EXPERT if case.best_expert else OMNISCIENT).structure_loss(loss, atoms)
    place = int(np.nanargmax(regrets))
    return place, Witness(atoms[place : place + 1], float(regrets[place]))


def witness(case: Case, region: Region, fit: Fit, polish: int) -> Witness:
    """The worst structure found. A structure of independent experts gets `polish` rounds of local search."""
    return _product(case, region, fit, polish) if case.product else _calibrated(case, fit)


def _points(case: Case, boxes: Floats) -> Floats:
    """For each sample, the points in or beside it where the scheme is lowest and highest: both sides of a jump."""
    low, high, states = boxes[:, :2, 0], boxes[:, :2, 1], boxes[:, 2:].mean(axis=2)
    beside = 1e-13 * (low < high)
    near = np.array([low, high, low.round(11), low - beside, high + beside]).clip(*case.family.forecasts)
    pairs = np.array([np.column_stack([first[:, 0], second[:, 1]]) for first in near for second in near])
    forecasts = (states[:, :1] + pairs * np.diff(states)).clip(0, 1)
    with np.errstate(all="ignore"):
        answers = np.nan_to_num(as_scheme(case.scheme.stated)(*forecasts.T[:: -1 if case.swapped else 1]).T)
    flat = np.ptp(answers, axis=0) < 1e-9
    chosen = [pairs[np.where(flat, 0, pick(answers, axis=0)), np.arange(len(boxes))] for pick in (np.argmin, np.argmax)]
    return np.hstack([np.vstack(chosen), np.vstack([states, states])])


def _product(case: Case, region: Region, fit: Fit, polish: int) -> Witness:
    rng, heavy = np.random.default_rng(0), _points(case, fit.heaviest(16))
    lowest, highest = np.array(region).T
    lowest[0], highest[0] = max(lowest[0], 1e-12), min(highest[0], 1 - 1e-12)
    # A row holds the fields of a region. Each starts from two heavy samples.
    count = 600
    picks = heavy[rng.integers(len(heavy), size=(2, count)), :2]
    picks = np.where((rng.random((2, count, 1)) < 0.5) & case.symmetric(region), picks[..., ::-1], picks)
    rows = np.hstack([rng.uniform(lowest[:3], highest[:3], (count, 3)), *np.sort(picks, axis=0).transpose(2, 1, 0)])
    rows[: count // 2, 1:3] = heavy[0, 2:]
    rows[:, 3:] = np.where(rng.random((count, 4)) < 0.15, np.tile([0.0, 1.0], 2), rows[:, 3:])
    for start in (3, 5):
        ignorant = rng.random(count) < 0.2
        rows[ignorant, start] = rows[ignorant, 0]
    # Where an expert knows nothing, their forecast is the prior.
    pinned = np.flatnonzero(rng.random(count) < 0.3)
    rows[pinned, 0] = rows[pinned, rng.integers(3, 7, len(pinned))]
    for round_ in range(polish + 1):
        rows = rows.clip(lowest, highest)
        rows[:, 3::2], rows[:, 4::2] = np.minimum(rows[:, 3::2], rows[:, :1]), np.maximum(rows[:, 4::2], rows[:, :1])
        rows[:, 1] = rows[:, 1:3].min(axis=1)
        if case.family.name == "IID":
            rows[:, 5:] = rows[:, 3:5]
        low, high = rows[:, 1:2], rows[:, 2:3]
        chances = (low + rows[:, [0, 3, 4, 5, 6]] * (high - low)).clip(low, high)
        place, found = _best(case, independent_atoms(chances[:, :1], chances[:, 1:], low, high))
        moves = (
            rng.normal(size=(200, 7))
            * (rng.random((200, 7)) < 0.4)
            * 0.1
            * 10 ** -rng.uniform(0, 1 + round_ / 4, (200, 1))
        )
        rows = np.vstack([rows[place], rows[place] + moves])
    return found


def _calibrated(case: Case, fit: Fit) -> Witness:
    """The worst structure on the forecasts of the dual solution, by a linear program over its atoms."""
    from gamesolve.lp import Program

    family = case.family
    points = np.append(_points(case, fit.heaviest(40))[:, :2], [*family.forecasts, *family.prior]).clip(
        *family.forecasts
    )
    points = np.unique(points)
    first, second, outcome = np.indices((len(points), len(points), 1 if family.name == "Blackwell" else 2)).reshape(
        3, -1
    )
    x1, x2 = points[first], points[second]
    truth = x2 if family.name == "Blackwell" else outcome.astype(np.float64)
    keep = ~(((np.minimum(x1, x2) == 0) & (truth > 0)) | ((np.maximum(x1, x2) == 1) & (truth < 1)))
    first, second, x1, x2, truth = (own[keep] for own in (first, second, x1, x2, truth))
    loss, forecasts = as_loss(case.loss), np.column_stack([x1, x2])
    answers = evaluate(as_scheme(case.scheme.stated), forecasts[:, ::-1] if case.swapped else forecasts)
    gains = loss.expected(truth, answers) - loss.expected(truth, x1 if case.best_expert else truth)
    program = Program()
    program.add_columns(-np.minimum(gains, 1e6), 0, 1)
    for said, x in ((first, x1), (second, x2)):
        program.add_rows((said == np.arange(len(points))[:, None]) * (truth - x), 0, 0)
    program.add_rows(np.array([np.ones_like(x1), x1]), [1, family.prior[0]], [1, family.prior[1]])
    masses = program.solve().values
    used = masses > 0
    return _best(case, Atoms(forecasts[None, used], masses[None, used] / masses[used].sum(), truth[None, used]))[1]
