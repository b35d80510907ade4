"""Recompute the claims of "Robust Forecast Aggregation", and print published beside computed."""

import argparse

import gamesolve as gs
from gamesolve.cli._report import FAILED, SUCCESS, Report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "claims", nargs="*", metavar="CLAIM", help="a name or its start, such as theorem-1 (default: all)"
    )
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--list", action="store_true", help="print the claims' names instead")
    choice.add_argument("--source", action="store_true", help="print each claim as a program instead")
    choice.add_argument("--plot", metavar="FILE", help="also draw the paper's Figures 1 to 5: .png, .pdf or .svg")


def run(arguments: argparse.Namespace) -> Report:
    from gamesolve.cli._plot import save_figure
    from gamesolve.plots.style import check_file

    chosen = gs.paper.select(*arguments.claims)
    if arguments.list:
        return Report("\n".join(chosen), {"claims": list(chosen)})
    if arguments.source:
        sources = {name: gs.paper.source(claim) for name, claim in chosen.items()}
        return Report("\n\n".join(sources.values()).rstrip(), {"claims": sources})
    if arguments.plot:
        check_file(arguments.plot)
        save_figure(gs.plots.plot_trees(gs.paper.figures())[0].figure, arguments.plot)
    result = gs.paper.reproduce(*arguments.claims, progress=False if arguments.quiet else None)
    return Report(repr(result), result.summary(), SUCCESS if result.holds else FAILED)
