import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.core import mail
from django.template import Context, Template
from django.urls import reverse

from accounts.core.calendar import WEEK
from monitoring.core.result import Finding
from monitoring.models.alerts import Alert
from monitoring.selectors.alerts import read_open_alerts
from monitoring.services.alerts import sync_alerts
from monitoring.services.delivery import deliver_alerts
from monitoring.templatetags.charts import Chart
from tests.panels import MONDAY
from tests.team import sign_in

DRIFT = Finding("feature_drift", "Seats moved in <b>x</b>.", "Look.", "<b>x</b>")
FAULT = Finding("usage_missing", "No usage from ios.", "Repair it.", "ios", holds=True)


def find(weeks, *findings):
    sync_alerts([DRIFT.kind, FAULT.kind], findings, MONDAY + weeks * WEEK)


@pytest.fixture
def webhook(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if server.status == 200:
                server.posts.append(body)
            self.send_response(server.status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.status = [], 200
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv(
            "CALLSHEET_ALERT_URLS", f"nonsense json://127.0.0.1:{server.server_port}/secret"
        )
        yield server
        server.shutdown()


def test_an_alert_is_raised_once_resolved_when_its_cause_ends_and_can_come_back(db):
    find(0, DRIFT)
    find(1, DRIFT)
    find(0)  # Running an earlier week says nothing about a later one.
    assert [(one.week, one.last_week) for one in read_open_alerts()] == [(MONDAY, MONDAY + WEEK)]
    find(2)
    assert not read_open_alerts()
    find(3, DRIFT)
    assert (Alert.objects.count(), read_open_alerts().count()) == (2, 1)


def test_a_lead_may_resolve_a_warning_for_as_long_as_it_lasts_but_no_fault(team):
    find(0, DRIFT, FAULT)
    client = sign_in(team.lead)
    page = client.get(reverse("alerts")).text
    assert "Seats moved in &lt;b&gt;x" in page
    assert "<b>x" not in page
    for alert in Alert.objects.all():
        client.post(reverse("acknowledge_alert", args=[alert.pk]))
        client.post(reverse("resolve_alert", args=[alert.pk]))
    assert [(one.slice, one.acknowledged_by) for one in read_open_alerts()] == [("ios", team.lead)]
    for week in (1, 2):
        find(week, DRIFT)
    assert not read_open_alerts()


def test_each_address_gets_an_alert_once_and_a_failed_send_is_tried_again(team, settings, webhook):
    settings.MAIL_CONFIGURED, webhook.status = True, 500
    find(0, DRIFT, FAULT)
    deliver_alerts()
    webhook.status = 200
    deliver_alerts()
    deliver_alerts()
    assert sorted(one.to for one in mail.outbox) == [["admin@example.com"], ["lead@example.com"]]
    [post] = webhook.posts
    assert all(
        one.message in post["message"] and one.message in mail.outbox[0].body
        for one in (DRIFT, FAULT)
    )
    assert "secret" not in str(Alert.objects.values())

    find(1, DRIFT, FAULT)  # The fault now stops another week's list.
    deliver_alerts()
    assert FAULT.message in webhook.posts[1]["message"]
    assert DRIFT.message not in webhook.posts[1]["message"]


def test_a_chart_keeps_a_name_as_text():
    name = '</script><a href="https://example.com">x</a>'
    chart = Chart(name, "", name, "Rows", [{"x": [name], "y": [float("nan")], "name": name}])
    page = Template("{% load charts %}{% chart c %}").render(Context({"c": chart}))
    figure = json.loads(page.split('application/json">')[1].split("</script>")[0])
    assert "<a " not in page + str(figure)
    assert figure["data"][0]["y"] == [None]
