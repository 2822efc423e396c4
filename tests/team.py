"""A fixed cast of one person a role, and released lists made without a model."""

from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.core.cache import cache
from django.test import Client
from django.utils import timezone

from accounts.core.calendar import WEEK, find_monday
from accounts.models.account import Account
from accounts.models.team import Role, User
from scoring.models.registry import Dataset, ModelVersion
from scoring.models.runs import HoldoutAssignment, Prediction, Run, Snapshot
from scoring.services.queue import open_list

PASSWORD = "correct horse battery"
REASONS = [
    {"feature": "users_30d", "group": "usage", "text": "Active users fell from 14 to 5 in 30 days"},
    {"feature": "open_tickets", "group": "support", "text": "A ticket has been open for 9 days"},
]


@pytest.fixture
def team(db):
    """`team.caller`, `.manager`, `.lead` and `.admin`, each with its role as its username."""
    cache.clear()
    return SimpleNamespace(
        **{role.name.lower(): add_person(role.name.lower(), role) for role in Role}
    )


def add_person(name, role=Role.CALLER, **fields):
    return User.objects.create_user(name, f"{name}@example.com", PASSWORD, role=role, **fields)


def sign_in(user):
    client = Client()
    client.force_login(user)
    return client


def release_list(weeks_ago=0, accounts=12, flagged=10, prefix="a", owner="", names=()):
    """Score accounts a1, a2, ... in that order, flag the first, and hold out every fifth."""
    week = find_monday(timezone.localdate()) - WEEK * weeks_ago
    dataset, _ = Dataset.objects.get_or_create(
        version="fixed", defaults={"as_of": week, "import_ids": [], "settings": {}, "summary": {}}
    )
    model, _ = ModelVersion.objects.get_or_create(
        version="fixed",
        defaults={"dataset": dataset, "algorithm": "logistic", "status": "retired"}
        | {"chosen": True, "sees_until": week, "report": {}},
    )
    run = Run.objects.create(week=week, status=Run.Status.RELEASED)
    Snapshot.objects.create(
        run=run, model=model, import_ids=[], population=accounts, usual_risk=0.03, currency="USD"
    )
    for rank in range(1, accounts + 1):
        name = names[rank - 1] if rank <= len(names) else f"Firm {prefix.upper()}{rank:03}"
        account, _ = Account.objects.get_or_create(
            id=f"{prefix}{rank}", defaults={"name": name, "owner": owner, "phone": "+1 555 0100"}
        )
        is_flagged = rank <= flagged
        Prediction.objects.create(
            run=run,
            account=account,
            risk=0.6 / (rank + 1),
            value=12_000,
            rank=rank,
            exclusion="" if is_flagged else Prediction.Exclusion.BELOW_CUT,
            call_by=week + timedelta(days=4) if is_flagged else None,
            reasons=REASONS if is_flagged else [],
        )
        if is_flagged:
            arm, probability = ("call", 0.8) if rank % 5 else ("holdout", 0.2)
            HoldoutAssignment.objects.create(
                run=run, account=account, arm=arm, probability=probability, ends=week + WEEK * 5
            )
    open_list(run)
    return run
