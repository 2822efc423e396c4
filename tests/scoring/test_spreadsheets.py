import io

import openpyxl
import pandas as pd

from scoring.core.spreadsheets import write_table

NAMES = [
    '=HYPERLINK("x")',
    "{=1+1}",
    "+cmd|x",
    "@SUM(A1)",
    "-1+2",
    "-12",
    "007",
    "https://x.example",
]


def write(format):
    write_table(pd.DataFrame({"=name": NAMES, "value": -1.5}), file := io.BytesIO(), format)
    return io.BytesIO(file.getvalue())


def test_a_workbook_holds_users_text_as_text():
    cells = [row[0] for row in openpyxl.load_workbook(write("xlsx")).active.iter_rows()]
    assert [cell.value for cell in cells] == ["=name", *NAMES]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_a_csv_defuses_formulas_and_nothing_else():
    found = pd.read_csv(write("csv"), dtype=str)
    assert found["'=name"].tolist() == [
        *('\'=HYPERLINK("x")', "{=1+1}", "'+cmd|x", "'@SUM(A1)", "'-1+2"),
        *("-12", "007", "https://x.example"),
    ]
    assert set(found["value"]) == {"-1.5"}
