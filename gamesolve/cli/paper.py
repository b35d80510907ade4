"""Recompute the claims of "Robust Forecast Aggregation", and print published beside computed."""

import argparse
import inspect

import gamesolve as gs
from gamesolve.cli._report import FAILED, SUCCESS, Report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "claims", nargs="*", metavar="CLAIM", help="a name or its start, such as theorem-1 (default: all)"
    )
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--list", action="store_true", help="print the claims' names instead")
    instead.add_argument("--source", action="store_true", help="print the claims' code instead")


def run(arguments: argparse.Namespace) -> Report:
    chosen = gs.paper.select(*arguments.claims)
    if arguments.list:
        return Report("\n".join(chosen), {"claims": list(chosen)})
    if arguments.source:
        sources = {name: inspect.getsource(claim) for name, claim in chosen.items()}
        return Report("\n\n".join(sources.values()).rstrip(), {"claims": sources})
    result = gs.paper.reproduce(*arguments.claims, progress=False if arguments.quiet else None)
    return Report(repr(result), result.summary(), SUCCESS if result.holds else FAILED)
