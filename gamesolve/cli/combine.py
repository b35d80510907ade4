"""Combine several probabilities for each event into one, with a guarantee."""

import argparse
import re
import sys

import gamesolve as gs
from gamesolve.cli._forecasts import (
    add_knowledge_options,
    add_layout_options,
    forecasters_line,
    knowledge_from,
    panel_from,
)
from gamesolve.cli._report import Report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "forecasts", nargs="+", metavar="FORECAST", help="probabilities such as 77%% 0.6, or one table (- is stdin)"
    )
    parser.add_argument("--scheme", help="a saved solution or fit, or a name such as mean (default: robust)")
    parser.add_argument(
        "--pool",
        default="mean-log-odds",
        help="for crowds: mean, median, trimmed-mean, mean-log-odds (default), extremised",
    )
    parser.add_argument("--output", metavar="FILE", help="where to write the table (default: standard output)")
    parser.add_argument("--name", default="combined", help="the new column's name (default: combined)")
    parser.add_argument("--per-event", action="store_true", help="write only one row for each event")
    add_knowledge_options(parser)
    add_layout_options(parser)


def run(arguments: argparse.Namespace) -> Report:
    from gamesolve.forecasts.statement import counted, statement
    from gamesolve.forecasts.units import typed_probabilities

    combiner = gs.forecasts.Combiner(scheme=arguments.scheme, pool=arguments.pool, **knowledge_from(arguments))
    first, *others = arguments.forecasts
    if others or re.fullmatch(r"[\d.,]*\d%?", first):
        if arguments.output:
            raise gs.InputError("--output writes a table, so it needs a table to read")
        panel = gs.forecasts.Panel.from_matrix(typed_probabilities(arguments.forecasts, arguments.unit)[None])
    else:
        panel = panel_from(arguments, first)
    combined = combiner(panel)
    lines, facts = statement(combiner, panel)
    if panel.source is None:
        headline = f"Combined forecast: {_shown(combined[0], percent='%' in first)}"
        return Report("\n".join([headline, *lines]), {"combined": combined[0], **facts})
    target = arguments.output or "-"
    if target != "-" or not arguments.json:
        inputs = [arguments.scheme] if arguments.scheme else []
        panel.source.write(target, {arguments.name: combined}, per_event=arguments.per_event, inputs=inputs)
    text = "\n".join([f"Combined {counted(len(panel), 'event')}. {forecasters_line(panel)}", *lines])
    facts = {"forecasters": panel.names, **facts}
    if target != "-":
        return Report(f"{text}\nWrote {target}.", {"output": target, **facts})
    if not arguments.json:
        print(text, file=sys.stderr)
    return Report("", {"combined": combined, **facts})


def _shown(probability: float, *, percent: bool) -> str:
    """With enough digits that doubt never shows as certainty."""
    from math import floor, log10

    doubt = min(probability, 1 - probability)
    digits = max(4, 1 - floor(log10(doubt))) if doubt else 4
    return f"{probability:.{digits - 2}%}" if percent else f"{probability:.{digits}f}"
