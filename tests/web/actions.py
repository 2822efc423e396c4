"""What the pages send, as the browser sends it."""

from uuid import uuid4

from django.urls import reverse

from scoring.models.queue import ListEntry


def find_entry(account_id):
    return ListEntry.objects.filter(account=account_id).last()


def act(client, account_id, url, **values):
    """Post from the account's row on My calls."""
    headers = {"HX-Request": "true", "HX-Target": f"entry-{find_entry(account_id).pk}"}
    return client.post(url, values, headers=headers)


def log(client, account_id, result="reached", key=None):
    url = reverse("log_outcome", args=[find_entry(account_id).pk])
    return act(client, account_id, url, result=result, key=key or uuid4().hex)


def add_details(client, account_id, **values):
    call = find_entry(account_id).treatments.latest("id")
    return act(client, account_id, reverse("call_details", args=[call.pk]), **values)


def log_in_full(client, user, account_id, **values):
    form = {"key": uuid4().hex, "result": "reached", "called_on": "2026-03-04", "caller": user.pk}
    return client.post(reverse("log_call", args=[account_id]), form | values)


def list_shown(client, **query):
    return [row.entry.account_id for row in client.get(reverse("calls"), query).context["rows"]]
