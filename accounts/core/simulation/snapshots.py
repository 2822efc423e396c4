"""The `snapshots` table that a company's own analyst might build from its records."""

from collections import deque
from datetime import timedelta

import pandas as pd

from accounts.core.simulation.book import Tables
from accounts.core.simulation.oracle import GRACE_DAYS

HISTORY_WEEKS = 12


class Analyst:
    """Reads each week's rows, and remembers only the last twelve weeks' counts."""

    def __init__(self) -> None:
        self.weeks: deque[pd.DataFrame] = deque(maxlen=HISTORY_WEEKS)
        self.accounts = pd.DataFrame()
        self.contracts = pd.DataFrame()

    def read(self, week: Tables) -> None:
        usage, tickets, payments = week["usage"], week["tickets"], week["payments"]
        counts = {
            "events": usage.groupby("account_id")["count"].sum(),
            "logins": usage["account_id"][usage["event"] == "login"].value_counts(),
            "users": usage.groupby("account_id")["user_id"].nunique(),
            "tickets": tickets["account_id"].value_counts(),
            "urgent": tickets["account_id"][tickets["priority"] == "urgent"].value_counts(),
            "failed": payments["account_id"][payments["status"] == "failed"].value_counts(),
        }
        self.weeks.append(pd.DataFrame(counts).fillna(0))
        self.accounts = pd.concat([self.accounts, week["accounts"].set_index("account_id")])
        changes = week["subscription_changes"].dropna(subset="seats").set_index("account_id")
        contracts = pd.concat([self.contracts, changes])
        self.contracts = contracts[~contracts.index.duplicated(keep="last")]

    def describe(self, truth: pd.DataFrame, end: pd.Timestamp) -> pd.DataFrame:
        """A row an account of one Monday's `truth`; `churned` is blank if unknown at `end`."""
        ids = pd.Index(truth["account_id"])
        monday = truth["week"].max()
        weeks = [week.reindex(ids, fill_value=0) for week in self.weeks]
        month, quarter = sum(weeks[-3:], weeks[-4]), sum(weeks[1:], weeks[0])
        accounts, contracts = self.accounts.loc[ids], self.contracts.loc[ids]
        mature = truth["week"] + timedelta(days=30 + GRACE_DAYS) <= end
        frame = {
            "snapshot_date": truth["week"].array,
            "churned": truth["would_leave"].astype("Int64").where(mature).array,
            "value": truth["value"].array,
            "plan": contracts["plan"],
            "seats": contracts["seats"],
            "region": accounts["region"],
            "tenure_days": (monday - accounts["created_at"]).dt.days,
            "days_to_renewal": (contracts["renews_at"] - monday).dt.days,
            "events_last_4_weeks": month["events"],
            "events_last_12_weeks": quarter["events"],
            "usage_trend": (3 * month["events"] / quarter["events"]).round(2),
            "logins_last_4_weeks": month["logins"],
            "weekly_active_users": month["users"] / 4,
            "tickets_last_4_weeks": month["tickets"],
            "urgent_tickets_last_12_weeks": quarter["urgent"],
            "failed_payments_last_12_weeks": quarter["failed"],
        }
        return pd.DataFrame(frame, index=ids).reset_index()
