"""Benchmarks: whose loss the aggregator's loss is measured against (section 7.1 of the paper)."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from gamesolve.arrays import Floats
from gamesolve.errors import InputError
from gamesolve.model.atoms import Atoms, posterior
from gamesolve.model.cells import group, ordered_keys
from gamesolve.model.loss import Loss


@dataclass(frozen=True)
class Benchmark:
    """A rival forecaster.

    `structure_loss` gives the rival's expected loss in each structure of a batch. `atom_loss` gives it in one atom,
    from the posterior and the first expert's forecast; this holds where the forecasts reveal the signals and the
    first expert is the best. `linear` says that it also holds where they do not, and `anonymous` that it
    holds whoever is first.
    """

    name: str
    structure_loss: Callable[[Loss, Atoms], Floats] = field(repr=False)
    atom_loss: Callable[[Loss, Floats, Floats], Floats] = field(repr=False)
    linear: bool = field(default=True, repr=False)
    anonymous: bool = field(default=True, repr=False)


def _omniscient(loss: Loss, atoms: Atoms) -> Floats:
    return atoms.average(loss.entropy(atoms.posteriors))


def _bayesian(loss: Loss, atoms: Atoms) -> Floats:
    keys = ordered_keys(atoms.forecasts) + np.arange(len(atoms), dtype=np.uint64)[:, None]
    _, member = group(keys.ravel())
    total = np.bincount(member, atoms.probabilities.ravel()).astype(np.float64)
    happens = np.bincount(member, (atoms.probabilities * atoms.posteriors).ravel()).astype(np.float64)
    return atoms.average(loss.entropy(posterior(happens, total))[member].reshape(keys.shape))


def _best_expert(loss: Loss, atoms: Atoms) -> Floats:
    experts = np.moveaxis(atoms.forecasts, -1, 0)
    losses = np.array([atoms.average(loss.expected(atoms.posteriors, own)) for own in experts])
    least: Floats = np.where(atoms.unordered, losses.mean(axis=0), losses.min(axis=0))
    return least


def _all_knowing(loss: Loss, truth: Floats, _first: Floats) -> Floats:
    return loss.entropy(truth)


def _first_expert(loss: Loss, truth: Floats, first: Floats) -> Floats:
    fails, happens = loss.finite_penalties(first)
    expected: Floats = fails + truth * (happens - fails)
    return expected


OMNISCIENT = Benchmark("omniscient", _omniscient, _all_knowing)
BAYESIAN = Benchmark("bayesian", _bayesian, _all_knowing, linear=False)
BEST_EXPERT = Benchmark("best-expert", _best_expert, _first_expert, anonymous=False)
BENCHMARKS = {benchmark.name: benchmark for benchmark in (OMNISCIENT, BAYESIAN, BEST_EXPERT)}


def as_benchmark(benchmark: str | Benchmark) -> Benchmark:
    if isinstance(benchmark, Benchmark):
        return benchmark
    name = str(benchmark).lower().replace("_", "-").replace(" ", "-")
    if name not in BENCHMARKS:
        raise InputError(f"unknown benchmark {benchmark!r}; choose from {', '.join(BENCHMARKS)}")
    return BENCHMARKS[name]
