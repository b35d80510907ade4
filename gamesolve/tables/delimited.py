"""Tables as text: CSV, TSV and the like."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gamesolve.errors import InputError
from gamesolve.tables.cells import TEXT, Column, arrow_file, as_text, check_size, columns_of, is_text, joined, matches
from gamesolve.tables.header import HEAD_ROWS, first_row, looks_numeric
from gamesolve.tables.table import Origin, Table, from_grid

# In order of preference: a comma comes last, because it also occurs inside numbers.
_SEPARATORS = "\t;|,"
_HEAD_CHARACTERS = 1 << 21
_BLOCK_ROWS = 1 << 16
_FORMULA_START = r"^\s*[=+@-]"
_HARMLESS = r"^\s*([+-]?[\d.,]+([eE][+-]?\d+)?\s*%?|[+-]?\d+/\d+|[+-]+|-inf)\s*$"


def read_delimited(content: bytes, name: str, origin: Origin, *, header: bool) -> Table:
    try:
        text = content.decode(origin.encoding)
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        advice = "save it as UTF-8, or name its encoding, such as --encoding cp1252 or --encoding utf-16"
        raise InputError(f"{name}, line {line}: the text is not {origin.encoding}; {advice}") from error
    except LookupError as error:
        raise InputError(f"unknown text encoding {origin.encoding!r}") from error
    if text.startswith("\ufeff"):
        text = text[1:]
        origin = replace(origin, encoding="utf-8-sig") if content.startswith(codecs.BOM_UTF8) else origin
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{name}, line {line}: a NUL character; if the file is in UTF-16, give --encoding utf-16-le")
    lines = list(islice(io.StringIO(text[:_HEAD_CHARACTERS], newline=""), HEAD_ROWS))
    separator = origin.separator or _separator(lines)
    spaced = separator == " " or any(f'{separator} "' in line and line.lstrip()[:1] == '"' for line in lines[:20])
    head = _head(lines, separator, spaced)
    if not any(cell.strip() for row in head for cell in row):
        raise InputError(f"{name} is empty" if not text.strip() else f"{name} has no table in its first rows")
    if separator == " " and len(head) > 2 and not head[1] and not any(map(looks_numeric, head[0])):
        head[0] = [lines[0].strip()]  # A title, whose words are not cells.
    start = first_row(head)
    skipped, width = start + header, len(head[start])
    line_count = text.count("\n") + (not text.endswith("\n"))
    check_size(name, line_count, width)
    body = None if spaced else _regular_body(text, separator, skipped, line_count - skipped, width)
    if body is None:
        body = _irregular_body(text, name, separator, spaced, skipped, width if header else None)
    newline = "\r\n" if lines[0].endswith("\r\n") else "\n"
    origin = replace(origin, title=head[:start], separator=separator, newline=newline)
    return from_grid(name, body, head[start] if header else None, origin)


def _head(lines: Sequence[str], separator: str, spaced: bool) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # The reader of the body reports it, with its place.
        rows.extend(_records(lines, separator, spaced, strict=False))
    return rows


def _records(lines: Sequence[str] | io.StringIO, separator: str, spaced: bool, *, strict: bool) -> Iterator[list[str]]:
    source = (line.strip() + "\n" for line in lines) if separator == " " else lines
    return csv.reader(source, delimiter=separator, skipinitialspace=spaced, strict=strict)


def _separator(lines: Sequence[str]) -> str:
    """The separator that cuts the most lines into the same number of cells."""
    if stated := re.fullmatch(r'"?sep=([^"\r\n])"?\s*', lines[0] if lines else "", re.IGNORECASE):
        return stated[1]

    def agreement(separator: str) -> int:
        rows = _head(lines, separator, True) if any(separator in line for line in lines) else []
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    scores = {separator: agreement(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    half = sum(bool(line.strip()) for line in lines) / 2
    if scores[best] < half and agreement(" ") > half:
        return " "
    return best if scores[best] else ","


def _regular_body(text: str, separator: str, skipped: int, rows: int, width: int) -> list[Column] | None:
    """The columns, quickly, if every line is one row of the expected width."""
    names = [str(index) for index in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            arrow_file(text),
            pyarrow.csv.ReadOptions(column_names=names, skip_rows_after_names=skipped, block_size=1 << 22),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        )
    except ValueError:
        return None
    return [column.combine_chunks() for column in table.columns] if table.num_rows == rows else None


def _irregular_body(
    text: str, name: str, separator: str, spaced: bool, skipped: int, named: int | None
) -> list[Column]:
    """The columns of a file with short rows or cells of several lines. `named` is the width of its header."""
    lines = io.StringIO(text, newline="")
    number = sum(1 for _ in islice(_records(lines, separator, spaced, strict=False), skipped))
    rows, width = [], named or 1
    try:
        for row in _records(lines, separator, spaced, strict=True):
            number += 1
            while len(row) > width and not row[-1].strip():
                row.pop()
            if len(row) > width and named:
                advice = f"put quotes around a cell that holds {separator!r}"
                raise InputError(f"{name}, row {number}: {len(row)} cells, but the header has {named}; {advice}")
            width = max(width, len(row))
            rows.append(tuple(row))
    except csv.Error as error:
        raise InputError(f"{name}, row {number + 1}: a quotation mark is unclosed or out of place ({error})") from error
    check_size(name, len(rows), width)
    return columns_of(rows, width)


def delimited_text(
    top: Sequence[Sequence[str]], body: Sequence[Column], separator: str, newline: str, decimal: str | None
) -> Iterator[str]:
    """The rows of `top` and then the columns of `body`, in pieces."""
    for row in top:
        yield separator.join(_escaped(pa.array(row, TEXT), separator).to_pylist()) + newline
    between, end, nothing = (pa.scalar(text, TEXT) for text in (separator, newline, ""))
    for start in range(0, len(body[0]), _BLOCK_ROWS):
        cells = [_cell_text(column[start : start + _BLOCK_ROWS], separator, decimal) for column in body]
        cells[-1] = pc.binary_join_element_wise(cells[-1], nothing, end)
        yield joined(pc.binary_join_element_wise(*cells, between)).decode()


def _cell_text(column: Column, separator: str, decimal: str | None) -> Column:
    text = as_text(column)
    if decimal == "," and not is_text(column) and pa.types.is_floating(column.type):
        text = pc.replace_substring(text, ".", ",")
    return _escaped(text, separator)


def _escaped(text: Column, separator: str) -> Column:
    """Cells as they go into a file: an apostrophe before what a spreadsheet would run, and quotes where needed."""
    everything = joined(text)
    if any(sign in everything for sign in (b"=", b"+", b"@", b"-")):
        risky = matches(text, _FORMULA_START)
        if risky.any() and (risky := risky & ~matches(text, _HARMLESS)).any():
            text = pc.if_else(risky, pc.utf8_replace_slice(text, 0, 0, "'"), text)
    if any(sign.encode() in everything for sign in (separator, '"', "\n", "\r")):
        quote, nothing = pa.scalar('"', TEXT), pa.scalar("", TEXT)
        quoted = pc.binary_join_element_wise(quote, pc.replace_substring(text, '"', '""'), quote, nothing)
        text = pc.if_else(matches(text, rf'["\r\n\x{{{ord(separator):x}}}]'), quoted, text)
    return text
