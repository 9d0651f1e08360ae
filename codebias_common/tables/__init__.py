"""The one reader of users' tables: CSV, JSON (either may be gzipped), workbooks and Parquet.

Importing this loads neither pandas nor Arrow, and nor does reading the top of a text file or a workbook.
`codebias_common.tables.numbers` turns a column's text into numbers.
"""

from codebias_common.tables.cells import NO_VALUE, cell_error, folded
from codebias_common.tables.file_types import explained
from codebias_common.tables.reading import read_header, read_sample, read_table

__all__ = ["NO_VALUE", "cell_error", "explained", "folded", "read_header", "read_sample", "read_table"]
