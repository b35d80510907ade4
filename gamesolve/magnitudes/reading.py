"""Read a study from Excalibur's files or from a table."""

import codecs
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeGuard, TypeVar

import pandas as pd

from gamesolve.errors import InputError
from gamesolve.files import PathLike, read_bytes
from gamesolve.magnitudes.excalibur import parse_answers, parse_truths
from gamesolve.magnitudes.layouts import table_answers, table_truths
from gamesolve.magnitudes.study import Study, collect
from gamesolve.tables import Table, from_columns, read_table

LARGEST_FILE = 100_000_000

Parsed = TypeVar("Parsed")


def read(
    source: PathLike | pd.DataFrame,
    *,
    realisations: PathLike | pd.DataFrame | None = None,
    log_items: Iterable[str] = (),
    encoding: str | None = None,
    **table_options: Any,
) -> Study:
    """Read an Excalibur .dtt file, or a table: CSV, xlsx, Parquet or a DataFrame.

    `realisations` is a .rls file or a table of items and truths. By default they come from the .rls file beside a .dtt
    file, or from a table's own `truth` column. `log_items` puts more items on a log scale. `encoding` is Windows-1252
    for Excalibur and UTF-8 for tables, unless given. `sheet`, `separator` and `decimal` go to `tables.read_table`.
    """
    if encoding is not None:
        table_options["encoding"] = encoding
    truths: Mapping[str, float] = {}
    if _is_file(source, ".rls"):
        raise InputError(f"{source} holds realisations only: read the .dtt file that holds the answers")
    if _is_file(source, ".dtt"):
        rows = _parse(source, parse_answers, encoding)
        realisations = realisations_beside(source) if realisations is None else realisations
    else:
        table = _table(source, table_options)
        rows, truths = table_answers(table), table_truths(table, alone=False)
    if _is_file(realisations, ".rls"):
        truths = _parse(realisations, parse_truths, encoding)
    elif realisations is not None:
        truths = table_truths(_table(realisations, table_options | {"sheet": None}), alone=True)
    try:
        return collect(rows, truths=truths, log_items=log_items)
    except InputError as error:
        if isinstance(source, pd.DataFrame):
            raise
        raise InputError(f"{source}: {error}") from error


def realisations_beside(path: PathLike) -> Path | None:
    """The .rls file that goes with a .dtt file, in any letter case."""
    answers = Path(path)
    if not _is_file(answers, ".dtt"):
        return None
    found = [each for each in answers.parent.glob("*.[rR][lL][sS]") if each.stem.lower() == answers.stem.lower()]
    found = [each for each in found if each.stem == answers.stem] or found
    if len(found) > 1:
        raise InputError(f"both {found[0]} and {found[1]} could hold the realisations of {path}: name one of them")
    return found[0] if found else None


def _is_file(source: object, suffix: str) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == suffix


def _parse(path: PathLike, parser: Callable[[str], Parsed], encoding: str | None) -> Parsed:
    content = read_bytes(path, limit=LARGEST_FILE).removeprefix(codecs.BOM_UTF8)
    try:
        return parser(content.decode(encoding or "cp1252", errors="replace"))
    except (InputError, LookupError, UnicodeError) as error:
        raise InputError(f"{path}: {error}") from error


def _table(source: PathLike | pd.DataFrame, options: Mapping[str, Any]) -> Table:
    if isinstance(source, pd.DataFrame):
        return from_columns(source.reset_index() if any(source.index.names) else source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"expected a path or a DataFrame, not a {type(source).__name__}")
    return read_table(source, **options)
