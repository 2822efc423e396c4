"""Telling a file's columns by their headers."""

import re

from accounts.core.reading.mapping import Mapping
from accounts.core.reading.names import fold_name, is_private, list_synonyms
from accounts.core.reading.sources import Source
from accounts.core.tables import CLUES, TABLES, Table

OTHER_ID = (
    r"(?:account|customer|client|org|organi[sz]ation|company|tenant|workspace|team|user|external|"
    r"crm|hubspot|salesforce|sf|zendesk)[a-z_ ]*(?:id|key)"
)
"""The metadata keys that hold another system's id for the account."""


def match_columns(
    table: Table, mapping: Mapping, headers: dict[str, str]
) -> dict[str, tuple[str, ...]]:
    """The mapping's columns, then ours by name, then by synonym. `headers` is by folded name."""
    columns = dict(mapping.columns) | dict.fromkeys(mapping.constants, ())
    taken = {fold_name(header) for theirs in columns.values() for header in theirs}
    free = {name: header for name, header in headers.items() if name not in taken}
    own = [column.name for column in table.inputs if column.name not in CLUES]
    for name in own:
        if name not in columns and fold_name(name) in free:
            columns[name] = (free.pop(fold_name(name)),)
    for name in own:
        spellings = [s + zone for s in list_synonyms(table.name, name) for zone in ("", "utc")]
        found = next((s for s in [fold_name(name) + "utc", *spellings] if s in free), "")
        if name not in columns and found:
            columns[name] = (free.pop(found),)
    if table.name != "snapshots" and table.clues:
        columns = _match_clues(table, headers, columns) | columns
        if "account_id" not in columns and table.name in ("usage", "tickets", "payments", "notes"):
            order = ("match_subscription", "match_name", "match_email")
            columns["account_id"] = next((columns[c] for c in order if columns.get(c)), ())
    return {c.name: columns[c.name] for c in table.inputs if columns.get(c.name)}


def _match_clues(
    table: Table, headers: dict[str, str], columns: dict[str, tuple[str, ...]]
) -> dict[str, tuple[str, ...]]:
    clues = {
        clue: tuple(
            headers[name]
            for name in (fold_name(clue), *list_synonyms(table.name, clue))
            if name in headers
        )
        for clue in CLUES
    }
    if table.name in ("usage", "tickets", "payments", "notes", "calls"):
        clues["match_id"] = clues["match_id"][: "matchid" in headers]
    metadata = re.compile(rf"{OTHER_ID} \(metadata\)|metadata\.{OTHER_ID}", re.I)
    clues["match_id"] += tuple(filter(metadata.fullmatch, headers.values()))
    if table.name == "accounts":
        clues["match_name"] = columns.get("name", ())
        clues["match_email"] = tuple(dict.fromkeys(columns.get("email", ()) + clues["match_email"]))
    if "subscription_id" in columns:
        clues["match_subscription"] = columns["subscription_id"]
    return clues


def list_features(source: Source, mapping: Mapping) -> list[str]:
    """The headers of a snapshots file that are the user's own features."""
    if mapping.table != "snapshots":
        return []
    taken = {h for ours, theirs in mapping.columns.items() if ours != "value" for h in theirs}
    ours = {column.name for column in TABLES["snapshots"].inputs}
    return [
        header
        for header in dict.fromkeys(source.headers)
        if header and header not in taken and header.lower() not in ours
        if not is_private(header) and not re.fullmatch(r"Unnamed: \d+|__index_level_\d+__", header)
    ]
