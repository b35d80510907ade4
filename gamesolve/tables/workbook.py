"""Tables as sheets of xlsx workbooks."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from gamesolve.errors import InputError
from gamesolve.tables.cells import Column, check_size, columns_of
from gamesolve.tables.header import HEAD_ROWS, first_row
from gamesolve.tables.table import Origin, Table, from_grid, listed

MAX_UNPACKED_BYTES = 200_000_000
# The format's own limits.
_MAX_ROWS, _MAX_COLUMNS, _MAX_TEXT = 1_048_576, 16_384, 32_767


def read_workbook(content: bytes, name: str, origin: Origin, *, header: bool) -> Table:
    with _opened(content, name, read_only=True) as book:
        sheets = tuple(sheet.title for sheet in book.worksheets)
        sheet = _chosen_sheet(book, name, origin.sheet)
        formulas: list[tuple[int, int]] = []
        rows = _text_rows(sheet, name, formulas)
    if formulas:
        with _opened(content, name, read_only=True, data_only=True) as book:
            _put_saved_values(rows, book[sheet.title], formulas)
    name = f"{name}, sheet {sheet.title!r}" if len(sheets) > 1 else name
    if not any(rows):
        raise InputError(f"{name} is empty")
    start = first_row(rows[:HEAD_ROWS])
    body = columns_of(rows[start + header :], max(map(len, rows[start:])) or 1)
    origin = replace(origin, title=rows[:start], workbook=content, sheet=sheet.title, sheets=sheets)
    return from_grid(name, body, rows[start] if header else None, origin)


@contextmanager
def _opened(content: bytes, name: str, **options: bool) -> Iterator[Any]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1e6:.0f} MB")
        # openpyxl warns about styles and extensions, which do not bear on the cells.
        with (
            warnings.catch_warnings(action="ignore"),
            closing(openpyxl.load_workbook(io.BytesIO(content), **options)) as book,
        ):
            yield book
    except (InputError, MemoryError):
        raise
    except Exception as error:  # A damaged workbook can fail anywhere in the ZIP or XML readers.
        raise InputError(f"{name} is damaged, or is not an xlsx workbook: {error}") from error


def _chosen_sheet(book: Any, name: str, wanted: str | None) -> Any:
    """The sheet of this name or number, or else the first visible one that holds a table."""
    sheets = book.worksheets
    for sheet in sheets:
        # Many programs record a wrong size.
        sheet.reset_dimensions()
    if wanted is None:
        return next((sheet for sheet in sheets if sheet.sheet_state == "visible" and _holds_table(sheet)), sheets[0])
    by_key = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
    by_key |= {sheet.title.strip().casefold(): sheet for sheet in sheets}
    if (key := wanted.strip().casefold()) not in by_key:
        raise InputError(f"{name} has no sheet {wanted!r}; its sheets are {listed([own.title for own in sheets])}")
    return by_key[key]


def _holds_table(sheet: Any) -> bool:
    head = islice(sheet.iter_rows(values_only=True), HEAD_ROWS)
    return any(sum(value is not None for value in row) > 1 for row in head)


def _text_rows(sheet: Any, name: str, formulas: list[tuple[int, int]]) -> list[list[str]]:
    """The sheet's cells as text. The places of its formulas are added to `formulas`."""
    rows: list[list[str]] = []
    width = 0
    for cells in sheet.iter_rows():
        formulas.extend((len(rows), index) for index, cell in enumerate(cells) if cell.data_type == "f")
        row = [_text(cell.value) for cell in cells]
        while row and not row[-1]:
            row.pop()
        rows.append(row)
        width = max(width, len(cells))
        check_size(name, len(rows), width)
    return rows


def _put_saved_values(rows: list[list[str]], sheet: Any, formulas: Sequence[tuple[int, int]]) -> None:
    """Replace each formula by the value that was saved with it. One without a value stays, and is no number."""
    sheet.reset_dimensions()
    saved = list(sheet.iter_rows())
    for row, column in formulas:
        cell = saved[row][column]
        if cell.value is not None or cell.data_type == "str":
            rows[row][column] = _text(cell.value)


def _text(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(getattr(value, "text", value))


def write_workbook(path: Path, top: Sequence[Sequence[str]], body: Sequence[Column]) -> None:
    """A new workbook with the rows of `top` and then the columns of `body`."""
    if len(top) + len(body[0]) > _MAX_ROWS or len(body) > _MAX_COLUMNS:
        raise InputError(f"a sheet holds {_MAX_ROWS:,} rows and {_MAX_COLUMNS:,} columns at most; write CSV or Parquet")
    rows = [*top, *zip(*(column.to_pylist() for column in body), strict=True)]
    for number, row in enumerate(rows, 1):
        for value in row:
            if isinstance(value, str) and (len(value) > _MAX_TEXT or ILLEGAL_CHARACTERS_RE.search(value)):
                raise InputError(f"row {number} holds a control character or more text than fits in an xlsx cell")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    for row in rows:
        sheet.append([_new_cell(sheet, value) for value in row])
    book.save(path)


def extend_workbook(path: Path, table: Table, added: dict[str, Column]) -> None:
    """The workbook that `table` came from, with more columns on its sheet. Formulas and formats stay."""
    with _opened(table.origin.workbook or b"", table.name, rich_text=True) as book:
        sheet = book[table.origin.sheet]
    # A title merged across the sheet may reach beyond the table.
    merged = [cells.max_col for cells in sheet.merged_cells.ranges if cells.max_row >= table.first_number - 1]
    for number, (name, column) in enumerate(added.items(), max([len(table.body), *merged]) + 1):
        values = [name] * table.headed + column.to_pylist()
        for row, value in enumerate(values, table.first_number - table.headed):
            if value is not None:
                _as_data(sheet.cell(row, number, value))
    book.save(path)


def _new_cell(sheet: Any, value: Any) -> Any:
    if isinstance(value, str):
        return _as_data(WriteOnlyCell(sheet, value)) if value.startswith(("=", "#")) else value or None
    is_native = isinstance(value, int | float | datetime.date | None) and getattr(value, "tzinfo", None) is None
    is_exact = not isinstance(value, int) or abs(value) < 10**15
    return value if is_native and is_exact and value not in (float("inf"), -float("inf")) else str(value)


def _as_data(cell: Any) -> Any:
    """openpyxl takes text that starts with = for a formula."""
    if isinstance(cell.value, str):
        cell.data_type = "s"
    return cell
