"""The one reader and writer of tables: CSV, TSV, xlsx and Parquet."""

from gamesolve.tables.numbers import Parsed
from gamesolve.tables.reading import read_table
from gamesolve.tables.table import Table, from_columns
from gamesolve.tables.writing import write_table

__all__ = ["Parsed", "Table", "from_columns", "read_table", "write_table"]
