"""The neural challengers against the default model, and the weekly chances against what came true.

    python -m benchmarks.neural [--accounts N] [--encoder NAME_OR_FOLDER]

Every model is trained on 70 weeks of one simulated company, then ranks the next 12.
"""

import argparse
import time
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from accounts.core.calendar import WEEK, list_mondays
from accounts.core.settings import Settings
from accounts.core.simulation import Company
from accounts.core.store import store_frames
from benchmarks.ranking import COMPANIES, HISTORY_WEEKS, JUDGED_WEEKS, PLACES, spell_ratio
from scoring.core.artifact import Artifact
from scoring.core.calls import KEYS
from scoring.core.dataset import build_dataset
from scoring.core.neural import DEFAULT_ENCODER
from scoring.core.neural.sentences import name_encoder
from scoring.core.neural.training import train_transformer
from scoring.core.outlook import WEEKS
from scoring.core.outlook.curves import anchor_rates, count_weeks_left, spread_chances
from scoring.core.outlook.follow_up import follow_rows, read_follow_up
from scoring.core.outlook.model import OutlookModel, fit_outlook, sample_follow_up
from scoring.core.outlook.watch import BANDS, find_band
from scoring.core.panel import open_panel
from scoring.core.panel.events import EventPanel
from scoring.core.training import train_models
from scoring.core.validation.metrics import measure_auc, measure_diagnostics, share_top

SETTINGS = Settings()
SPANS = {"1": (0, 1), "2-3": (1, 3), "4-6": (3, 6), "7-12": (6, 12)}


def train_all(panel: EventPanel, encoder: str) -> tuple[dict[str, Artifact], OutlookModel]:
    def note(name: str) -> None:
        clock.append(time.process_time())
        print(f"  {name}: {clock[-1] - clock[-2]:.0f} CPU seconds", flush=True)

    clock = [time.process_time()]
    dataset = build_dataset(panel)
    ordinary = train_models(dataset, SETTINGS, {})
    note(f"default ({ordinary.chosen})")
    rows = sample_follow_up(read_follow_up(panel).assign(stands_for=1.0))
    outlook = fit_outlook(rows, panel.read_features(rows, dataset.layout), dataset.names)
    note("hazards and downsizing")
    transformer = train_transformer(panel, dataset, ordinary, {})
    note("transformer, on top of the default")
    reread = train_models(build_dataset(panel, text_encoder=name_encoder(encoder)), SETTINGS, {})
    note(f"sentence encoder ({reread.chosen})")
    trained = {"default": ordinary, "transformer": transformer, "sentence encoder": reread}
    return {name: one.artifacts[one.chosen] for name, one in trained.items()}, outlook


def report_ranking(rows: pd.DataFrame, risks: dict[str, np.ndarray]) -> None:
    """`expected` counts each listed account's true risk, so it is free of the outcomes' luck."""
    tops = {name: share_top(rows["week"], risk, PLACES) for name, risk in risks.items()}
    hits = {name: top * rows["oracle"].to_numpy() for name, top in tops.items()}
    table = {
        name: {
            "precision": np.average(rows["label"], weights=top),
            "expected": hits[name].sum() / top.sum(),
            "times default": spell_ratio(hits[name], hits["default"], rows["account_id"]),
        }
        | measure_diagnostics(rows, risks[name])
        for name, top in tops.items()
    }
    print(pd.DataFrame(table).T.to_string(float_format="{:.4f}".format))


def report_timing(rows: pd.DataFrame, rates: dict[str, np.ndarray]) -> None:
    last, left = rows["at_risk"].to_numpy()[:, None] - 1, rows[["left_on"]].notna().to_numpy()
    events, at_risk = (np.arange(WEEKS) == last) & left, np.arange(WEEKS) <= last
    for name, rate in rates.items():
        hazards, parts = -np.expm1(-rate), []
        for span, (first, end) in SPANS.items():
            real, told = (one[:, first:end][at_risk[:, first:end]] for one in (events, hazards))
            parts.append(f"{span}: {measure_auc(real, told):.3f}, {real.sum() / told.sum():.2f}")
        print(f"  {name}; weeks: AUC, leavers for each foretold; {'; '.join(parts)}")
    weeks_left = count_weeks_left(spread_chances(rates["hazard model"]))
    listed = rows.assign(band=[find_band(weeks).name for weeks in weeks_left])
    listed = listed[(share_top(rows["week"], rates["flat"][:, 0], PLACES) > 0) & left[:, 0]]
    for band in BANDS:
        weeks = listed["at_risk"][listed["band"] == band.name]
        print(f"  {band.name}: {len(weeks)} top rows that left, in median week {weeks.median()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accounts", type=int, default=4000)
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    options = parser.parse_args()
    seed, start, shape = COMPANIES["usual"]
    company = Company(options.accounts, seed=seed, start=start, shape=shape)
    steps, truths = [company.advance(HISTORY_WEEKS)], []
    first = company.monday
    for _ in range(JUDGED_WEEKS):
        truths.append(company.reveal().rename(columns={"risk": "oracle"})[[*KEYS, "oracle"]])
        steps.append(company.advance())
    steps.append(company.advance(WEEKS + 1))
    tables = {name: pd.concat([step[name] for step in steps]) for name in steps[0]}
    tables["tickets"] = tables["tickets"].drop_duplicates("ticket_id", keep="last")
    with TemporaryDirectory() as folder:
        store = store_frames(Path(folder), tables)
        with open_panel(store, SETTINGS, first, first) as panel:
            artifacts, outlook = train_all(panel, options.encoder)
        with open_panel(store, SETTINGS, company.monday, company.monday) as panel:
            weeks = list_mondays(first, first + JUDGED_WEEKS * WEEK - timedelta(1))
            rows = panel.read_rows(weeks).merge(pd.concat(truths).astype({"week": "M8[us]"}))
            rows = follow_rows(panel, rows)
            known = {name: panel.read_features(rows, one.layout) for name, one in artifacts.items()}
    risks = {
        name: one.score(rows, known[name])["risk"].to_numpy() for name, one in artifacts.items()
    }
    report_ranking(rows, risks | {"oracle": rows["oracle"].to_numpy()})
    own = outlook.predict_rates(known["default"])
    rates = {
        "flat": anchor_rates(np.ones_like(own), risks["default"], SETTINGS.horizon_days),
        "hazard model": anchor_rates(own, risks["default"], SETTINGS.horizon_days),
        "hazard model, not tied to the risk": own,
        "transformer": artifacts["transformer"].predictor.predict_rates(known["transformer"]),
    }
    rates["flat"][:] = rates["flat"][:, :1]
    report_timing(rows, rates)
    shrinks = outlook.predict_downsizing(known["default"]) * (1 - risks["default"])
    downsized = (rows["outcome"] == "downsized").to_numpy()
    print(
        f"  Downsizing: AUC {measure_auc(downsized, shrinks):.3f}, against "
        f"{measure_auc(downsized, risks['default']):.3f} for the risk of leaving; "
        f"{downsized.mean():.2%} downsized, {shrinks.mean():.2%} foretold"
    )


if __name__ == "__main__":
    main()
