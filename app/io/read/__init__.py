"""Read tables from delimited text, workbooks and Parquet files."""

from app.io.read.dates import parse_date
from app.io.read.reader import first_lines, read_table, sheet_names, table_format

__all__ = ["first_lines", "parse_date", "read_table", "sheet_names", "table_format"]
