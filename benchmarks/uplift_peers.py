"""causalml's and EconML's uplifts for one table. Run by an interpreter that has them both.

python benchmarks/uplift_peers.py TABLE.csv RESULT.csv
"""

import sys
import time
import warnings

import pandas as pd
from causalml.inference.meta import BaseRClassifier, BaseTClassifier, BaseXClassifier
from econml.dml import CausalForestDML
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.dummy import DummyClassifier

TREES = {"n_estimators": 100, "learning_rate": 0.05, "num_leaves": 8, "min_child_samples": 100}
TREES |= {"n_jobs": 1, "verbose": -1}


def main(source: str, target: str) -> None:
    table = pd.read_csv(source)
    known = table["churned"].notna().to_numpy()
    features = table.drop(columns=["account_id", "churned", "treated", "value"], errors="ignore")
    matrix = pd.get_dummies(features).fillna(-1).to_numpy(float)
    x, new = matrix[known], matrix[~known]
    stayed, treated = (
        1 - table["churned"][known].to_numpy(int),
        table["treated"][known].to_numpy(int),
    )
    chance, new_chance = (pd.Series(treated.mean(), range(len(one))).to_numpy() for one in (x, new))
    both = {"outcome_learner": LGBMClassifier(**TREES), "effect_learner": LGBMRegressor(**TREES)}

    def run_t() -> object:
        learner = BaseTClassifier(LGBMClassifier(**TREES))
        learner.fit(X=x, treatment=treated, y=stayed)
        return learner.predict(new).ravel()

    def run_x() -> object:
        learner = BaseXClassifier(**both)
        learner.fit(X=x, treatment=treated, y=stayed, p=chance)
        return learner.predict(new, p=new_chance).ravel()

    def run_r() -> object:
        learner = BaseRClassifier(**both, random_state=0)
        learner.cv_n_jobs = 1
        learner.fit(X=x, treatment=treated, y=stayed, p=chance, verbose=False)
        return learner.predict(new).ravel()

    def run_forest() -> object:
        forest = CausalForestDML(
            model_y=LGBMRegressor(**TREES),
            model_t=DummyClassifier(),
            discrete_treatment=True,
            n_estimators=200,
            min_samples_leaf=100,
            n_jobs=1,
            random_state=0,
        )
        return forest.fit(stayed, treated, X=x).effect(new)

    results = table.loc[~known, ["account_id"]]
    runs = {"causalml T": run_t, "causalml X": run_x, "causalml R": run_r, "EconML": run_forest}
    for name, run in runs.items():
        started = time.process_time()
        results[name] = run()
        print(f"  {name}: {time.process_time() - started:.1f} CPU s", file=sys.stderr)
    results.to_csv(target, index=False)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*sys.argv[1:])
