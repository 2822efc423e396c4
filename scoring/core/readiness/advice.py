"""What to tell someone about the data that they have, and have not, imported."""

from accounts.core.settings import Settings
from accounts.core.store import Store

GAINS = {
    "usage": "Falling use and a main user gone quiet, which are often the earliest signs.",
    "tickets": "Open, urgent and repeated tickets, as signs and as reasons to call.",
    "payments": "Failed payments and falling spend, and a value for accounts that have no price.",
    "accounts": "Names, owners and phone numbers on the list, so that calls get through.",
    "subscription_changes": "Past plans, seats and prices, so that a downgrade counts as a sign.",
    "accounts.phone": "A number to call.",
    "accounts.owner": "Each call assigned to the account's owner.",
    "usage.user_id": "Active users and seat use, and not only events.",
    "usage.source": "A held list when one source, such as the iOS app, stops sending.",
    "orders.amount": "Ranking by the revenue at risk, and falling spend as a sign.",
    "snapshots.value": "Ranking by the revenue at risk.",
    "snapshots.snapshot_date": "A test on later weeks, which shows better how the list will do.",
    "subscriptions.notice_at": "Customers who have already given notice kept off the list.",
}
USEFUL = {
    "subscription": ("usage", "tickets", "payments", "accounts", "subscription_changes"),
    "orders": ("usage", "tickets", "accounts"),
    "table": ("accounts",),
}
UNDATED = {"accounts": ("region", "segment"), "subscriptions": ("plan", "mrr", "seats")}
PRICES = {"mrr", "arr", "price", "unit_price"}


def define_churn(kind: str, settings: Settings) -> str:
    days = settings.horizon_days
    if kind == "orders":
        return (
            f"A regular ordered on 2 or more days in the last 60. One who then orders nothing for "
            f"{days} days has left."
        )
    if kind == "table":
        return "An account has left when its churned column says so. Blank rows are scored."
    return (
        f"A paying account has left when it cancels its last subscription within {days} days and "
        f"starts no other within {settings.grace_days}. Failed payments, downgrades and trials do "
        "not count."
    )


def list_missing(store: Store) -> dict[str, str]:
    absent = [table for table in USEFUL[store.kind] if table not in store.tables]
    for name in GAINS:
        table, _, column = name.partition(".")
        if column and table in store.tables and column not in _list_columns(store, table):
            absent.append(name)
    missing = {name: GAINS[name] for name in absent}
    if store.kind == "subscription" and not PRICES & _list_columns(store, store.deciding_table):
        missing[f"{store.deciding_table}.mrr"] = GAINS["snapshots.value"]
    return missing


def describe_blank_kinds(ends: int, blank: int) -> list[str]:
    if not blank:
        return []
    return [
        f"{blank:,} of {ends:,} ended subscriptions have no end_kind, and count as voluntary. If "
        "some were failed payments, say so in that column: a call would not have saved those."
    ]


def describe_undated(store: Store, settings: Settings) -> list[str]:
    fixed = {name.rpartition(".")[2] for name in settings.fixed_columns}
    names = [name for batch in store.batches for name in batch.undated]
    for table, columns in UNDATED.items():
        held = _list_columns(store, table)
        held |= {"mrr"} if held & PRICES else set()
        if table in ("accounts", store.deciding_table):
            names += [column for column in columns if column in held]
    if store.kind == "table" or not (names := [n for n in dict.fromkeys(names) if n not in fixed]):
        return []
    return [
        f"These columns hold only today's value: {', '.join(names)}. Systems rewrite such columns "
        "when a customer cancels, so the model uses each only from the day it was imported. If one "
        "never changes, list it in the fixed_columns setting."
    ]


def _list_columns(store: Store, table: str) -> set[str]:
    return {name for batch in store.batches if batch.table == table for name in batch.columns}
