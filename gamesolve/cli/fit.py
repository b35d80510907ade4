"""Fit a scheme to past outcomes, while its worst-case regret keeps to a budget."""

import argparse
from dataclasses import asdict
from typing import Any

import gamesolve as gs
from gamesolve.cli._forecasts import (
    add_history_options,
    add_knowledge_options,
    add_layout_options,
    forecasters_line,
    knowledge_from,
    panel_from,
)
from gamesolve.cli._report import Report


def configure(parser: argparse.ArgumentParser) -> None:
    add_history_options(parser)
    parser.add_argument("--budget", type=float, help="the most worst-case regret (default: the plain mean's)")
    parser.add_argument(
        "--shrinkage", type=float, metavar="EVENTS", help="the pull towards the plain mean, in events (default: 100)"
    )
    parser.add_argument("--folds", type=int, default=5, help="for cross-validation; 0 skips it (default: 5)")
    parser.add_argument("--seed", type=int, default=0, help="fixes the folds (default: 0)")
    parser.add_argument("--save", metavar="FILE", help="store the fit as JSON, for combine --scheme")
    add_knowledge_options(parser)
    add_layout_options(parser)


def run(arguments: argparse.Namespace) -> Report:
    from gamesolve.files import check_writable

    inputs = [path for path in (arguments.file, arguments.outcomes) if path]
    if arguments.save:
        check_writable(arguments.save, inputs=inputs)
    panel = panel_from(arguments, arguments.file)
    options = {"budget": arguments.budget, **knowledge_from(arguments)}
    if arguments.shrinkage is not None:
        options["shrinkage"] = arguments.shrinkage
    fit = gs.forecasts.fit(panel, **options)
    lines = [f"Fitted to {fit.events} of {len(panel)} events. {forecasters_line(panel)}"]
    data: dict[str, Any] = {"events": fit.events, "budget": fit.budget, "regret": fit.regret}
    data["guarantee"] = fit.guarantee.data()
    if not fit.crowd:
        data["weights"] = dict(zip(panel.names, fit.weights.tolist(), strict=True))
        weights = ", ".join(f"{name} {weight:.2f}" for name, weight in data["weights"].items())
        lines.append(f"Weights on their log-odds, near 50%: {weights}. Budget for regret: {fit.budget:.4f}.")
    lines.append(str(fit.guarantee))
    if arguments.folds:
        scores = gs.forecasts.cross_validate(panel, folds=arguments.folds, seed=arguments.seed, **options)
        lines += ["", f"Cross-validated: {scores}"]
        data["cross_validated"] = list(map(asdict, scores))
    if arguments.save:
        fit.save(arguments.save, inputs=inputs)
        lines.append(f"Saved {arguments.save}.")
    return Report("\n".join(lines), data)
