"""A checked certificate."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Any

import msgspec

import gamesolve
from gamesolve.files import PathLike, write_document
from gamesolve.proofs.document import Leaf, Stored

if TYPE_CHECKING:
    from gamesolve.model.game import Game
    from gamesolve.schemes.formula import Formula


@dataclass(frozen=True, repr=False)
class Certificate:
    """Proved bounds on the value of a game. An end that was not proved is infinite."""

    document: Stored

    @property
    def lower(self) -> float:
        """No scheme has a worst regret below this."""
        return self.document.lower.bound if self.document.lower else -inf

    @property
    def upper(self) -> float:
        """The regret of `scheme` is at most this in every structure of the game."""
        return self.document.upper.bound if self.document.upper else inf

    @property
    def game(self) -> Game:
        stated, families = self.document.game, []
        for family in stated.families:
            options = {name: value for name, value in msgspec.structs.asdict(family).items() if value is not None}
            families.append(getattr(gamesolve, options.pop("name"))(**options))
        return gamesolve.Game(
            gamesolve.Union(*families) if families[1:] else families[0], stated.loss, stated.benchmark
        )

    @property
    def scheme(self) -> Formula | None:
        """The very function that `upper` is proved for."""
        from gamesolve.proofs.tracing import as_scheme

        return as_scheme(self.document.upper.scheme) if self.document.upper else None

    def save(self, path: PathLike, *, inputs: Iterable[PathLike] = ()) -> None:
        """Store the certificate as versioned JSON, atomically, and never over one of `inputs`."""
        write_document(path, self.document, inputs=inputs)

    def summary(self) -> dict[str, Any]:
        """What is proved, as plain data."""
        lower, upper = self.document.lower, self.document.upper
        return {
            "game": repr(self.game),
            "lower": lower and lower.bound,
            "structures": lower and len(lower.mixture),
            "upper": upper and upper.bound,
            "scheme": upper and repr(self.scheme),
            "regions": upper and sum(isinstance(step, Leaf) for case in upper.cases for step in case),
        }

    def __repr__(self) -> str:
        facts = self.summary()
        lines = {
            "lower": f"no scheme does better (structures in the mixture: {facts['structures']})",
            "upper": f"the worst regret of {facts['scheme']} is no more (regions: {facts['regions']})",
        }
        proved = [f"  {end}  {facts[end]!r:<20}  {text}" for end, text in lines.items() if facts[end] is not None]
        return "\n".join([f"Proved for {facts['game']}:", *proved])
