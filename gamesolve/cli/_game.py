"""The options that state a game or name a scheme."""

from __future__ import annotations

import argparse
import importlib
import inspect
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gamesolve as gs

if TYPE_CHECKING:
    from gamesolve.model.family import Family
    from gamesolve.model.regret import Scheme

FAMILIES = {
    "independent": "Independent",
    "blackwell": "Blackwell",
    "iid": "IID",
    "general": "General",
    "unknown-states": "UnknownStates",
}


def add_game_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "family",
        nargs="?",
        default="independent",
        metavar="FAMILY",
        help=f"{', '.join(FAMILIES)} or module:name; join two with + (default: independent)",
    )
    game = parser.add_argument_group("the game")
    game.add_argument("--experts", type=int, metavar="N", help="the number of experts (default: 2)")
    game.add_argument("--signals", type=int, metavar="N", help="signals for each expert, for iid (default: 2)")
    game.add_argument("--prior", type=float, nargs="+", metavar="P", help="the prior, or the two ends of its range")
    game.add_argument("--forecasts", type=float, nargs=2, metavar="P", help="the two ends of the forecasts' range")
    game.add_argument("--loss", default="brier", help="brier (default), log, spherical or module:name")
    game.add_argument("--benchmark", default="omniscient", help="omniscient (default), bayesian or best-expert")


def add_grid_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--grid", type=int, metavar="N", help="keep forecasts and priors to k/N (default: continuous)")
    parser.add_argument("--priors", type=int, metavar="N", help="give the priors a grid of their own")


def describe_structure(structure: gs.Structure) -> dict[str, Any]:
    return {
        name: getattr(structure, name) for name in ("prior", "forecasts", "probabilities", "posteriors", "unordered")
    }


def game_from(arguments: argparse.Namespace) -> gs.Game:
    options = {name: getattr(arguments, name) for name in ("experts", "signals", "prior", "forecasts")}
    stated = {name: value for name, value in options.items() if value is not None}
    families = [_family(name, stated) for name in arguments.family.split("+")]
    loss = imported(arguments.loss) if ":" in arguments.loss else arguments.loss
    return gs.Game(families[0] if len(families) == 1 else gs.Union(*families), loss, arguments.benchmark)


def scheme_from(text: str) -> Scheme:
    """A scheme from its name, such as `log_odds(0.5)`, from `module:function`, or from a saved solution."""
    if text.lower().endswith(".json"):
        return gs.load(text).scheme
    return imported(text) if ":" in text else gs.schemes.by_name(text)


def imported(text: str) -> Any:
    """The object that `module:name` points to. Modules in the working folder count."""
    module, _, name = text.partition(":")
    sys.path.append(str(Path.cwd()))
    try:
        return getattr(importlib.import_module(module), name)
    except Exception as error:
        raise gs.InputError(f"cannot import {text}: {type(error).__name__}: {error}") from error


def _family(name: str, options: dict[str, Any]) -> Family:
    known = FAMILIES.get(name.lower().replace("_", "-"))
    if known is None and ":" not in name:
        raise gs.InputError(f"unknown family {name!r}; choose from {', '.join(FAMILIES)}, or give module:name")
    source = getattr(gs, known) if known else imported(name)
    accepted = inspect.signature(source).parameters if callable(source) else {}
    for option in options.keys() - accepted:
        raise gs.InputError(f"--{option} does not apply to the family {name}")
    family: Family = source(**options) if callable(source) else source
    return family
