"""Every claim, in the paper's order."""

import inspect
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from gamesolve.errors import InputError
from gamesolve.paper import conditional, crowds, general, ordered
from gamesolve.paper.checks import Claim
from gamesolve.progress import progress_bar

_IN_ORDER = (
    general.lemma_1,
    general.proposition_1,
    ordered.naive_mean,
    ordered.naive_most_extreme,
    ordered.theorem_1_lower,
    ordered.theorem_1_upper,
    conditional.bayes_rule,
    conditional.theorem_2_lower,
    conditional.theorem_2_upper,
    conditional.proposition_2,
    conditional.conjecture_3,
    crowds.three_structures,
    crowds.theorem_4,
    general.bayesian_benchmark,
    general.proposition_3,
    general.best_expert_benchmark,
    ordered.proposition_4,
    ordered.appendix_a_weights,
    ordered.appendix_a_threshold,
    crowds.sigma,
    crowds.lemma_2,
    crowds.lemma_3,
)
CLAIMS: Mapping[str, Callable[[], Claim]] = MappingProxyType({claim.__name__: claim for claim in _IN_ORDER})


@dataclass(frozen=True, repr=False)
class Reproduction:
    """Recomputed claims, by name."""

    claims: Mapping[str, Claim]

    @property
    def holds(self) -> bool:
        return all(claim.holds for claim in self.claims.values())

    def verdict(self) -> str:
        checks = [check for claim in self.claims.values() for check in claim.checks]
        if self.holds:
            return f"All {len(checks)} checks agree with the paper, as corrected."
        failed = ", ".join(name for name, claim in self.claims.items() if not claim.holds)
        return f"MISMATCH in {sum(not check.holds for check in checks)} of {len(checks)} checks: see {failed}."

    def summary(self) -> dict[str, Any]:
        return {"holds": self.holds, "claims": {name: claim.summary() for name, claim in self.claims.items()}}

    def __repr__(self) -> str:
        return "\n\n".join([*map(repr, self.claims.values()), self.verdict()])

    def _repr_html_(self) -> str:
        return "".join(claim._repr_html_() for claim in self.claims.values()) + f"<p>{self.verdict()}</p>"


def select(*names: str) -> dict[str, Callable[[], Claim]]:
    """The claims whose names start with one of these, or all. Case, spaces and punctuation do not count."""
    for name in names:
        if not any(_plain(own).startswith(_plain(name)) for own in CLAIMS):
            raise InputError(f"unknown claim {name!r}; choose from {', '.join(CLAIMS)}")
    starts = tuple(map(_plain, names or [""]))
    return {name: claim for name, claim in CLAIMS.items() if _plain(name).startswith(starts)}


def reproduce(*names: str, progress: bool | None = None) -> Reproduction:
    """Recompute the named claims, such as "theorem 1", or all. `progress` defaults to showing on a terminal only."""
    chosen, claims = select(*names), {}
    with progress_bar("claims", show=progress, total=len(chosen)) as bar:
        for name, claim in chosen.items():
            claims[name] = claim()
            bar.update()
    return Reproduction(claims)


def source(claim: Callable[[], Claim]) -> str:
    """A program that recomputes one claim: what its module sets up, its function, and a call."""
    preamble = inspect.getsource(sys.modules[claim.__module__]).partition("\n\n\ndef ")[0]
    return f"{preamble}\n\n\n{inspect.getsource(claim)}\n\nprint({claim.__name__}())\n"


def _plain(name: str) -> str:
    return re.sub(r"[\s_.-]", "", str(name).lower())
