"""Solutions as versioned JSON. docs/formats.md describes the fields."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from math import prod
from typing import Annotated, NoReturn

import msgspec
import numpy as np
from msgspec import Meta

from gamesolve.arrays import as_floats, frozen
from gamesolve.errors import InputError
from gamesolve.families.blackwell import Blackwell
from gamesolve.families.finite import Finite
from gamesolve.families.general import General
from gamesolve.families.iid import IID
from gamesolve.families.independent import Independent
from gamesolve.families.union import Union
from gamesolve.families.unknown_states import UnknownStates
from gamesolve.files import Document, PathLike, read_document, write_document
from gamesolve.model.family import Family
from gamesolve.model.game import Game, as_game
from gamesolve.model.grid import Grid, as_range
from gamesolve.model.loss import LOSSES, Loss
from gamesolve.model.mixture import Mixture
from gamesolve.model.structure import Structure
from gamesolve.schemes.stored import Experts, Probability, SchemeRecord
from gamesolve.solver.solution import Solution, Status
from gamesolve.solver.watch import Round

KIND, VERSION = "gamesolve-solution", 1
MAX_BYTES = 200_000_000
_BUILT_IN = {family.__name__: family for family in (Independent, Blackwell, IID, General, UnknownStates)}


class _StructureRecord(msgspec.Struct, omit_defaults=True):
    forecasts: list[list[Probability]]
    probabilities: list[Probability]
    posteriors: list[Probability]
    unordered: bool
    signals: list[Annotated[int, Meta(ge=1)]] | None = None
    joint: list[Probability] | None = None

    @classmethod
    def of(cls, own: Structure) -> "_StructureRecord":
        atoms = Structure.from_atoms(own.forecasts, own.probabilities, own.posteriors, unordered=own.unordered)
        chances, truth = atoms.probabilities.clip(0, 1), atoms.posteriors.clip(0, 1)
        record = cls(atoms.forecasts.tolist(), chances.tolist(), truth.tolist(), own.unordered)
        if own.given_joint is not None:
            record.signals, record.joint = list(own.joint.shape[1:]), own.joint.ravel().tolist()
        return record

    def build(self, experts: int) -> Structure:
        forecasts, chances = as_floats(self.forecasts, "a structure's forecasts"), np.array(self.probabilities)
        if forecasts.shape != (len(chances), experts) or len(self.posteriors) != len(chances):
            raise InputError(f"each atom of a structure needs {experts} forecasts, a probability and a posterior")
        if abs(chances.sum() - 1) > 1e-8:
            raise InputError("a structure's probabilities do not sum to 1")
        structure = Structure.from_atoms(forecasts, chances, np.array(self.posteriors), unordered=self.unordered)
        if self.joint is not None:
            if self.signals is None or len(self.signals) != experts or 2 * prod(self.signals) != len(self.joint):
                raise InputError("a structure's joint does not fit its numbers of signals")
            structure.__dict__["given_joint"] = frozen(np.reshape(self.joint, (2, *self.signals)))
        return structure


class _FamilyRecord(msgspec.Struct, omit_defaults=True):
    name: str
    experts: Experts
    prior: tuple[Probability, Probability]
    forecasts: tuple[Probability, Probability]
    signals: int | None = None
    structures: list[_StructureRecord] | None = None
    custom: bool = False

    @classmethod
    def of(cls, family: Family) -> "_FamilyRecord":
        common = family.experts, as_range(family.prior, "prior"), as_range(family.forecasts, "forecasts")
        if type(family) is Finite:
            return cls("Finite", *common, structures=[_StructureRecord.of(own) for own in family.structures])
        if type(family) in _BUILT_IN.values():
            return cls(type(family).__name__, *common, signals=getattr(family, "signals", None))
        return cls(repr(family), *common, custom=True)

    def build(self) -> Family:
        if self.custom:
            return _AbsentFamily(self.name, self.experts, self.prior, self.forecasts)
        if self.name == "Finite":
            return Finite(own.build(self.experts) for own in self.structures or ())
        if (kind := _BUILT_IN.get(self.name)) is None:
            raise InputError(f"unknown family {self.name[:40]!r}")
        family: Family = kind(**{own.name: getattr(self, own.name) for own in fields(kind)})
        return family


class _GameRecord(msgspec.Struct, omit_defaults=True):
    families: Annotated[list[_FamilyRecord], Meta(min_length=1)]
    loss: str
    benchmark: str
    custom_loss: bool = False

    @classmethod
    def of(cls, game: Game) -> "_GameRecord":
        families = [_FamilyRecord.of(member) for member in game.family.members]
        return cls(families, game.loss.name, game.benchmark.name, game.loss not in LOSSES.values())

    def build(self) -> Game:
        members = [family.build() for family in self.families]
        game = Game(
            members[0] if len(members) == 1 else Union(*members),
            "brier" if self.custom_loss else self.loss,
            self.benchmark,
        )
        if self.custom_loss:
            game.__dict__["loss"] = Loss(lambda _: _absent(f"the loss {self.loss}"), name=self.loss)
        return game


class _SolutionRecord(Document):
    game: _GameRecord
    shapes: list[str]
    status: Status
    tol: Annotated[float, Meta(gt=0)]
    continuous: bool
    lower: float
    grid_upper: float | None
    upper: float | None
    points: list[Probability]
    priors: list[Probability]
    scheme: SchemeRecord
    weights: list[Probability]
    structures: list[_StructureRecord]
    history: list[tuple[float, float | None]]


def _absent(what: str) -> NoReturn:
    raise InputError(f"{what} is code of your own, which a file does not hold: pass the game, as load(path, game=...)")


@dataclass(frozen=True, repr=False)
class _AbsentFamily(Family):
    """Stands in for a user's family in a loaded solution."""

    name: str = ""
    experts: int = 2
    prior: tuple[float, float] = (0.0, 1.0)
    forecasts: tuple[float, float] = (0.0, 1.0)

    def effort(self, points: int, priors: int) -> float:
        _absent(f"the family {self.name}")

    def board(self, game: Game, grid: Grid) -> NoReturn:
        _absent(f"the family {self.name}")

    def __repr__(self) -> str:
        return self.name


def save(solution: Solution, path: PathLike, inputs: Iterable[PathLike]) -> None:
    record = _SolutionRecord(
        KIND,
        VERSION,
        game=_GameRecord.of(solution.game),
        shapes=list(solution.shapes),
        status=solution.status,
        tol=solution.tol,
        continuous=solution.continuous,
        lower=solution.lower,
        grid_upper=solution.grid_upper,
        upper=solution.upper,
        points=solution.grid.points.tolist(),
        priors=solution.grid.priors.tolist(),
        scheme=SchemeRecord.of(solution.scheme),
        weights=solution.adversary.weights.tolist(),
        structures=[_StructureRecord.of(own) for own in solution.adversary.structures],
        history=list(solution.history),
    )
    write_document(path, record, inputs=inputs)


def load(path: PathLike, *, game: Game | Family | None = None) -> Solution:
    """Read a saved solution. Its lower bound is checked against its mixture.

    A file holds no code. If the family or the loss was your own, pass `game` to audit or compare again.
    """
    record = read_document(path, _SolutionRecord, kind=KIND, version=VERSION, limit=MAX_BYTES)
    if game is not None and _GameRecord.of(as_game(game)) != record.game:
        raise InputError(f"{path} is the solution of another game than {as_game(game)}")
    try:
        return _build(record, record.game.build() if game is None else as_game(game))
    except InputError as error:
        raise InputError(f"{path} is damaged: {error}") from error


def _build(record: _SolutionRecord, game: Game) -> Solution:
    adversary = Mixture([own.build(game.experts) for own in record.structures], record.weights)
    # JSON has no infinity.
    grid_upper, upper = (np.inf if bound is None else bound for bound in (record.grid_upper, record.upper))
    if not (record.game.custom_loss or record.shapes):
        lower = adversary.lower_bound(game.loss, game.benchmark, anonymous=True)
        if abs(lower - record.lower) > 1e-10:
            raise InputError(f"it states the lower bound {record.lower:.10f}, but its mixture gives {lower:.10f}")
    if min(grid_upper, upper) < record.lower - max(record.tol, 1e-9) and game.family.exact and not record.continuous:
        raise InputError("its upper bound is below its lower bound")
    history = tuple(Round(low, np.inf if high is None else high) for low, high in record.history)
    scheme, grid = record.scheme.build(game.experts), Grid.of(record.points, record.priors)
    state = record.status, record.tol, grid, record.continuous, tuple(record.shapes), history
    return Solution(game, scheme, adversary, record.lower, *state).knowing(grid_upper=grid_upper, upper=upper)
