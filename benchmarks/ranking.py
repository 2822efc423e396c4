"""The default model against an analyst's and the simulator's oracle, on simulated companies.

    python -m benchmarks.ranking [COMPANY ...] [--accounts N] [--horizon DAYS]

Both models are trained on 70 weeks, then rank the next 12. No company here was used for tuning.
"""

import argparse
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from accounts.core.calendar import WEEK, list_mondays
from accounts.core.settings import Settings
from accounts.core.simulation import Company, Shape
from accounts.core.store import Store, store_frames
from benchmarks.baselines import fit_boosting, spell_interval
from scoring.core.calls import KEYS
from scoring.core.dataset import build_dataset, read_mature_rows
from scoring.core.panel import open_panel
from scoring.core.policy import Policy
from scoring.core.training import train_models
from scoring.core.validation.metrics import measure_diagnostics, share_top
from scoring.core.validation.replay import count_leavers, replay_policy

COMPANIES = {
    "usual": (101, date(2025, 1, 6), Shape()),
    "annual": (102, date(2024, 8, 5), Shape(annual_share=0.7, seats=12, tickets=0.6, usage=10)),
    "monthly": (103, date(2025, 4, 7), Shape(annual_share=0.1, churn=0.035, seats=3, usage=6)),
}
HISTORY_WEEKS, JUDGED_WEEKS, PLACES = 70, 12, 200
ANALYST_FEATURES = [
    *(
        f"{measure}_{days}d"
        for measure in ("events", "users", "active_days", "tickets")
        for days in (7, 30, 90)
    ),
    *("plan", "mrr", "seats", "term_months", "tenure_days", "days_to_renewal"),
]


def simulate_company(company: Company, horizon: int, folder: Path) -> tuple[Store, pd.DataFrame]:
    """Its records, and the hidden truth of each judged week."""
    steps, truths = [company.advance(HISTORY_WEEKS)], []
    for _ in range(JUDGED_WEEKS):
        truths.append(company.reveal(horizon))
        steps.append(company.advance())
    tables = {name: pd.concat([step[name] for step in steps]) for name in steps[0]}
    tables["tickets"] = tables["tickets"].drop_duplicates("ticket_id", keep="last")
    truth = pd.concat(truths).rename(columns={"risk": "oracle", "would_leave": "label"})
    truth = truth.astype({"week": "datetime64[us]", "label": float})
    return store_frames(folder, tables), truth[[*KEYS, "oracle", "label"]]


def score_weeks(store: Store, settings: Settings, first: date) -> pd.DataFrame:
    """The judged weeks' rows, with a risk from `callsheet` and from the `analyst`."""
    with open_panel(store, settings, first, first) as panel:
        training = train_models(build_dataset(panel), settings, {})
        artifact = training.artifacts[training.chosen]
        past = read_mature_rows(panel)
        known = panel.read_features(past, artifact.layout)[ANALYST_FEATURES]
    plans = {"plan": pd.CategoricalDtype(known["plan"].dropna().unique())}
    analyst = fit_boosting(known.astype(plans), past["label"], past["account_id"])
    last = first + (JUDGED_WEEKS - 1) * WEEK
    with open_panel(store, settings, last, last) as panel:
        rows = panel.read_rows(list_mondays(first, last))
        features = panel.read_features(rows, artifact.layout)
    print(f"  Callsheet chose {training.chosen}")
    return rows.drop(columns="label").assign(
        callsheet=artifact.score(rows, features)["risk"],
        analyst=analyst(features[ANALYST_FEATURES].astype(plans)),
    )


def report_precision(rows: pd.DataFrame) -> None:
    """`Expected` counts each listed account's true risk, so it is free of the outcomes' luck."""
    names = ("analyst", "callsheet", "oracle")
    tops = {name: share_top(rows["week"], rows[name].to_numpy(), PLACES) for name in names}
    for title, column in (("Precision", "label"), ("Expected precision", "oracle")):
        hits = {name: top * rows[column].to_numpy() for name, top in tops.items()}
        each = ", ".join(f"{name} {hits[name].sum() / tops[name].sum():.3f}" for name in names)
        ratio = spell_ratio(hits["callsheet"], hits["analyst"], rows["account_id"])
        share = hits["callsheet"].sum() / hits["oracle"].sum()
        print(f"  {title} at {PLACES}: {each}; {ratio} times the analyst, {share:.0%} of oracle")
    error = measure_diagnostics(rows, rows["callsheet"].to_numpy())["calibration_error"]
    print(f"  Calibration error {error:.4f}")
    large = rows["value"] >= rows["value"].quantile(0.9)
    for title, weights in ((f"Top {PLACES}", tops["callsheet"]), ("Largest tenth", large)):
        risk, churn = np.average(rows[["callsheet", "label"]], 0, weights)
        print(f"  {title}: mean risk {risk:.4f}, real churn {churn:.4f}")


def spell_ratio(ours: np.ndarray, theirs: np.ndarray, accounts: pd.Series) -> str:
    return spell_interval(lambda weights: weights @ ours / (weights @ theirs), accounts, ".2f")


def report_revenue(rows: pd.DataFrame, policy: Policy) -> None:
    def replay(name: str) -> float:
        scored = rows.assign(score=rows[name], risk=rows[name])
        return count_leavers(replay_policy(scored, policy, {}))["revenue"]

    top = count_leavers(rows.sort_values("analyst").groupby("week").tail(PLACES))["revenue"]
    ours = replay("callsheet")
    print(
        f"  Leaving revenue reached: {ours / count_leavers(rows)['revenue']:.0%}, which is "
        f"{ours / top:.2f} times the analyst's top {PLACES}, and {ours / replay('analyst'):.2f} "
        "times the analyst's risks under our policy"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("companies", nargs="*", default=COMPANIES, help=", ".join(COMPANIES))
    parser.add_argument("--accounts", type=int, default=10_000)
    parser.add_argument("--horizon", type=int, default=30)
    options = parser.parse_args()
    settings = Settings(horizon_days=options.horizon, holdout_share=0, capacity=PLACES)
    for name in options.companies:
        seed, start, shape = COMPANIES[name]
        print(f"{name}: {options.accounts:,} simulated accounts, {options.horizon}-day horizon")
        company = Company(options.accounts, seed=seed, start=start, shape=shape)
        with TemporaryDirectory() as folder:
            store, truth = simulate_company(company, options.horizon, Path(folder))
            rows = score_weeks(store, settings, start + HISTORY_WEEKS * WEEK).merge(truth, on=KEYS)
        report_precision(rows)
        report_revenue(rows, Policy.from_settings(settings))


if __name__ == "__main__":
    main()
