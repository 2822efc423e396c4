"""What a list that is ranked by uplift says of itself. Any caller may read it."""

from scoring.core.uplift.fitting import Fit

NOTABLE_SHARE = 0.01


def describe_ranking(fit: Fit, unclaimed: float) -> list[str]:
    """`unclaimed` is the share of accounts that were given no uplift."""
    if fit.model is None and not fit.report["random"]:
        return [
            "The imported experiment was not random, and hardly any treated account is like an "
            "untreated one. So uplift is blank, and the list is ranked by risk and value."
        ]
    if fit.model is None:
        return [
            "There is too little evidence yet to measure uplift, so it is blank and the list is "
            "ranked by risk and value. It needs mature weeks with a holdout, or an imported "
            "experiment."
        ]
    notes = []
    if fit.model.mix.trust < 0.5:
        notes.append(
            "There is too little evidence that calls change some accounts more than others, so "
            f"uplift assumes {'much ' * bool(fit.model.mix.trust)}the same save rate for all, and "
            "the list follows risk and value."
        )
    if not fit.report["random"]:
        notes.append(
            "The imported experiment was not random: its columns predict who was treated. Uplift "
            "allows for those columns, but not for anything else that guided the choice."
        )
    if columns := fit.report["arm_columns"]:
        notes.append(f"Left out of uplift for giving away who was treated: {', '.join(columns)}.")
    if unclaimed >= NOTABLE_SHARE:
        notes.append(
            f"{unclaimed:.0%} of accounts are unlike any that were randomised. Their uplift is "
            "blank, and they are ranked by the average save rate."
        )
    return notes
