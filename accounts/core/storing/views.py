"""The views: each table with replaced rows gone, accounts matched, one currency and one clock."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from accounts.core.engine import render_sql
from accounts.core.settings import Settings
from accounts.core.sql import quote_name, quote_text
from accounts.core.storing.batch import Batch, list_live
from accounts.core.tables import SQL_TYPES, TABLES, Table

SQL = Path(__file__).with_name("sql")
VERSIONS = {"account_versions": "accounts", "subscription_versions": "subscriptions"}


@dataclass(frozen=True)
class Views:
    """Spells the views of `batches`, oldest first. With no `currency`, money stays as it came."""

    root: Path
    batches: Sequence[Batch]
    settings: Settings
    currency: str = ""
    has_matches: bool = False

    def spell(self, name: str) -> str:
        return f'CREATE OR REPLACE VIEW "{name}" AS {self.spell_query(name)};'

    def spell_query(self, name: str) -> str:
        table, wants_versions = TABLES[VERSIONS.get(name, name)], name in VERSIONS
        every = [batch for batch in self.batches if batch.table == table.name and batch.rows]
        batches = every if wants_versions else list_live(every)
        if not batches:
            return _spell_empty(table, wants_versions)
        turns_with = {
            column.name: ", ".join(
                ["-1", *(str(turn) for turn, b in enumerate(every) if column.name in b.columns)]
            )
            for column in table.columns * (table.name == "accounts")
        }
        return render_sql(
            SQL / "view.sql",
            quote=quote_text,
            table=table,
            groups=self._list_groups(every, batches, [] if wants_versions else every),
            zone=self.settings.timezone,
            currency=self.currency,
            needs_rates=any({*batch.currencies} - {self.currency} for batch in batches),
            has_matches=self.has_matches,
            mixes_ids=0 < sum(b.rows_with_id for b in batches) < sum(b.rows for b in batches),
            has_invoices=any(batch.are_invoices for batch in batches),
            wants_versions=wants_versions,
            is_versioned=wants_versions or table.name == "accounts",
            is_uniform=len({batch.columns for batch in batches}) == 1 and not self.has_matches,
            turns_with=turns_with,
            batch_count=len(batches),
        )

    def _list_groups(
        self, every: list[Batch], batches: list[Batch], hiders: list[Batch]
    ) -> list[dict[str, Any]]:
        """Batches that are read alike share one scan; most need nothing done to them."""
        hidden = Counter(token for batch in hiders for token in batch.hides)
        cuts = {
            token: [f"TIMESTAMP '{time}'" for time in batch.hidden_spans[token]]
            for batch in hiders
            for token in batch.cuts
            if hidden[token] == 1
        }
        turns = {batch.token: turn for turn, batch in enumerate(every)}
        groups: dict[tuple[Any, ...], list[Batch]] = {}
        for batch in batches:
            is_rezoned = batch.has_instants and batch.zone != self.settings.timezone
            alike = (
                is_rezoned,
                batch.token in hidden,
                batch.token in cuts,
                tuple(batch.features.items()),
            )
            groups.setdefault(alike, []).append(batch)
        return [
            {
                "is_rezoned": is_rezoned,
                "has_gaps": any(batch.erased for batch in group),
                "paths": [quote_text(batch.spell_path(self.root)) for batch in group],
                "tokens": (tokens := [batch.token for batch in group]),
                "turns": [turns[token] for token in tokens],
                "hides": [
                    quote_text(batch.spell_path(self.root, batch.hides_file))
                    for batch in hiders
                    if tokens[0] not in cuts and not batch.hides.keys().isdisjoint(tokens)
                ],
                "cuts": [cuts[token] for token in tokens if token in cuts],
                "imported_at": [self._spell_import_time(batch) for batch in group],
                "priority_from": [self._spell_priority_time(batch) for batch in group],
                "features": _spell_features(group[0], batches),
            }
            for (is_rezoned, *_), group in groups.items()
        ]

    def _spell_import_time(self, batch: Batch) -> str:
        local = batch.imported_at.astimezone(ZoneInfo(self.settings.timezone))
        return quote_text(local.replace(tzinfo=None))

    def _spell_priority_time(self, batch: Batch) -> str:
        is_undated = "priority" in batch.undated and "priority" not in self.settings.fixed_columns
        return self._spell_import_time(batch) if is_undated else "NULL"


def _spell_features(batch: Batch, batches: list[Batch]) -> list[tuple[str, str]]:
    """Every batch's features, by name, with this batch's SQL for each."""
    names: dict[str, str] = {}
    texts = set()
    for other in batches:
        for name, kind in other.features.items():
            names.setdefault(name.lower(), name)
            if kind == "VARCHAR":
                texts.add(name.lower())
    own = {name.lower(): (n, kind) for n, (name, kind) in enumerate(batch.features.items())}
    spelled = []
    for folded, name in names.items():
        if folded not in own:
            value = "NULL::VARCHAR" if folded in texts else "NULL::DOUBLE"
        elif folded in texts and own[folded][1] != "VARCHAR":
            value = rf"regexp_replace(feature_{own[folded][0]}::VARCHAR, '\.0$', '')"
        else:
            value = f"feature_{own[folded][0]}"
        spelled.append((quote_name(name), value))
    return spelled


def _spell_empty(table: Table, wants_versions: bool) -> str:
    types = {column.name: SQL_TYPES[column.kind] for column in table.columns}
    if table.name == "snapshots":
        types |= {"churned": "INTEGER", "treated": "INTEGER"}
    if table.name == "tickets":
        types["priority_from"] = "TIMESTAMP"
    if wants_versions:
        types["imported_at"] = "TIMESTAMP"
    columns = ", ".join(f'NULL::{kind} AS "{name}"' for name, kind in types.items())
    return f"SELECT {columns} WHERE false"
