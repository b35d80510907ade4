"""A game: a family of structures, a loss and a benchmark."""

from dataclasses import dataclass

import gamesolve
from gamesolve.arrays import Floats
from gamesolve.errors import InputError
from gamesolve.model.atoms import Atoms
from gamesolve.model.benchmark import Benchmark, as_benchmark
from gamesolve.model.family import Family
from gamesolve.model.loss import Curve, Loss, as_loss


@dataclass(frozen=True, init=False, repr=False)
class Game:
    """The aggregator picks a scheme, the adversary picks a structure from `family`, and the payoff is the regret.

    `family` defaults to two independent experts. `loss` is "brier", "log", "spherical", a `Loss` or an entropy
    function. `benchmark` is "omniscient", "bayesian" or "best-expert".
    """

    family: Family
    loss: Loss
    benchmark: Benchmark

    def __init__(
        self,
        family: Family | None = None,
        loss: str | Loss | Curve = "brier",
        benchmark: str | Benchmark = "omniscient",
    ) -> None:
        # The default is looked up on use, since families import the model.
        family = gamesolve.Independent() if family is None else family
        if not isinstance(family, Family):
            raise InputError(f"family must be a family of structures, such as gs.Independent(), not {family!r}")
        self.__dict__.update(family=family, loss=as_loss(loss), benchmark=as_benchmark(benchmark))
        family.check(self)

    @property
    def experts(self) -> int:
        return self.family.experts

    @property
    def mirrored(self) -> bool:
        """Whether the game is unchanged when the event and its complement are exchanged."""
        return self.family.mirrored and self.loss.symmetric

    def rival_losses(self, atoms: Atoms) -> Floats:
        """The benchmark's expected loss in each structure."""
        return self.benchmark.structure_loss(self.loss, atoms)

    def __repr__(self) -> str:
        return f"Game({self.family!r}, loss={self.loss.name!r}, benchmark={self.benchmark.name!r})"


def as_game(game: Game | Family | None) -> Game:
    """A family stands for its game with the default loss and benchmark."""
    return game if isinstance(game, Game) else Game(game)
