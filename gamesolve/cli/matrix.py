"""Solve a zero-sum game from a table of the row player's payoffs."""

import argparse

from gamesolve.cli._report import Report
from gamesolve.cli._table import add_table_options, table_options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a CSV, TSV, xlsx or Parquet table, or - for standard input")
    parser.add_argument(
        "--labels", choices=["both", "rows", "columns", "none"], help="which sides have labels (default: found)"
    )
    parser.add_argument("--exact", action="store_true", help="answer in fractions (small games only)")
    parser.add_argument("--output", metavar="TABLE", help="write both strategies to this table")
    parser.add_argument("--time-limit", type=float, metavar="SECONDS", help="give up after this long")
    add_table_options(parser)


def run(arguments: argparse.Namespace) -> Report:
    from gamesolve.files import check_writable
    from gamesolve.matrix import solve_matrix
    from gamesolve.matrix.table import read_payoffs
    from gamesolve.tables import write_table

    if arguments.output not in (None, "-"):
        check_writable(arguments.output, inputs=[arguments.file])
    game = read_payoffs(arguments.file, labels=arguments.labels, exact=arguments.exact, **table_options(arguments))
    progress = False if arguments.quiet else None
    solution = solve_matrix(game.payoffs, exact=arguments.exact, time_limit=arguments.time_limit, progress=progress)
    if arguments.output:
        write_table(arguments.output, game.strategies(solution), inputs=[arguments.file])
    text = f"{game.describe()}\n{solution.summary(game.rows, game.columns)}"
    return Report("" if arguments.output == "-" else text, game.record(solution))
