from django.urls import reverse

from accounts.models.audit import AuditEvent
from scoring.services.discarding import discard_list
from tests.team import sign_in


def test_the_audit_trail_names_who_asked_for_a_challenger(team):
    sign_in(team.lead).post(reverse("train_challenger"))
    assert AuditEvent.objects.get(action="Asked for a challenger").user == team.lead


def test_pages_open_once_the_only_list_is_discarded(run, team, caller):
    discard_list(run, "The wrong export", team.lead)
    assert "has to be made again" in caller.get(reverse("calls")).text
    lead = sign_in(team.lead)
    queue = ("team", "watchlist", "accounts", "notices", "holdout")
    results = ("overview", "data_health", "impact", "capacity", "retention", "budget")
    for url in [*map(reverse, queue + results), reverse("account", args=["a1"])]:
        assert lead.get(url).status_code == 200
