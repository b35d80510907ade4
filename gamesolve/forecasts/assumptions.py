"""What the user knows about the forecasters, and the game that this amounts to."""

from dataclasses import dataclass

import gamesolve as gs
from gamesolve.errors import InputError
from gamesolve.model.game import Game
from gamesolve.model.grid import Range, as_range
from gamesolve.model.loss import LOSSES

# With nothing known, no scheme beats 1/2 against the omniscient benchmark (the paper's Proposition 1).
RELATIONS = {
    "independent": ("Independent", "omniscient"),
    "ordered": ("Blackwell", "omniscient"),
    "nothing": ("General", "best-expert"),
}
_SYNONYMS = {"blackwell": "ordered", "general": "nothing", "none": "nothing"}


@dataclass(frozen=True)
class Assumptions:
    """How the forecasters' evidence is related, the range of the base rate, and the loss."""

    assume: str = "independent"
    prior: Range = (0.0, 1.0)
    loss: str = "brier"

    @classmethod
    def of(cls, assume: str | None, prior: object, loss: str | None) -> "Assumptions":
        """From the user's words. None stands for the default."""
        relation, rule = str(assume or cls.assume).lower(), str(loss or cls.loss).lower()
        relation = _SYNONYMS.get(relation, relation)
        if relation not in RELATIONS:
            raise InputError(f"unknown assumption {assume!r}; choose from {', '.join(RELATIONS)}")
        if rule not in LOSSES:
            raise InputError(
                f"unknown loss {loss!r}; choose from {', '.join(LOSSES)}, or give a solution as the scheme"
            )
        span = cls.prior if prior is None else as_range(prior, "prior")
        if span[1] == 0 or span[0] == 1:
            raise InputError(f"a base rate of {span[0]:g} leaves nothing to forecast")
        return cls(relation, span, rule)

    @property
    def reach(self) -> int:
        """The most forecasters that the solver takes."""
        return int(getattr(gs, RELATIONS[self.assume][0]).most_experts)

    def game(self, experts: int) -> Game:
        family, benchmark = RELATIONS[self.assume]
        return Game(getattr(gs, family)(experts=experts, prior=self.prior), self.loss, benchmark)

    def key(self, experts: int) -> str:
        """A name for files that concern this game."""
        prior = "" if self.prior == Assumptions.prior else f"-{self.prior[0]!r}-{self.prior[1]!r}"
        return f"{self.assume}-{experts}-{self.loss}{prior}"
