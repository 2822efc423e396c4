"""Random, unruly input tables whose times crowd round the edges of windows."""

import numpy as np
import pandas as pd

from tests.panels import MONDAY

START = pd.Timestamp(MONDAY)
ACCOUNTS = [f"a{number}" for number in range(25)]
TEXTS = ["Thanks, all good", "How do I add a user?", "It is broken", "We may cancel", None]


def make_world(seed, deciding):
    random = np.random.default_rng(seed)

    def pick(choices, size):
        return pd.Series(random.choice(np.array(choices, object), size))

    def moments(size, blank=0.0, days=(-260, 50)):
        edges = random.choice([0, -7, -14, -28, -30, -60, -90, -182], size)
        day = np.where(random.random(size) < 0.15, edges, random.integers(*days, size))
        second = random.choice([0, -1, 1, 40_000], size)
        times = pd.Series(START + pd.to_timedelta(day * 86_400 + second, "s"))
        return times.mask(random.random(size) < blank)

    def after(times, blank):
        waits = pd.to_timedelta(random.integers(0, 90 * 24, len(times)), "h")
        return (times + waits).mask(random.random(len(times)) < blank)

    def table(size, **columns):
        # Skewed, so that some accounts are busy and others nearly silent.
        accounts = np.array(ACCOUNTS)[(random.random(size) ** 3 * len(ACCOUNTS)).astype(int)]
        return pd.DataFrame({"account_id": accounts, **columns})

    opened, started, ordered = moments(150), moments(90, days=(-500, 50)), moments(900)
    changed = moments(260, days=(-500, 50))
    tables = {
        "subscription_changes": table(
            260,
            subscription_id=pick(["x", "y"], 260),
            changed_at=changed,
            status=pick(["active"] * 6 + ["trial", "past_due", "paused", "cancelled"], 260),
            plan=pick(["basic", "pro"], 260),
            mrr=random.integers(1, 50, 260),
            seats=random.integers(1, 9, 260),
            renews_at=after(changed, 0.2),
            ends_at=after(changed, 0.85),
        ),
        "subscriptions": table(
            90,
            subscription_id=[f"s{number}" for number in range(90)],
            started_at=started,
            notice_at=after(started, 0.8),
            ended_at=after(after(after(started, 0.5), 0), 0),
            expires_at=after(started, 0.7) + pd.Timedelta(days=200),
            mrr=random.integers(1, 50, 90),
            interval_months=pick([1, 12], 90),
        ),
        "orders": table(
            900,
            ordered_at=ordered,
            amount=random.integers(-10, 90, 900),
            promised_at=after(ordered, 0.1),
            delivered_at=after(ordered, 0.1),
        ),
    }
    changes = tables["subscription_changes"]
    changes["subscription_id"] += changes["account_id"]
    tables["subscription_changes"] = changes.drop_duplicates(["subscription_id", "changed_at"])
    return {
        deciding: tables[deciding],
        "usage": table(
            2500,
            occurred_at=moments(2500),
            user_id=pick(["u1", "u1", "u1", "u2", "u3", "u4", None], 2500),
            event=pick(["login", "export", "share", None], 2500),
            source=pick(["web", "ios"], 2500),
            count=random.integers(0, 5, 2500),
        ),
        "tickets": table(
            150,
            created_at=opened,
            resolved_at=after(opened, 0.2),
            priority=pick(["low", "urgent", None], 150),
            text=pick(TEXTS, 150),
        ),
        "notes": table(100, written_at=moments(100), text=pick(TEXTS[:-1], 100)),
        "payments": table(
            300,
            attempted_at=moments(300),
            status=pick(["paid", "paid", "failed"], 300),
            amount=random.integers(1, 90, 300),
        ),
    }
