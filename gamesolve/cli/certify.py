"""Prove bounds on a scheme's regret or on a game's value, over the whole continuous family."""

import argparse
from pathlib import Path

import gamesolve as gs
from gamesolve.cli._game import add_game_options, game_from, scheme_from
from gamesolve.cli._report import Report

_USUAL = {"family": "independent", "loss": "brier", "benchmark": "omniscient"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scheme",
        metavar="SCHEME",
        help="a name such as precision or log_odds=0.5, module:function, or a saved solution (both ends, in its game)",
    )
    add_game_options(parser)
    parser.set_defaults(**dict.fromkeys(_USUAL))  # to tell whether a game was stated
    claim = parser.add_mutually_exclusive_group()
    claim.add_argument("--bound", type=float, help="the upper bound to prove (default: just above the worst case)")
    claim.add_argument("--lower-only", action="store_true", help="prove only the lower end of a saved solution")
    parser.add_argument("--adversary", metavar="FILE", help="a saved solution whose mixture proves the lower end")
    parser.add_argument(
        "--save", metavar="FILE", help="store the certificate; an unfinished proof resumes from FILE.partial"
    )
    parser.add_argument("--time-limit", type=float, metavar="SECONDS", help="give up after this long")


def run(arguments: argparse.Namespace) -> Report:
    from gamesolve.files import check_writable

    solution = gs.load(arguments.scheme) if arguments.scheme.lower().endswith(".json") else None
    if arguments.lower_only and solution is None:
        raise gs.InputError("--lower-only needs a saved solution in place of the scheme")
    stated = {name: value for name, value in vars(arguments).items() if value is not None}
    own_game = solution is not None and not stated.keys() & {*_USUAL, "experts", "signals", "prior", "forecasts"}
    inputs = [path for path in (solution and arguments.scheme, arguments.adversary) if path]
    checkpoint = Path(f"{arguments.save}.partial") if arguments.save else None
    if arguments.save:
        check_writable(arguments.save, inputs=inputs)
    certificate = gs.certify(
        scheme_from(arguments.scheme) if solution is None else solution.adversary if arguments.lower_only else solution,
        solution.game if solution and own_game else game_from(argparse.Namespace(**vars(arguments) | _USUAL | stated)),
        arguments.bound,
        adversary=gs.load(arguments.adversary).adversary if arguments.adversary else None,
        checkpoint=checkpoint,
        time_limit=arguments.time_limit,
        progress=False if arguments.quiet else None,
    )
    if checkpoint:
        certificate.save(arguments.save, inputs=inputs)
        checkpoint.unlink(missing_ok=True)
    return Report(repr(certificate), certificate.summary())
