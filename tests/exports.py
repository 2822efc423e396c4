"""A simulated company's data as Stripe's dashboard and Zendesk export it."""

import numpy as np
import pandas as pd

from accounts.core.simulation import simulate


def write_exports(folder, end, **options):
    """Write the three files, and return their paths. Zendesk knows only names and addresses."""
    tables = simulate(current_state=True, end=end, **options)
    accounts = tables["accounts"].set_index("account_id")
    layouts = {
        "subscriptions.csv": lay_out_subscriptions(tables["subscriptions"], accounts, end),
        "unified_payments.csv": lay_out_payments(tables["payments"], accounts),
        "export-2026-01-05-0910-42.csv": lay_out_tickets(tables["tickets"], accounts),
    }
    for name, columns in layouts.items():
        pd.DataFrame(columns).to_csv(folder / name, index=False)
    return [folder / name for name in layouts]


def spell_minutes(times):
    return times.dt.strftime("%Y-%m-%d %H:%M")


def lay_out_subscriptions(rows, accounts, end):
    is_over, seats = rows["status"] == "cancelled", rows["seats"].fillna(1).astype(int)
    reasons = {"voluntary": "cancellation_requested", "involuntary": "payment_failed"}
    period_ends = rows["ended_at"].fillna(pd.Timestamp(end) + pd.Timedelta(days=14))
    return {
        "id": rows["subscription_id"],
        "Customer ID": "cus_" + rows["account_id"],
        "Customer Name": rows["account_id"].map(accounts["name"]),
        "Customer Email": rows["account_id"].map(accounts["email"]),
        "Plan": "price_" + rows["plan"].str.replace(" ", "_"),
        "Product": rows["plan"],
        "Quantity": seats,
        "Currency": "usd",
        "Interval": np.where(rows["interval_months"] == 12, "year", "month"),
        "Amount": (rows["mrr"] * rows["interval_months"] / seats).map("{:.2f}".format),
        "Status": rows["status"].replace({"cancelled": "canceled", "trial": "trialing"}),
        "Created (UTC)": spell_minutes(rows["started_at"]),
        "Start Date (UTC)": spell_minutes(rows["started_at"]),
        "Current Period End (UTC)": spell_minutes(period_ends),
        "Trial End (UTC)": spell_minutes(rows["trial_ends_at"]),
        "Canceled At (UTC)": spell_minutes(rows["notice_at"].fillna(rows["ended_at"][is_over])),
        "Cancel At Period End": "false",
        "Ended At (UTC)": spell_minutes(rows["ended_at"].where(is_over)),
        "Cancellation Reason": rows["end_kind"].map(reasons),
    }


def lay_out_payments(rows, accounts):
    amounts = rows["amount"].map("{:.2f}".format)
    return {
        "id": rows["payment_id"].str.replace("pay_", "ch_"),
        "Created date (UTC)": rows["attempted_at"].dt.strftime("%Y-%m-%d %H:%M:%S"),
        "Amount": amounts,
        "Amount Refunded": amounts.where(rows["status"] == "refunded", "0.00"),
        "Currency": "usd",
        "Converted Amount": amounts,
        "Converted Currency": "usd",
        "Status": rows["status"].str.title(),
        "Customer ID": "cus_" + rows["account_id"],
        "Customer Email": rows["account_id"].map(accounts["email"]),
        "Card Last4": "4242",
        "Invoice ID": rows["invoice_id"],
    }


def lay_out_tickets(rows, accounts):
    emails = rows["account_id"].map(accounts["email"])
    return {
        "Id": range(1, len(rows) + 1),
        "Requester email": emails,
        "Requester domain": emails.str.replace(r".*@", "", regex=True),
        "Organization": rows["account_id"].map(accounts["name"]),
        "Subject": rows["text"],
        "Status": np.where(rows["resolved_at"].isna(), "Open", "Solved"),
        "Priority": rows["priority"].str.title(),
        "Created at": spell_minutes(rows["created_at"]),
        "Solved at": spell_minutes(rows["resolved_at"]),
        "Satisfaction Score": "Not Offered",
    }
