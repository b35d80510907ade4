"""Solutions and audits that are made once: shipped with the package, or else kept in the user's cache."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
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
    for path in _places(name):
        with suppress(InputError):  # A damaged file is made again.
            if (solution := gs.load(path)).game == game:
                return solution
    from gamesolve.forecasts.mildest import mildest

    solution = mildest(game, progress=progress)
    with suppress(InputError, OSError):  # A cache that cannot be written only costs time.
        solution.save(_new_place(cache_folder(), name))
    return solution


def audited(applied: Applied, game: Game, identity: str | None, *, folder: Path | None = None) -> float:
    """The worst-case regret, by search. With an `identity`, which must fix the scheme, the search is made once."""
    if identity is None:
        return float(gs.worst_case(applied, game).regret)
    subject = f"{identity}, rounding {applied.rounding!r}, {game!r}"
    name = f"audit-{digest(subject.encode())}.json"
    for path in _places(name) if folder is None else ():
        with suppress(InputError):
            return read_document(path, _Audit, kind=_AUDIT_FORMAT, version=_AUDIT_VERSION, limit=100_000).regret
    audit = _Audit(_AUDIT_FORMAT, _AUDIT_VERSION, subject, audited(applied, game, None))
    with suppress(InputError, OSError):
        write_document(_new_place(folder or cache_folder(), name), audit)
    return audit.regret


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def _places(name: str) -> Iterator[Path]:
    return (folder / name for folder in (SHIPPED, cache_folder()) if os.path.isfile(folder / name))  # noqa: PTH113


def _new_place(folder: Path, name: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name
