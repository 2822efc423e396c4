from datetime import date, timedelta
from pathlib import Path

import pandas as pd
import pytest

from tests.panels import MONDAY, panel_of, read_csv, rows_of

CASES = Path(__file__).parent.parent / "cases"
CHANGES = "account_id,subscription_id,changed_at,status,mrr,ends_at,end_kind"
ANCHOR = "anchor,x,2026-08-03,active,1,,"


def changes(*rows):
    return {"subscription_changes": "\n".join([CHANGES, *rows, ANCHOR])}


@pytest.mark.parametrize("case", ["subscription_labels", "order_labels"])
def test_the_worked_cases(command, case):
    command("import_data", CASES / case)
    found = read_csv(command("export", "labels", "--week", MONDAY)).set_index("account_id")["label"]
    expected = read_csv((CASES / f"{case}.expected.csv").read_text()).set_index("account_id")[
        "label"
    ]
    assert found.to_dict() == expected[expected != "out"].to_dict()


def test_outcomes_tell_the_zeros_apart():
    table = (CASES / "subscription_labels" / "subscription_changes.csv").read_text()
    outcomes = rows_of({"subscription_changes": table})["outcome"]
    assert outcomes[["stays", "cancels", "card_failed", "drops_one", "changes_plan"]].tolist() == [
        *("stayed", "cancelled", "involuntary", "downsized", "stayed")
    ]


@pytest.mark.parametrize(("days", "known"), [(34, False), (35, True)])
def test_a_label_is_unknown_until_window_and_grace_have_passed(days, known):
    tables = changes("a,1,2025-01-01,active,9,,", "a,1,2026-03-03,cancelled,0,,")
    assert rows_of(tables, as_of=MONDAY + timedelta(days))["label"].notna().tolist() == [known]


def test_a_label_is_unknown_while_the_data_stops_short():
    table = f"{CHANGES}\na,1,2025-01-01,active,9,,\nb,2,2026-03-25,active,9,,"
    assert rows_of({"subscription_changes": table})["label"].isna().tolist() == [True]


@pytest.mark.parametrize(("withdrawn", "label"), [("2026-04-05", 0), ("2026-04-06", 1)])
def test_a_long_notice_counts_unless_withdrawn_before_the_label_matures(withdrawn, label):
    tables = changes(
        "a,1,2025-01-01,active,9,,",
        "a,1,2026-03-10,active,9,2026-07-01,",
        f"a,1,{withdrawn},active,9,,",
    )
    assert rows_of(tables).loc["a", "label"] == label


@pytest.mark.parametrize(("churn_date", "label"), [("effective", 0), ("notice", 1)])
def test_a_short_notice_is_dated_by_the_setting(churn_date, label):
    tables = changes("a,1,2025-01-01,active,9,,", "a,1,2026-03-28,active,9,2026-04-10,")
    assert rows_of(tables, churn_date=churn_date).loc["a", "label"] == label


def test_awkward_logs():
    rows = rows_of(
        changes(
            "lapses,1,2025-01-01,active,9,,",
            "lapses,1,2026-03-05,active,9,2026-03-15,",
            "pauses,2,2025-01-01,active,9,,",
            "pauses,2,2026-03-05,paused,9,,",
            "reactivated,3,2025-01-01,active,9,,",
            "reactivated,3,2026-03-05,cancelled,0,,",
            "reactivated,3,2026-03-09,active,9,,",
            "retrial,4,2025-01-01,active,9,,",
            "retrial,4,2026-03-05,cancelled,0,,",
            "retrial,4,2026-03-06,trial,0,,",
            "dumped_daily,5,2025-01-01,active,9,,",
            "dumped_daily,5,2026-02-01,cancelled,0,,",
            "dumped_daily,5,2026-03-05,cancelled,0,,",
            "ends_later,6,2025-01-01,active,9,,",
            "ends_later,6,2026-02-20,cancelled,9,2026-03-20,",
            "changed_mind,7,2025-01-01,active,9,,",
            "changed_mind,7,2026-02-10,cancelled,9,2026-03-20,",
            "changed_mind,7,2026-02-12,active,9,,",
            "second_spell,8,2025-01-01,active,9,,",
            "second_spell,8,2025-06-01,cancelled,0,,",
            "second_spell,8,2026-01-01,active,9,,",
        )
    )
    assert rows["label"].to_dict() == {
        **{"lapses": 1, "pauses": 0, "reactivated": 0, "retrial": 1},
        **{"changed_mind": 0, "second_spell": 0},
    }
    assert rows.loc["changed_mind", "value"] == 108


def test_a_current_state_table_is_judged_by_its_dates_alone():
    table = """
        account_id,started_at,status,notice_at,ended_at,expires_at,trial_ends_at,end_kind,mrr
        rewritten,2025-01-01,cancelled,,2026-03-10,,,,0
        gave_notice,2025-01-01,cancelled,2026-02-20,2026-03-10,,,,10
        long_notice,2025-01-01,cancelled,2026-03-10,2026-07-01,,,,10
        lapses,2025-03-20,,,,2026-03-20,,,10
        renews,2025-03-20,,,,2026-03-20,,,10
        renews,2026-03-24,,,,2027-03-24,,,10
        renews_late,2025-03-20,,,,2026-03-20,,,10
        renews_late,2026-03-26,,,,2027-03-26,,,10
        ends_on_monday,2025-03-02,,,,2026-03-02,,,10
        in_trial,2026-02-25,active,,,,2026-03-11,,10
        never_paid,2026-01-01,cancelled,,2026-01-10,,2026-01-15,,10
        card_failed,2025-01-01,cancelled,,2026-03-10,,,involuntary,10
        anchor,2026-08-03,active,,,,,,10
    """
    paid = "account_id,attempted_at,status,amount\nrewritten,2026-02-01,paid,50"
    rows = rows_of({"subscriptions": table, "payments": paid})
    assert rows["label"].to_dict() == {
        **{"rewritten": 1, "long_notice": 1, "lapses": 1, "renews": 0, "renews_late": 1},
        **{"ends_on_monday": 1, "card_failed": 0},
    }
    assert rows.loc["rewritten", "value"] == 600


def test_renewal_dates_come_from_the_start_and_the_interval():
    table = """
        account_id,started_at,interval_months
        monthly,2025-01-31,1
        annual,2024-03-20,12
        today,2025-03-02,12
    """
    renewals = rows_of({"subscriptions": table})["renews_on"].dt.strftime("%F").to_dict()
    assert renewals == {"monthly": "2026-03-31", "annual": "2026-03-20", "today": "2026-03-02"}


def test_every_snapshot_is_monday_midnight_local_across_a_clock_change():
    # New York moves from UTC-5 to UTC-4 on 8 March 2026.
    tables = {
        "subscription_changes": """
            account_id,changed_at,status
            before_first,2026-03-02T04:59:59Z,active
            at_first,2026-03-02T05:00:00Z,active
            before_second,2026-03-09T03:59:59Z,active
            at_second,2026-03-09T04:00:00Z,active
        """
    }
    with panel_of(tables, timezone="America/New_York") as panel:
        rows = panel.read_rows([MONDAY, date(2026, 3, 9)])
    assert rows.groupby("week")["account_id"].apply(set).tolist() == [
        {"before_first"},
        {"before_first", "at_first", "before_second"},
    ]


def test_an_order_of_zero_value_counts():
    table = """
        account_id,ordered_at,amount
        a,2026-02-01,0
        a,2026-02-02,0
        a,2026-03-10,0
        anchor,2026-08-03,5
    """
    assert rows_of({"orders": table})["label"].to_dict() == {"a": 0}


def test_a_dated_table_hides_labels_whose_window_is_still_open():
    table = pd.DataFrame({"account_id": ["a"], "snapshot_date": ["2026-03-02"], "churned": ["1"]})
    assert rows_of({"snapshots": table}, as_of=date(2026, 3, 31))["label"].isna().all()
    assert rows_of({"snapshots": table}, as_of=date(2026, 4, 1))["label"].tolist() == [1]
