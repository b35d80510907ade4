"""Solutions and audits that are made once: shipped with the package, or else kept in the user's cache."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import platformdirs

import gamesolve as gs
from gamesolve.errors import InputError
from gamesolve.files import Document, read_document, write_document
from gamesolve.forecasts.assumptions import Assumptions
from gamesolve.forecasts.pools import Applied
from gamesolve.model.game import Game

SHIPPED = Path(__file__).with_name("defaults")

_AUDIT_FORMAT, _AUDIT_VERSION = "gamesolve-audit", 1


class _Audit(Document):
    subject: str
    regret: float


def cache_folder() -> Path:
    return Path(os.environ.get("GAMESOLVE_CACHE") or platformdirs.user_cache_dir("gamesolve"))


@lru_cache(maxsize=64)
def stored_solution(assumptions: Assumptions, experts: int, *, progress: bool | None = None) -> gs.Solution:
    """The mildest solution: shipped, cached, or solved now."""
    name, game = f"{assumptions.key(experts)}.json", assumptions.game(experts)
    cached = cache_folder() / name
    for path in (SHIPPED / name, cached):
        with suppress(InputError):  # A file that is absent or damaged is made anew.
            if (solution := gs.load(path)).game == game:
                return solution
    from gamesolve.forecasts.mildest import mildest

    solution = mildest(game, progress=progress)
    with _keeping(cached):
        solution.save(cached)
    return solution


def audited(applied: Applied, game: Game, identity: str | None, solution: gs.Solution | None) -> float:
    """The worst-case regret, by search. With an `identity`, which must fix the scheme, the search is made once."""
    if identity is None:
        return worst_regret(applied, game, solution)
    subject = _subject(applied, game, identity)
    cached = cache_folder() / f"{digest(subject.encode())}.audit.json"
    for path in (cached, *SHIPPED.glob("*.audit.json")):
        with suppress(InputError):
            audit = read_document(path, _Audit, kind=_AUDIT_FORMAT, version=_AUDIT_VERSION, limit=100_000)
            if audit.subject == subject:
                return audit.regret
    return record_audit(applied, game, identity, solution, cached)


def record_audit(applied: Applied, game: Game, identity: str, solution: gs.Solution | None, path: Path) -> float:
    regret = worst_regret(applied, game, solution)
    with _keeping(path):
        write_document(path, _Audit(_AUDIT_FORMAT, _AUDIT_VERSION, _subject(applied, game, identity), regret))
    return regret


def worst_regret(applied: Applied, game: Game, solution: gs.Solution | None) -> float:
    from gamesolve.solver.audit import worst_found
    from gamesolve.solver.search import Search

    search = Search(game) if solution is None else Search.of(solution.scheme, game, solution.grid)
    return worst_found(applied, game, search).regret


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def _subject(applied: Applied, game: Game, identity: str) -> str:
    return f"{identity}, rounding {applied.rounding!r}, {game!r}"


def _keeping(path: Path) -> suppress:
    """Make room for a file, and let its writing fail: a cache that cannot be written only costs time."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
    return suppress(InputError, OSError)
