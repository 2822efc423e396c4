"""Drafting, storing and releasing a week's list."""

from dataclasses import dataclass
from datetime import timedelta

import pandas as pd
from django.db import transaction

from accounts.core.store import Store
from accounts.selectors.settings import read_today
from accounts.services.audit import record_event
from scoring.core.panel.base import Panel
from scoring.core.policy import Policy
from scoring.core.report import describe_limits
from scoring.core.week import ScoredWeek, describe_shortfall, draft_week
from scoring.models.registry import ModelVersion
from scoring.models.runs import HoldoutAssignment, Prediction, Run, Snapshot
from scoring.selectors.episodes import read_episode_exclusions, read_families
from scoring.selectors.queue import read_exclusions
from scoring.selectors.snapshots import SCORE_COLUMNS
from scoring.services.predictions import add_unknown_accounts, insert_predictions, write_snapshot
from scoring.services.queue import open_list
from scoring.services.runs import finish_run
from scoring.services.steering import Steering


@dataclass(frozen=True)
class Draft:
    """A list that nobody can see yet. `accounts` has a row for every scored account."""

    scored: ScoredWeek
    accounts: pd.DataFrame
    model: ModelVersion
    policy: Policy
    currency: str
    notes: list[str]

    def select_arm(self, arm: str) -> pd.DataFrame:
        return self.accounts[self.accounts["arm"] == arm]


def draft(panel: Panel, store: Store, steering: Steering, model: ModelVersion) -> Draft:
    scored, policy, families = steering.scored, steering.policy, read_families()
    # A run for today also knows who has left today; one for a past date sees nothing from it on.
    known_until = panel.as_of + timedelta(panel.as_of == read_today(panel.settings))
    exclusions = {
        **read_episode_exclusions(scored.week, policy, families),
        **dict.fromkeys(panel.find_leavers(scored.rows, known_until), Prediction.Exclusion.LEFT),
        **read_exclusions(scored.week),
    }
    reasons = {account: str(why) for account, why in exclusions.items()}
    currency = store.currency(panel.settings)
    accounts = draft_week(scored, policy, reasons, families, currency)
    notes = [*describe_limits(model.report), *steering.notes, *describe_shortfall(accounts, policy)]
    return Draft(scored, accounts, model, policy, currency, notes)


def store_draft(run: Run, draft: Draft, store: Store) -> None:
    """Replace whatever an earlier attempt stored. None of it shows until the run is released."""
    rows = draft.scored.rows
    path = write_snapshot(rows[SCORE_COLUMNS].join(draft.scored.features))
    snapshot = {
        "model": draft.model,
        "sha256": path.stem,
        "import_ids": list(store.import_ids),
        "population": len(rows),
        "usual_risk": rows["risk"].mean() if rows["risk"].notna().any() else None,
        "currency": draft.currency,
    }
    Snapshot.objects.update_or_create(run=run, defaults=snapshot)
    run.predictions.all().delete()
    add_unknown_accounts(rows["account_id"], store)
    insert_predictions(run, draft.accounts)
    run.policy, run.notes = draft.policy.model_dump(), draft.notes


@transaction.atomic
def release(run: Run, draft: Draft) -> None:
    """Open the episodes and the list, and freeze the week: all of it or none."""
    finish_run(run, Run.Status.RELEASED)
    flagged = draft.accounts[draft.accounts["arm"] != ""]
    HoldoutAssignment.objects.bulk_create(
        HoldoutAssignment(
            run=run,
            account_id=row.account_id,
            arm=row.arm,
            probability=round(row.probability, 9),
            ends=run.week + draft.policy.episode,
        )
        for row in flagged.itertuples()
    )
    open_list(run)
    if run.override:
        record_event(run.override_by, "Released a held list", f"{run}: {run.override}")
    else:
        record_event(None, "Released a list", str(run))


@transaction.atomic
def hold(run: Run, causes: list[str]) -> None:
    finish_run(run, Run.Status.HELD)
    record_event(None, "Held a list", f"{run}: {' '.join(causes)}")
