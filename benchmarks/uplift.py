"""Uplift ranking through the command line, beside causalml and EconML on the same rows.

    python -m benchmarks.uplift hillstrom FOLDER [--peers PYTHON] [--seeds N]
    python -m benchmarks.uplift oracle|company [--peers PYTHON] [--seeds N]

FOLDER holds hillstrom/hillstrom.csv.gz. PYTHON is an interpreter with causalml and econml, which
pin other versions than Callsheet does.
"""

import argparse
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.experiments import VARIED, simulate_company, simulate_experiment
from benchmarks.shell import open_callsheet

PEERS = Path(__file__).with_name("uplift_peers.py")


def score_unseen(known: pd.DataFrame, new: pd.DataFrame, peers: Path | None) -> pd.DataFrame:
    """A column for each ranking of `new`, whose outcomes and arms nobody is given."""
    blank = new.drop(columns=["churned", "treated"])
    table = pd.concat([known, blank]).astype({"churned": "Int8", "treated": "Int8"})
    with TemporaryDirectory() as folder, open_callsheet() as callsheet:
        file, result = Path(folder, "snapshots.csv"), Path(folder, "peers.csv")
        table.drop(columns=table.filter(like="true_")).to_csv(file, index=False)
        callsheet.run("import_data", file)
        callsheet.run("configure", "rank_by=uplift")
        callsheet.run("run_week")
        scores = callsheet.export("scores").rename(columns={"uplift": "Callsheet"})
        scores = scores[["account_id", "risk", "Callsheet"]]
        if peers:
            subprocess.run([peers, "-P", PEERS, file, result], check=True)
            scores = scores.merge(pd.read_csv(result, dtype={"account_id": str}))
    return scores.set_index("account_id").loc[new["account_id"]].set_axis(new.index)


def measure_hillstrom(folder: Path, seeds: int, peers: Path | None) -> None:
    """The women's e-mail against none, on 70/30 splits: points more visits in the top 30%."""
    mails = pd.read_csv(folder / "hillstrom" / "hillstrom.csv.gz")
    mails = mails[mails["segment"] != "Mens E-Mail"]
    table = mails.drop(columns=["segment", "visit", "conversion", "spend"]).assign(
        account_id=mails.index.astype(str),
        churned=1 - mails["visit"],
        treated=(mails["segment"] != "No E-Mail").astype(int),
    )
    rises, errors = [], []
    for seed in range(seeds):
        new = table.sample(frac=0.3, random_state=seed)
        scores = score_unseen(table.drop(new.index), new, peers)
        tops = {
            name: new.loc[own.nlargest(len(new) * 3 // 10).index] for name, own in scores.items()
        }
        arms = {
            name: top.groupby("treated")["churned"] for name, top in (tops | {"all": new}).items()
        }
        rises.append({name: -100 * arm.mean().diff()[1] for name, arm in arms.items()})
        print(seed, pd.Series(rises[-1]).round(2).to_dict(), flush=True)
        errors.append(100 * np.hypot(*arms["Callsheet"].sem()))
    found = pd.DataFrame(rises)
    gaps = found.rsub(found["Callsheet"], axis=0)
    summary = {"rise": found.mean(), "error": found.sem(), "our lead": gaps.mean()}
    print(pd.DataFrame(summary | {"its error": gaps.sem()}).round(2))
    print(f"Errors are over splits. One split's own standard error is {np.mean(errors):.2f}.")


def measure_oracle(effects: Sequence[str], seeds: int, peers: Path | None) -> None:
    """Learn from 40,000 accounts: what the top 20% of 10,000 more saves, against the best top."""
    shares = {}
    for effect in effects:
        for seed in range(seeds):
            if effect == "company":
                table = simulate_company(50_000, seed + 100)
            else:
                table = simulate_experiment(effect, 50_000, seed + 100)
            new = table.sample(10_000, random_state=seed)
            scores = score_unseen(table.drop(new.index), new, peers)
            truth, top = new["true_uplift"], len(new) // 5
            saved = scores.apply(lambda own, t=truth, n=top: t[own.nlargest(n).index].sum())
            shares[effect, seed] = saved / truth.nlargest(top).sum()
            print(effect, seed, shares[effect, seed].round(3).to_dict(), flush=True)
    found = pd.DataFrame(shares).T.groupby(level=0).mean()
    found.loc["mean"] = found.mean()
    print(found.round(3).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("study", choices=["hillstrom", "oracle", "company"])
    parser.add_argument("folder", nargs="?", type=Path, default=Path())
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--seeds", type=int)
    asked = parser.parse_args()
    if asked.study == "hillstrom":
        measure_hillstrom(asked.folder, asked.seeds or 5, asked.peers)
    else:
        measure_oracle(
            VARIED if asked.study == "oracle" else ["company"], asked.seeds or 2, asked.peers
        )
