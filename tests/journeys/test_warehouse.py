"""SQL sources against a real PostgreSQL server."""

from datetime import datetime

import pytest
import sqlalchemy as sa
from django.core import serializers
from django.core.management import CommandError

from accounts.core.pulling import spool
from accounts.models.audit import AuditEvent
from accounts.models.imports import Import
from accounts.models.jobs import Job
from accounts.models.sources import DataSource
from accounts.services import pulls
from accounts.services.imports import undo_import
from accounts.services.sources import refresh_sources
from tests.intake import ask, finish_job, search_home
from tests.postgres import PASSWORD, postgres_url  # noqa: F401
from tests.team import sign_in

pytestmark = pytest.mark.postgres
EVENTS = "SELECT id AS event_id, org AS account_id, at AS occurred_at, name AS event FROM events"


@pytest.fixture
def warehouse(postgres_url, monkeypatch):  # noqa: F811
    """Runs SQL. `events` has 10 rows a day for the 300 days up to 2025-10-27."""
    monkeypatch.setenv("CALLSHEET_SOURCE_DWH", postgres_url)
    engine = sa.create_engine(postgres_url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    with engine.connect() as connection:

        def run(statement):
            return connection.execute(sa.text(statement))

        run("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        run(
            "CREATE TABLE events AS SELECT n AS id, '00' || mod(n, 7) AS org, 'login' AS name, "
            "TIMESTAMPTZ '2025-01-01 12:00+00' + n / 10 * INTERVAL '1 day' AS at "
            "FROM generate_series(0, 2999) AS n"
        )
        yield run


def add(command, query=EVENTS, table="usage", cursor="occurred_at"):
    options = "--connection", "dwh", "--table", table, "--cursor-column", cursor, "--query", query
    return command("sources", "add", table, *options)


def count_events():
    return ask("SELECT count(*), count(DISTINCT event_id) FROM usage")[0]


def test_only_new_rows_are_read_and_late_ones_are_found_however_late(warehouse, command):
    assert "3,000 rows imported" in add(command)
    warehouse("INSERT INTO events VALUES (3000, '001', 'new', '2025-10-28')")
    warehouse("INSERT INTO events VALUES (3001, '001', 'late', '2025-10-24')")
    assert "82 rows imported" in command("sources", "pull")
    assert count_events() == (3002, 3002)

    for number, (day, most) in enumerate([("2025-10-05", 400), ("2025-01-09", 3004)], 3002):
        warehouse(f"INSERT INTO events VALUES ({number}, '001', 'very late', '{day}')")
        assert refresh_sources() == []
        assert count_events() == (number + 1, number + 1)
        assert DataSource.objects.get().rows <= most


def test_a_pull_with_nothing_new_adds_no_import(warehouse, command):
    add(command)
    command("sources", "pull")
    imports = Import.objects.count()
    assert "nothing new" in command("sources", "pull")
    assert Import.objects.count() == imports


def test_a_row_dated_far_ahead_hides_no_other(warehouse, command):
    warehouse("INSERT INTO events VALUES (3000, '001', 'typo', '2125-01-01')")
    add(command)
    warehouse("INSERT INTO events VALUES (3001, '001', 'new', now())")
    assert "2 rows imported" in command("sources", "pull")
    assert count_events() == (3002, 3002)


def test_an_undone_pull_is_made_good_by_the_next(warehouse, command):
    add(command)
    undo_import(Import.objects.get().pk)
    refresh_sources()
    assert count_events() == (3000, 3000)


def test_a_changed_line_brings_its_whole_order(warehouse, command):
    warehouse(
        "CREATE TABLE lines AS SELECT 'c' AS account_id, order_id, DATE '2025-01-05' AS "
        "ordered_at, amount, seen::date FROM (VALUES (1, 10, '2025-01-05'), (1, 20, '2025-01-05'),"
        "(2, 5, '2025-06-01')) AS given (order_id, amount, seen)"
    )
    add(command, "SELECT * FROM lines", "orders", "SEEN")
    warehouse("UPDATE lines SET amount = 21, seen = '2025-06-02' WHERE amount = 20")
    refresh_sources()
    assert ask("SELECT amount FROM orders ORDER BY 1") == [(5,), (10,), (21,)]


def test_the_databases_types_survive_batches_that_differ(warehouse, command, monkeypatch):
    monkeypatch.setattr(pulls, "BATCH_CELLS", 1)
    command("configure", "timezone=Europe/Paris")
    query = """
        SELECT md5(n::text)::uuid AS account_id, (10::numeric ^ 20 + n)::numeric(38, 0)
                AS subscription_id, TIMESTAMPTZ '2025-03-04 10:00+00' AS started_at,
            CASE WHEN n > 200 THEN DATE '2025-05-06' END AS ended_at, NULL::date AS notice_at,
            CASE WHEN n > 100 THEN 1.234 ELSE 1500 END AS mrr, '50% :off 12:30' AS plan,
            '{"a": 1}'::jsonb AS extra
        FROM generate_series(1, 250) AS n -- a closing remark
    """
    add(command, query + ";", "subscriptions", "")
    columns = "subscription_id, started_at, ended_at, mrr, plan, length(account_id)"
    rows = ask(f"SELECT {columns} FROM subscriptions ORDER BY 1")
    start, plan = datetime(2025, 3, 4, 11), "50% :off 12:30"
    assert rows[0] == (str(10**20 + 1), start, None, 1500, plan, 36)
    assert rows[249] == (str(10**20 + 250), start, datetime(2025, 5, 6), 1.234, plan, 36)


def test_rows_come_through_a_cursor_on_the_server(warehouse, command, monkeypatch):
    monkeypatch.setattr(pulls, "BATCH_CELLS", 1)
    seen = []

    def watch(name, headers, batches, scratch):
        first = next(batches)
        seen.extend(warehouse("SELECT query FROM pg_stat_activity").scalars())
        return spool.spool_rows(name, headers, [first, *batches], scratch)

    monkeypatch.setattr(pulls, "spool_rows", watch)
    add(command)
    assert any(query.startswith("FETCH FORWARD") for query in seen)
    assert count_events() == (3000, 3000)


def test_a_pull_that_breaks_midway_leaves_the_old_data_whole(warehouse, command, team, monkeypatch):
    monkeypatch.setattr(pulls, "BATCH_CELLS", 1)
    add(command, EVENTS.replace("name AS", "name || 1 / (id - 3400) AS"))
    warehouse(
        "INSERT INTO events SELECT n, '001', 'new', '2025-10-28' FROM generate_series(3000, 3499) n"
    )
    [failure] = refresh_sources()
    assert "division by zero" in failure
    assert count_events() == (3000, 3000)
    for page in ("/data/", "/data/sources/"):
        assert "division by zero" in sign_in(team.admin).get(page).text
    warehouse("DELETE FROM events WHERE id = 3400")
    assert refresh_sources() == []
    assert count_events() == (3499, 3499)


def test_a_query_cannot_write(warehouse, command):
    warehouse("CREATE SEQUENCE counter")
    with pytest.raises(CommandError, match="read-only"):
        add(command, EVENTS.replace("id AS", "nextval('counter') AS", 1))
    assert warehouse("SELECT is_called FROM counter").scalar() is False


def test_a_password_is_in_no_page_log_error_or_row(
    warehouse,
    postgres_url,  # noqa: F811
    team,
    home,
    monkeypatch,
    caplog,
):
    client, wrong = sign_in(team.admin), "Wr0ngHorse"
    form = {"name": "events", "connection": "DWH", "table": "usage", "query": EVENTS}
    client.post("/data/sources/new/", form | {"look_back_days": 7, "every_hours": 24})
    said = finish_job(client).text
    assert "3,000 rows imported" in said
    url = sa.make_url(postgres_url)
    mistakes = {
        url.set(password=wrong): "password authentication failed",
        url.set(database=PASSWORD): "***",
    }
    for mistake, cause in mistakes.items():
        monkeypatch.setenv("CALLSHEET_SOURCE_DWH", mistake.render_as_string(hide_password=False))
        client.post(f"/data/sources/{DataSource.objects.get().pk}/act/", {"action": "pull"})
        page = finish_job(client).text
        assert cause in page
        said += page + client.get("/data/sources/").text
        for model in (DataSource, Job, AuditEvent, Import):
            said += serializers.serialize("json", model.objects.all())
    secrets = [wrong, PASSWORD.split()[0]]
    assert not any(secret in said + caplog.text for secret in secrets)
    assert search_home(home, secrets) == []
