"""Finding the table in a sheet of rows: below any titles, above any footer."""

import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Sequence

from accounts.core.reading.names import fold_name, list_known_names

Row = tuple[int, list[str]]
"""A row's number as a spreadsheet would show it, and its cells."""

HEAD_ROWS = 60
FOOT_ROWS = 20
_TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt(summe|ergebnis)?|totaal|totale)( ?\(.*\))?:?", re.I
)
_REMARK = re.compile(
    r"#\s|\*|©|--|```|\(?[\d,.]+ (rows?|records?)\b|(generated|exported|printed|downloaded|created|"
    r"report|copyright|confidential|end of|page|source|notes?|totals?|filter\w*)[ :]",
    re.I,
)


def count_filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def rate_header(cells: Sequence[str], expected: Collection[str]) -> int:
    """How many of a row's cells are column names that we know or were told to expect."""
    names = {fold_name(cell) for cell in cells if len(cell) < 200}
    return len(names & list_known_names()) + len(names.intersection(expected))


def find_header(head: Sequence[Row], expected: Collection[str]) -> int:
    """The place in `head` of the row that names the columns."""
    widths = [count_filled(cells) for _, cells in head]
    usual = Counter(width for width in widths if width).most_common(1)[0][0]
    # Data can spell a column's name too ("customer", "status"), but rarely in a row without digits.
    ratings = [
        rate_header(cells, expected) if 2 * width > usual and not _has_figures(cells) else 0
        for (_, cells), width in zip(head, widths, strict=True)
    ]
    full = next(place for place, width in enumerate(widths) if width >= usual)
    best = ratings.index(max(ratings))
    return best if ratings[best] > (best > full and widths[best] <= widths[full]) else full


def _has_figures(cells: Sequence[str]) -> bool:
    figures = sum(1 for cell in cells if re.fullmatch(r"\d[\d\s.,:/TZ+-]*", cell.strip()))
    return 3 * figures >= count_filled(cells)


def find_footer(tail: Sequence[list[str]], width: int) -> int:
    """The place in a table's last rows at which totals and remarks begin."""
    start = len(tail)
    for place in reversed(range(len(tail))):
        filled = [cell.strip() for cell in tail[place] if cell.strip()]
        if not filled:
            # Whatever is sparse below an empty row is a remark, if any of it is prose.
            if any(" " in cell.strip() for row in tail[place:start] for cell in row[:1]):
                start = place
            continue
        is_sparse = len(filled) == 1 < width or (len(filled) == 2 < width and filled[0][-1] == ":")
        is_total = _TOTAL.fullmatch(filled[0]) and not any(
            re.search(r"[^\W\d]{4}|\d[/-]\d+[/-]\d", cell) for cell in filled[1:]
        )
        if is_total or (is_sparse and _REMARK.match(filled[0] + " ")):
            start = place
        elif not is_sparse:
            break
    return start


def drop_footer(rows: Iterable[Row], width: int, dropped: list[str]) -> Iterator[Row]:
    """The rows that hold anything, down to the footer, whose lines are added to `dropped`."""
    tail: deque[Row] = deque()
    was_empty = False
    for row in rows:
        is_empty = not "".join(row[1]).strip()
        if not (is_empty and was_empty):
            tail.append(row)
        was_empty = is_empty
        if len(tail) > FOOT_ROWS and "".join((oldest := tail.popleft())[1]).strip():
            yield oldest
    start = find_footer([cells for _, cells in tail], width)
    for place, row in enumerate(tail):
        if count_filled(row[1]):
            if place < start:
                yield row
            else:
                dropped.append(" ".join(filter(None, row[1])))
