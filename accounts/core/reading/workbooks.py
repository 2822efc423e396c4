"""Opening a workbook's sheets as sources."""

from collections.abc import Collection, Iterator
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from accounts.core.errors import Refused
from accounts.core.reading.files import DataFile
from accounts.core.reading.layout import Row
from accounts.core.reading.sources import Source, open_rows, spell_cell


def open_workbook(file: DataFile, scratch: Path, expected: Collection[str]) -> list[Source]:
    """Each visible sheet that holds anything."""
    found = []
    try:
        with file.path.open("rb") as data, CalamineWorkbook.from_filelike(data) as book:
            for about in book.sheets_metadata:
                if about.visible == SheetVisibleEnum.Visible:
                    sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
                    if sheet.start is not None:
                        rows = _read_rows(sheet, first_column=sheet.start[1])
                        found.append(open_rows(file.name, rows, scratch, expected, about.name))
    except CalamineError as error:
        raise Refused(
            f"{file.name} is not a workbook that can be read ({error}). "
            "Remove any password, and save it again as xlsx or CSV."
        ) from None
    if not found:
        raise Refused(f"{file.name} is empty. Export it again.")
    return found


def _read_rows(sheet: CalamineSheet, first_column: int) -> Iterator[Row]:
    """A cell that is merged down over several rows is the value of each."""
    merges: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        merges.setdefault(top, []).append((left - first_column, bottom))
    carried: list[tuple[int, int, str]] = []
    for number, values in enumerate(sheet.iter_rows(preserve_errors=True, empty_as_none=True)):
        cells = [spell_cell(value) for value in values]
        carried = [merge for merge in carried if merge[1] >= number]
        for place, _, text in carried:
            cells[place] = text
        for place, bottom in merges.get(number, ()):
            if 0 <= place < len(cells):
                carried.append((place, bottom, cells[place]))
        yield number + 1, cells
