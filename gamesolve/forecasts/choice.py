"""The scheme that a user names: a pool, a formula, a function, a solution or a fit, or the file of one."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

import gamesolve as gs
from gamesolve.errors import InputError
from gamesolve.files import read_bytes
from gamesolve.forecasts import fitted
from gamesolve.forecasts.fitted import Fit
from gamesolve.forecasts.pools import POOLS, Pool, find_pool
from gamesolve.forecasts.store import digest
from gamesolve.model.regret import Scheme

ROBUST = "robust"


@dataclass(frozen=True)
class Choice:
    """`experts` is None if any number will do. `identity` is a text that fixes the scheme, if there is one."""

    name: str
    scheme: Scheme
    experts: int | None = None
    identity: str | None = None
    solution: gs.Solution | None = None
    fit: Fit | None = None


def chosen(scheme: Any) -> Choice | None:
    """None stands for the robust default."""
    if scheme is None or (isinstance(scheme, str) and scheme.strip().lower() in (ROBUST, "default")):
        return None
    if isinstance(scheme, str | os.PathLike):
        return _from_text(os.fspath(scheme))
    if isinstance(scheme, Fit):
        if isinstance(pool := scheme.applied.scheme, Pool):
            return Choice(pool.name, pool, identity=pool.name, fit=scheme)
        return Choice(fitted.NAME, scheme.scheme, scheme.experts, fit=scheme)
    if callable(scheme):
        name = getattr(scheme, "name", None) or getattr(scheme, "__name__", "scheme")
        return Choice(name, scheme, getattr(scheme, "experts", None))
    if isinstance(scheme, gs.Solution):
        return of_solution(scheme, "solution")
    raise InputError(f"scheme must be a name, a function, a solution, a fit or a saved file, not {scheme!r}")


def of_solution(solution: gs.Solution, name: str) -> Choice:
    content = msgspec.json.encode(solution.scheme, enc_hook=lambda array: array.tolist())
    return Choice(name, solution.scheme, solution.game.experts, f"solution {digest(content)}", solution)


def as_pool(pool: str) -> Pool:
    if (found := find_pool(str(pool))) is None:
        raise InputError(f"unknown pool {pool!r}; choose from {', '.join(POOLS)} or extremised(FACTOR)")
    return found


def _from_text(text: str) -> Choice | None:
    if pool := find_pool(text):
        return Choice(pool.name, pool, identity=pool.name)
    try:
        formula = gs.schemes.by_name(text)
    except InputError as error:
        if not (text.lower().endswith(".json") or os.path.isfile(text)):  # noqa: PTH113
            raise InputError(f"{error}, {ROBUST}, {', '.join(list(POOLS)[1:])}, or a saved file") from None
        if fitted.FORMAT.encode() in read_bytes(text, limit=500_000_000)[:200]:
            return chosen(fitted.load_fit(text))
        return of_solution(gs.load(text), Path(text).stem)
    return Choice(formula.name, formula, formula.experts, formula.name)
