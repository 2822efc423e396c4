"""Small panels from text or frames, without a database."""

import io
import tempfile
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path

import pandas as pd

from accounts.core.settings import Settings
from accounts.core.store import store_frames
from scoring.core.panel import open_panel

MONDAY = date(2026, 3, 2)
LATER = date(2026, 12, 1)
IMPORTED_AT = datetime(2026, 12, 1)


def read_csv(text):
    lines = "\n".join(line.strip() for line in text.strip().splitlines())
    return pd.read_csv(io.StringIO(lines), dtype=str, keep_default_na=False)


@contextmanager
def panel_of(tables, as_of=LATER, imported_at=IMPORTED_AT, **settings):
    frames = {
        name: read_csv(rows) if isinstance(rows, str) else rows for name, rows in tables.items()
    }
    chosen = Settings(**settings)
    with tempfile.TemporaryDirectory() as folder:
        store = store_frames(Path(folder), frames, chosen, imported_at)
        with open_panel(store, chosen, as_of, max(as_of, LATER)) as panel:
            yield panel


def rows_of(tables, week=MONDAY, **options):
    with panel_of(tables, **options) as panel:
        return panel.read_rows([week]).set_index("account_id")


def features_of(tables, week=MONDAY, **options):
    with panel_of(tables, **options) as panel:
        rows = panel.read_rows([week])
        return panel.read_features(rows, panel.choose_layout(week)).set_index(rows["account_id"])
