import pytest

from accounts.core.store import open_tables
from accounts.selectors.settings import read_settings
from accounts.selectors.store import read_store


@pytest.fixture
def save(tmp_path):
    """Write a file. In text, a | ends a line."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        if isinstance(content, str):
            content = (content.replace("|", "\n") + "\n").encode(encoding)
        path.write_bytes(content)
        return path

    return write


@pytest.fixture
def load(command, save):
    """Import a file, and return what the command says."""
    return lambda name, content, *options: command("import_data", save(name, content), *options)


@pytest.fixture
def ask(db):
    """Query the views. Times come back as text, and a single column as a plain list."""

    def query(sql, import_ids=None):
        with open_tables(read_store(import_ids), read_settings()) as engine:
            rows = engine.connection.execute(sql).fetchall()
        rows = [tuple(str(v) if hasattr(v, "hour") else v for v in row) for row in rows]
        return [row[0] if len(row) == 1 else row for row in rows]

    return query
