"""Writing a table to a file in which users' text stays text."""

from typing import IO, Any

import pandas as pd

from accounts.core.cells import guard_cell
from accounts.core.errors import Refused

FORMATS = ("csv", "xlsx", "parquet")
MOST_XLSX_ROWS = 1_048_575


def write_table(frame: pd.DataFrame, file: IO[bytes], format: str) -> None:
    if format == "parquet":
        frame.to_parquet(file, index=False)
    elif format == "xlsx":
        write_workbook(frame, file)
    else:
        texts = frame.select_dtypes(["str", "object"]).astype("str")
        safe = frame.assign(**texts.map(guard_cell, na_action="ignore")).rename(columns=guard_cell)
        safe.to_csv(file, index=False, lineterminator="\n")


def write_workbook(frame: pd.DataFrame, file: IO[bytes]) -> None:
    import xlsxwriter

    if len(frame) > MOST_XLSX_ROWS:
        raise Refused(f"{len(frame):,} rows do not fit in a worksheet. Use CSV or Parquet.")
    options = {"default_date_format": "yyyy-mm-dd", "constant_memory": True}
    with xlsxwriter.Workbook(file, options | {"nan_inf_to_errors": True}) as workbook:
        sheet = workbook.add_worksheet()

        def write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
            return sheet.write_string(row, column, text, *style)

        sheet.add_write_handler(str, write_text)
        sheet.set_column(0, len(frame.columns) - 1, 16)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, list(frame.columns), workbook.add_format({"bold": True}))
        cells = frame.astype(object).where(frame.notna(), None)
        for number, row in enumerate(cells.itertuples(index=False), 1):
            sheet.write_row(number, 0, row)
