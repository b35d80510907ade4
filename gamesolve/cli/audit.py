"""Find the structure that hurts a scheme most."""

import argparse

import gamesolve as gs
from gamesolve.cli._game import add_game_options, add_grid_options, describe_structure, game_from, scheme_from
from gamesolve.cli._report import Report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scheme",
        metavar="SCHEME",
        help="a name such as precision or log_odds=0.5, module:function, or a saved solution",
    )
    add_game_options(parser)
    add_grid_options(parser)
    parser.add_argument("--seed", type=int, default=0, help="the seed of the search (default: 0)")
    parser.add_argument("--plot", metavar="FILE", help="draw the scheme and its weak points: .png, .pdf or .svg")


def run(arguments: argparse.Namespace) -> Report:
    from gamesolve.cli._plot import save_figure
    from gamesolve.plots.style import check_file

    game, scheme = game_from(arguments), scheme_from(arguments.scheme)
    if arguments.plot:
        check_file(arguments.plot, inputs=[arguments.scheme])
    worst = gs.worst_case(scheme, game, grid=arguments.grid, priors=arguments.priors, seed=arguments.seed)
    if arguments.plot:
        save_figure(gs.plots.plot_audit(scheme, game, worst)[0].figure, arguments.plot, inputs=[arguments.scheme])
    data = {"scheme": arguments.scheme, "game": repr(game), "regret": worst.regret, "method": worst.method}
    return Report(f"{arguments.scheme} in {game}\n{worst}", data | {"structure": describe_structure(worst.structure)})
