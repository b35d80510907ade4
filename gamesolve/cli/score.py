"""Rank forecasters and schemes on known outcomes."""

import argparse
from dataclasses import asdict

import gamesolve as gs
from gamesolve.cli._forecasts import (
    add_history_options,
    add_knowledge_options,
    add_layout_options,
    knowledge_from,
    panel_from,
)
from gamesolve.cli._report import Report


def configure(parser: argparse.ArgumentParser) -> None:
    add_history_options(parser)
    parser.add_argument(
        "--scheme", action="append", default=[], help="one more scheme, by name or saved file; may be repeated"
    )
    parser.add_argument("--plot", metavar="FILE", help="draw a calibration plot (.png, .pdf or .svg)")
    parser.add_argument("--output", metavar="FILE", help="write the ranking as a table")
    add_knowledge_options(parser)
    add_layout_options(parser)


def run(arguments: argparse.Namespace) -> Report:
    from gamesolve.tables import write_table

    inputs = [path for path in (arguments.file, arguments.outcomes, *arguments.scheme) if path]
    panel = panel_from(arguments, arguments.file)
    scores = gs.forecasts.score(panel, schemes=arguments.scheme, **knowledge_from(arguments))
    if arguments.plot:
        from gamesolve.cli._plot import save_figure
        from gamesolve.plots.calibration import plot_calibration

        save_figure(plot_calibration(scores).figure, arguments.plot, inputs=inputs)
    if arguments.output:
        write_table(arguments.output, scores.columns(), inputs=inputs)
    counts = {"events": scores.events, "unresolved": scores.unresolved, "unanswered": scores.unanswered}
    return Report("" if arguments.output == "-" else repr(scores), {**counts, "ranking": list(map(asdict, scores))})
