"""The options that say how to read a table."""

import argparse
from typing import Any


def add_table_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a table")
    group.add_argument("--sheet", help="the workbook's sheet, by name or number (default: the first with a table)")
    group.add_argument("--encoding", default="utf-8", help="the text's encoding, such as cp1252 (default: utf-8)")
    group.add_argument("--separator", metavar="CHAR", help="what separates cells, such as ';' or tab (default: found)")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark (default: found)")


def table_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `read_table`."""
    return {name: getattr(arguments, name) for name in ("sheet", "encoding", "separator", "decimal")}
