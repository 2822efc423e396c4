"""Working out which table a file is, and which of its columns are ours."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from accounts.core.errors import Refused
from accounts.core.reading.columns import match_columns
from accounts.core.reading.mapping import ROW_NUMBER, Mapping, Remembered
from accounts.core.reading.names import fold_name, load_toml
from accounts.core.reading.sources import Source
from accounts.core.tables import CLUES, TABLES, find_table


@dataclass(frozen=True)
class Proposal:
    """`mapping` is complete and names the file's own headers. `given` is the part to remember."""

    mapping: Mapping
    given: Mapping
    is_remembered: bool = False

    @property
    def missing(self) -> list[str]:
        """Required columns that nothing supplies."""
        supplied = {*self.mapping.columns, *self.mapping.constants}
        return [name for name in TABLES[self.mapping.table].required if name not in supplied]


def list_presets() -> dict[str, str]:
    """Each preset's title."""
    return {name: preset["title"] for name, preset in load_toml("presets").items()}


def propose_mapping(source: Source, given: Mapping, memory: Sequence[Remembered] = ()) -> Proposal:
    """What the user says, over what they said before (newest first), a preset, and the names."""
    headers = {fold_name(header): header for header in reversed(source.headers) if header}
    named = _read_table_name(source.sheet) or _read_table_name(source.name)
    table = find_table(given.table).name if given.table else ""
    earlier = _recall(headers, table or named, memory)
    given = earlier.overlay(given) if earlier else given
    preset = _choose_preset(headers, given.preset, table or given.table, named)
    table = table or given.table or preset.table or named or _guess_table(source, given, headers)
    said = _locate_headers(source, given.model_copy(update={"table": table}), headers)
    mapping = preset.overlay(said)
    columns = match_columns(TABLES[table], mapping, headers)
    is_remembered = bool(earlier and earlier != Mapping(table=earlier.table))
    to_remember = given if given == Mapping() else said
    return Proposal(mapping.model_copy(update={"columns": columns}), to_remember, is_remembered)


def propose_mappings(
    sources: Sequence[Source], given: Mapping, memory: Sequence[Remembered] = (), sheet: str = ""
) -> list[tuple[Source, Proposal]]:
    """A proposal for each source. Of a workbook, those sheets count that hold a table."""
    if sheet:
        sheets = _list([source.sheet for source in sources]) or "none"
        sources = [source for source in sources if source.sheet.lower() == sheet.lower()]
        if not sources:
            raise Refused(f"There is no sheet called {sheet}. The sheets are: {sheets}.")
    planned = []
    refusals: dict[str, Refused] = {}
    for source in sources:
        try:
            proposal = propose_mapping(source, given, memory)
            check_proposal(source, proposal)
            planned.append((source, proposal))
        except Refused as refusal:
            if not source.sheet or _read_table_name(source.sheet):
                raise
            refusals.setdefault(source.name, refusal)
    for name in refusals.keys() - {source.name for source, _ in planned}:
        raise refusals[name]
    return planned


def check_proposal(source: Source, proposal: Proposal) -> None:
    if proposal.missing:
        name, table = proposal.missing[0], proposal.mapping.table
        hint = f" If rows have no id, use --map 'account_id={ROW_NUMBER}'."
        raise Refused(
            f"{source.title} has no column for {' or '.join(proposal.missing)}, which {table} "
            f"needs. Its columns are: {_list(source.headers)}. Name the right one with "
            f"--map {name}=COLUMN.{hint if table == 'snapshots' else ''}"
        )


def _list(headers: Sequence[str]) -> str:
    return ", ".join(header[:60] for header in headers[:60] if header)


def _read_table_name(name: str) -> str:
    """`usage.csv`, `Usage 2026-03.xlsx` and `usage_eu.csv` are all usage."""
    words = re.sub(r"[\W_]+", "_", name.lower()) + "_"
    return next((table for table in TABLES if words.startswith(table + "_")), "")


def _recall(headers: dict[str, str], table: str, memory: Sequence[Remembered]) -> Mapping | None:
    for earlier in memory:
        before = {fold_name(header) for header in earlier.headers if header}
        used = {fold_name(header) for header in earlier.mapping.list_headers()}
        shared = len(before & headers.keys())
        is_alike = (used and shared == len(before)) or shared >= 0.7 * len(before | headers.keys())
        is_other_table = table and earlier.mapping.table not in ("", table)
        if is_alike and used <= headers.keys() and not is_other_table:
            return earlier.mapping
    return None


def _choose_preset(headers: dict[str, str], name: str, table: str, named: str) -> Mapping:
    presets = load_toml("presets")
    if name and name not in {*presets, "none"}:
        raise Refused(f"There is no preset called {name}. The presets are: {', '.join(presets)}.")

    def fits(key: str) -> bool:
        preset = presets[key]
        has_all = all(fold_name(header) in headers for header in preset["signature"])
        return has_all and (table or named) in ("", preset["table"])

    name = name or max(
        filter(fits, presets), key=lambda k: len(presets[k]["signature"]), default=""
    )
    if name not in presets:
        return Mapping()
    fields = {k: v for k, v in presets[name].items() if k not in ("title", "signature")}
    preset = Mapping(preset=name, **fields)
    if table not in ("", preset.table):
        raise Refused(f"The preset {name} is for {preset.table}, not {table}.")
    columns = {
        ours: found
        for ours, theirs in preset.columns.items()
        if (found := tuple(headers[n] for n in map(fold_name, theirs) if n in headers))
        or not theirs
    }
    filters = tuple(
        rule.model_copy(update={"header": headers[fold_name(rule.header)]})
        for rule in preset.filters
        if fold_name(rule.header) in headers
    )
    return preset.model_copy(update={"columns": columns, "filters": filters})


def _locate_headers(source: Source, given: Mapping, headers: dict[str, str]) -> Mapping:
    """The user's mapping, checked, with each header spelled as in the file."""

    def locate(header: str) -> str:
        if header in source.headers or (header == ROW_NUMBER and given.table == "snapshots"):
            return header
        if fold_name(header) not in headers:
            raise Refused(
                f"{source.title} has no column called {header}. "
                f"Its columns are: {_list(source.headers)}."
            )
        return headers[fold_name(header)]

    ours = [column.name for column in TABLES[given.table].inputs]
    for name in [*given.columns, *given.constants, *given.translate, *given.scale]:
        if name not in ours:
            raise Refused(
                f"The {given.table} table has no column called {name}. Ours comes first, as in "
                f"--map {ours[0]}=THEIRS. Its columns are: {', '.join(ours)}."
            )
    columns = {name: tuple(map(locate, theirs)) for name, theirs in given.columns.items()}
    filters = tuple(r.model_copy(update={"header": locate(r.header)}) for r in given.filters)
    return given.model_copy(update={"columns": columns, "filters": filters})


def _guess_table(source: Source, given: Mapping, headers: dict[str, str]) -> str:
    """The table whose columns the file has, if one fits better than all the others."""
    words = re.split(r"[\W_]+", f"{source.sheet} {source.name}".lower())
    ratings = {}
    for table in TABLES.values():
        columns = match_columns(table, given, headers)
        has_required = all(name in columns or name in given.constants for name in table.required)
        if has_required and given.columns.keys() <= {column.name for column in table.inputs}:
            own = {name: theirs for name, theirs in columns.items() if name not in CLUES}
            exact = sum(fold_name(name) == fold_name(theirs[0]) for name, theirs in own.items())
            bonus = 3 * (table.name in words) + 2 * ("churned" in columns) + len(table.required)
            if len(own) > 1 and (table.name != "snapshots" or "churned" in columns):
                ratings[table.name] = len(own) + exact + bonus
    best = sorted(ratings, key=ratings.__getitem__, reverse=True)
    if not best or (len(best) > 1 and ratings[best[0]] == ratings[best[1]]):
        raise Refused(
            f"It is not clear which table {source.title} is. Its columns are: "
            f"{_list(source.headers)}. Name the table with --table: {', '.join(best or TABLES)}."
        )
    return best[0]
