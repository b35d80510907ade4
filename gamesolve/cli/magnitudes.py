"""Aggregate experts' quantile judgments, or compare the methods and experts on known truths."""

import argparse
from typing import TYPE_CHECKING, Any

from gamesolve.cli._report import Report
from gamesolve.cli._table import add_table_options, table_options
from gamesolve.files import check_writable

if TYPE_CHECKING:
    import pandas as pd

    from gamesolve.magnitudes import Aggregate, Comparison, Study


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="an Excalibur .dtt file (read as cp1252), or a CSV, xlsx or Parquet table")
    parser.add_argument("--realisations", metavar="FILE", help="a .rls file or a table (default: the .rls beside FILE)")
    parser.add_argument(
        "--method",
        default="model",
        help="model (the default), published, average, mixture, cooke-global, cooke-optimised or cooke-item",
    )
    task = parser.add_mutually_exclusive_group()
    task.add_argument(
        "--truths",
        choices=["ignore", "use", "leave-one-out"],
        help="what becomes of known truths (default: Cooke's weights use them, other methods ignore them)",
    )
    task.add_argument("--compare", action="store_true", help="score all methods and experts against --method")
    parser.add_argument("--log", action="append", default=[], metavar="ITEM", help="put an item on a log scale")
    parser.add_argument("--seed", type=int, default=0, help="the sampler's seed (default: 0)")
    parser.add_argument("--output", metavar="FILE", help="write the quantiles, or the comparison, as a table")
    parser.add_argument("--plot", metavar="FILE", help="draw experts, aggregates and truths: .png, .pdf or .svg")
    add_table_options(parser)
    # The default encoding depends on the file's format.
    parser.set_defaults(encoding=None)


def run(arguments: argparse.Namespace) -> Report:
    from gamesolve import magnitudes
    from gamesolve.cli._plot import save_figure
    from gamesolve.magnitudes.comparison import COMPARED
    from gamesolve.magnitudes.reading import realisations_beside
    from gamesolve.plots.style import check_file
    from gamesolve.tables import write_table

    if arguments.plot:
        check_file(arguments.plot, inputs=[arguments.output] if arguments.output else [])
    file, progress = arguments.file, False if arguments.quiet else None
    study = magnitudes.read(
        file, realisations=arguments.realisations, log_items=arguments.log, **table_options(arguments)
    )
    inputs = [path for path in (file, arguments.realisations or realisations_beside(file)) if path]
    for target in {arguments.output, arguments.plot} - {None, "-"}:
        check_writable(target, inputs=inputs)
    if arguments.compare:
        methods = [arguments.method, *COMPARED]
        comparison = magnitudes.compare(study, methods=methods, seed=arguments.seed, progress=progress)
        pooled, table, report = comparison.quantiles, comparison.table, _comparison_report(comparison)
    else:
        result = magnitudes.aggregate(
            study, method=arguments.method, truths=arguments.truths, seed=arguments.seed, progress=progress
        )
        pooled, table = {result.method: result.quantiles}, _named_levels(result.quantiles)
        report = _aggregate_report(study, result)

    if arguments.output:
        write_table(arguments.output, table.reset_index(), inputs=inputs)
    if arguments.plot:
        from gamesolve.plots.magnitudes import plot_items

        save_figure(plot_items(study, pooled)[0].figure, arguments.plot, inputs=inputs)
    # With the table on standard output, anything more would spoil it.
    return Report("", report.data) if arguments.output == "-" else report


def _aggregate_report(study: "Study", result: "Aggregate") -> Report:
    shown, experts = _named_levels(result.quantiles), result.experts.dropna(axis=1, how="all")
    if study.known.any():
        shown["truth"] = study.truths
    lines = [f"{study}; method {result.method}; truths: {result.truths}", _text(shown, "{:.6g}")]
    data: dict[str, Any] = {
        "method": result.method,
        "truths": result.truths,
        "levels": study.levels,
        "quantiles": _by_item(result.quantiles),
        "experts": experts.to_dict("index"),
    }
    if not experts.empty:
        lines.append(_text(experts, "{:.3f}" if result.posterior else "{:.3g}"))
    if posterior := result.posterior:
        data |= {"r_hat": posterior.r_hat, "effective_size": posterior.effective_size}
        lines.append(f"Largest R-hat {posterior.r_hat:.3f}; least effective sample size {posterior.effective_size:.0f}")
    if (maker := result.decision_maker) and result.truths != "ignore":
        data |= {"calibration": maker.calibration, "information": maker.information, "cutoff": maker.cutoff}
        scores = f"calibration {maker.calibration:.3g}, information {maker.information:.3g}, cutoff {maker.cutoff:.3g}"
        lines.append(f"The pool, on the truths that chose its weights: {scores}")
    return Report("\n\n".join(lines), data)


def _comparison_report(comparison: "Comparison") -> Report:
    data = {
        "reference": comparison.reference,
        "levels": comparison.study.levels,
        "table": comparison.table.reset_index().to_dict("records"),
        "quantiles": {name: _by_item(frame) for name, frame in comparison.quantiles.items()},
        "skipped": dict(comparison.skipped),
    }
    return Report(repr(comparison), data)


def _named_levels(quantiles: "pd.DataFrame") -> "pd.DataFrame":
    from gamesolve.magnitudes.study import level_name

    return quantiles.rename(columns=level_name).rename_axis(columns=None)


def _by_item(quantiles: "pd.DataFrame") -> dict[str, list[float]]:
    return dict(zip(quantiles.index, quantiles.to_numpy().tolist(), strict=True))


def _text(frame: "pd.DataFrame", number: str) -> str:
    # With the index's name in the corner, the header takes one line.
    cornered = frame.rename_axis(index=None, columns=str(frame.index.name))
    return cornered.to_string(float_format=number.format, na_rep="-")
