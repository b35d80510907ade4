"""The ways in which a proof fails."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gamesolve.errors import GameSolveError

if TYPE_CHECKING:
    from gamesolve.model.structure import Structure


class ProofError(GameSolveError):
    """A claim was not proved. It may still be true."""


class FalseBoundError(ProofError):
    """The bound is false: in `structure`, the scheme's regret is `regret`."""

    def __init__(self, message: str, structure: Structure, regret: float) -> None:
        super().__init__(message, structure, regret)
        self.structure, self.regret = structure, regret

    def __str__(self) -> str:
        return str(self.args[0])
