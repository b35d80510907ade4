"""Write a table in the format that its file's suffix names."""

import io
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gamesolve.errors import InputError
from gamesolve.files import PathLike, replacing
from gamesolve.tables.cells import Column, matches
from gamesolve.tables.delimited import delimited_text
from gamesolve.tables.table import Table, as_column, from_columns

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")

# Codes such as 007, and whole numbers too long for a float, stay text.
_SAFE_NUMBER = r"^(-?((0|[1-9]\d{0,14})(\.\d+)?|\.\d+)([eE][+-]\d\d?)?)?$"


def write_table(
    path: PathLike, table: Any, *, added: Mapping[str, Any] | None = None, inputs: Iterable[PathLike] = ()
) -> None:
    """Write a `Table`, a DataFrame or a mapping of columns, atomically. "-" is standard output, which gets text.

    `added` holds new columns, with a value for each row in use. Every other row and cell is written as it was read.
    Neither the table's own file nor any of `inputs` is ever replaced.
    """
    source = table if isinstance(table, Table) else from_columns(table)
    new = {name: _spread(source, name, values) for name, values in (added or {}).items()}
    if path == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        sys.stdout.writelines(_text(source, new, ""))
        sys.stdout.flush()
        return
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"cannot write {path}: its name must end in one of {', '.join(SUFFIXES)}")
    with replacing(path, inputs=[*inputs, *filter(None, [source.origin.path])]) as scratch:
        if suffix == ".parquet":
            _write_parquet(scratch, source, new)
        elif suffix == ".xlsx":
            _write_xlsx(scratch, source, new)
        else:
            try:
                with scratch.open("w", encoding=source.origin.encoding, newline="") as file:
                    file.writelines(_text(source, new, suffix))
            except UnicodeError as error:
                raise InputError(f"cannot write {path} in {source.origin.encoding}: {error}") from error


def _spread(table: Table, name: str, values: Any) -> Column:
    """A value for each row in use, as a column as long as the table's body."""
    column = as_column(values)
    if len(column) != len(table):
        raise InputError(f"the new column {name!r} has {len(column)} values for {len(table)} rows")
    if table.headed and table.find(name) is not None:
        raise InputError(f"{table.name} already has a column {name!r}; choose another name for the new one")
    source = np.full(len(table.body[0]), -1)
    source[table.rows] = np.arange(len(table))
    return column.take(pa.array(source, mask=source < 0))


def _top(table: Table, new: Mapping[str, Column]) -> list[Sequence[str]]:
    return [*table.origin.title, *([] if table.header is None else [[*table.header, *new]])]


def _text(table: Table, new: Mapping[str, Column], suffix: str) -> Iterator[str]:
    origin = table.origin
    separator = "," if origin.separator in (None, " ") else str(origin.separator)
    if suffix == ".tsv":
        separator = "\t"
    elif suffix == ".csv" and separator == "\t":
        separator = ","
    top = _top(table, new)
    if top and top[0] and top[0][0].lower().startswith("sep="):
        yield f"sep={separator}{origin.newline}"
        top = top[1:]
    yield from delimited_text(top, [*table.body, *new.values()], separator, origin.newline, table.decimal)


def _typed(table: Table, column: Column) -> Column:
    """A column that was read as text, as numbers if that loses nothing."""
    was_text = table.origin.separator or table.origin.workbook
    if not was_text or table.decimal == "," or not matches(column, _SAFE_NUMBER).all():
        return column
    whole = not matches(column, "[.eE]").any()
    return pc.if_else(pc.equal(column, ""), None, column).cast(pa.int64() if whole else pa.float64())


def _write_xlsx(path: Path, table: Table, new: dict[str, Column]) -> None:
    from gamesolve.tables.workbook import extend_workbook, write_workbook

    if table.origin.workbook:
        extend_workbook(path, table, new)
    else:
        write_workbook(path, _top(table, new), [*(_typed(table, column) for column in table.body), *new.values()])


def _write_parquet(path: Path, table: Table, new: Mapping[str, Column]) -> None:
    import pyarrow.parquet

    columns = [*(_typed(table, column) for column in table.body), *new.values()]
    data = pa.Table.from_arrays(columns, [*(table.header or table.names), *new], metadata=table.origin.metadata)
    pyarrow.parquet.write_table(data, path)
