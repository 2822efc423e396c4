"""How much input is too much. Each limit is well above real use."""

MAX_UPLOAD_BYTES = 2 << 30
MAX_UNPACKED_BYTES = 200 << 30
MAX_WORKBOOK_BYTES = 2 << 30
MAX_SHEET_CELLS = 50_000_000
MAX_PACKING_RATIO = 250
"""Unpacked to packed size, once past `SMALL_BYTES`. Real exports pack about 5 to 30 times."""
SMALL_BYTES = 32 << 20
MAX_ARCHIVE_FILES = 1000
MAX_COLUMNS = 2000
MAX_CELL_CHARACTERS = 1_000_000
MAX_LINE_BYTES = 4 << 20
MAX_ID_CHARACTERS = 255
