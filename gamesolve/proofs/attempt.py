"""One unit of work: prove a region, refute the bound in it, or say how to split it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from gamesolve.arrays import Floats
from gamesolve.errors import InputError
from gamesolve.proofs.bisection import AXES, compiled, enclose
from gamesolve.proofs.document import Leaf, Split
from gamesolve.proofs.errors import ProofError
from gamesolve.proofs.expression import Graph
from gamesolve.proofs.inequalities import Case, Region
from gamesolve.proofs.multipliers import Fit, Relaxation
from gamesolve.proofs.upper import check_leaf
from gamesolve.proofs.witness import Witness, witness
from gamesolve.proofs.workers import Deadline

ROUNDING = 1e-13  # a regret within this of the bound settles nothing


@dataclass(frozen=True)
class Attempt:
    """`step` is None if the region can be neither proved nor usefully split. `hints` are knots for its parts."""

    step: Leaf | Split | None
    worst: Witness | None = None
    hints: Floats = field(default_factory=lambda: np.empty(0))
    obstacle: str = ""
    work: int = 0


def attempt(
    case: Case, bound: float, region: Region, hints: Floats, known: Leaf | Split | None, deadline: Deadline
) -> Attempt:
    """A leaf that is `known` from a checkpoint is checked, not trusted."""
    if not case.supports(region):
        return Attempt(Leaf([], []))
    if isinstance(known, Leaf):
        with suppress(ProofError, InputError):
            return Attempt(known, work=check_leaf(case, bound, region, known, deadline))
    relaxation = Relaxation(case, region, bound, hints)
    found = relaxation.solve(deadline)
    if isinstance(found, Leaf):
        return Attempt(found, work=relaxation.work)
    fit = relaxation.fit(0.02)
    worst = witness(case, region, fit, polish=6)
    if worst.regret > bound - 0.2 * abs(fit.margin) and case.product:
        worst = witness(case, region, fit, polish=40)
    hints = fit.heaviest(6)[:, :2].mean(axis=2).ravel()
    obstacle = _unbounded(relaxation, fit)
    hopeless = obstacle or worst.regret > bound - 10 * ROUNDING or not case.product
    step = None if hopeless else _split(relaxation, fit, bound - worst.regret)
    close = f"it is too close to the worst regret found, {worst.regret!r}; raise it a little"
    return Attempt(step, worst, hints, obstacle or close, relaxation.work)


def _unbounded(relaxation: Relaxation, fit: Fit) -> str:
    """Advice, if the fit fails where intervals give the scheme or its loss no useful bounds."""
    case, graph = relaxation.case, Graph()
    point = [graph.input(axis) for axis in range(AXES)]
    heavy, narrow = fit.heaviest(4), not case.product or np.ptp(relaxation.region.prior) < 1e-4
    ranges = enclose(compiled([case.answer(point)]), heavy, np.zeros((len(heavy), 0)))[:, 0, :2]
    for box, (low, high) in zip(heavy, ranges, strict=True):
        place = f"near the posteriors ({box[0, 0]:.6g}, {box[1, 0]:.6g})"
        if case.loss == "log" and fit.margin < -1e6:
            return f"intervals cannot bound the log loss {place}; keep the scheme off 0 and 1, with ops.clip"
        # Opposite certainties have no mass, so the formula may be anything next to them.
        if low <= 0 and high >= 1 and fit.margin < 0 and abs(box[0, 0] - box[1, 0]) < 0.9 and narrow:
            return (
                f"intervals cannot bound the formula {place}; if it is 0/0 or ∞/∞ there, rewrite it so that it is not"
            )
    return ""


def _split(relaxation: Relaxation, fit: Fit, room: float) -> Split | None:
    """Split the parameters, unless the inequalities lose more than their width does. Then split a support."""
    case, region = relaxation.case, relaxation.region
    widths = {axis: _width(axis, region) for axis in case.axes if axis in Region._fields[:3]}
    widest = max(widths, key=lambda axis: widths[axis])
    if widths[widest] < (0.15 if case.family.name == "IID" else 0.02) and fit.margin < 0:
        middles = {axis: (sum(getattr(region, axis)) / 2,) * 2 for axis in widths}
        if case.supports(centre := region._replace(**middles)):
            there = Relaxation(case, centre, relaxation.bound, np.empty(0))
            there.knots = relaxation.knots
            there.sample(np.concatenate([fit.samples[:, :2], np.tile(centre[1:3], (len(fit.samples), 1, 1))], axis=1))
            margin = there.refined(patience=4, accuracy=0.02).margin
            if margin < 0 and margin - fit.margin < room - margin and (split := _split_support(case, region, fit)):
                return split
    low, high = getattr(region, widest)
    return Split(widest, (low + high) / 2) if high - low > 1e-10 else None


def _width(axis: str, region: Region) -> float:
    low, high = getattr(region, axis)
    if axis != "prior":
        return float(high - low)
    # The error of a range of priors grows towards the ends, and with the distance between the states.
    return float(np.diff(np.arcsin(np.sqrt([low, high])))[0]) * (region.high_state[1] - region.low_state[0])


def _split_support(case: Case, region: Region, fit: Fit) -> Split | None:
    """Each expert has one posterior on each side of the prior: split the side where the dual solution has several."""
    places, spreads = fit.samples[:, :2].mean(axis=2), {}
    for axis in case.axes[-(2 if case.family.name == "IID" else 4) :]:
        shared = case.symmetric(region) or case.family.name == "IID"
        own = places if shared else places[:, [int(axis[-1]) - 1]]
        low, high = getattr(region, axis)
        side = own <= region.prior[1] if axis.startswith("low") else own >= region.prior[0]
        weights = fit.weights[:, None] * (side & (low <= own) & (own <= high))
        if weights.sum() > 0:
            mean = float(np.average(own, weights=weights))
            if low + 1e-9 < mean < high - 1e-9:
                spreads[Split(axis, mean)] = float((weights * (own - mean) ** 2).sum())
    return max(spreads, key=lambda split: spreads[split], default=None)
