"""Uplifts, offers and coupons that are stored with a week's list. All are off by default."""

import pandas as pd

from accounts.core.settings import Settings, parse_offers
from scoring.core.policy import exclude_episodes
from scoring.core.uplift.coupons import draft_coupons
from scoring.core.uplift.offers import draw_offers
from scoring.models.runs import Run, Snapshot
from scoring.models.uplift import Coupon, Pick
from scoring.selectors.episodes import read_families
from scoring.selectors.uplift import join_offers, locate_uplifts, read_allowance, read_coupons
from scoring.services.lists import Draft
from scoring.services.predictions import BATCH
from scoring.services.steering import Episodes
from scoring.services.uplift import store_uplifts


def store_extras(run: Run, draft: Draft, settings: Settings, episodes: Episodes) -> None:
    """Draw and store what goes with a stored draft, in place of any earlier attempt's."""
    snapshot = Snapshot.objects.get(run=run)
    snapshot.picks.all().delete()
    snapshot.coupons.all().delete()
    locate_uplifts(run.week).unlink(missing_ok=True)
    if "uplift" in draft.scored.rows:
        store_uplifts(run.week, draft.scored.rows)
    flagged = draft.accounts[draft.accounts["arm"] != ""]
    if len(flagged) and (settings.offers or settings.explore_share):
        _store_picks(snapshot, flagged, settings, episodes)
    if settings.coupon_cost:
        _store_coupons(snapshot, draft, settings)


def _store_picks(
    snapshot: Snapshot, flagged: pd.DataFrame, settings: Settings, episodes: Episodes
) -> None:
    week = snapshot.run.week
    picks = flagged[["account_id", "risk"]].assign(probability=flagged["pick_probability"])
    if costs := parse_offers(settings.offers):
        past, allowance = join_offers(episodes()), read_allowance(week, settings)
        picks = picks.join(draw_offers(flagged, past, costs, settings.save_rate, allowance, week))
    Pick.objects.bulk_create((Pick(snapshot=snapshot, **row) for row in _list_rows(picks)), BATCH)


def _store_coupons(snapshot: Snapshot, draft: Draft, settings: Settings) -> None:
    week, families = snapshot.run.week, read_families()
    ends = week + draft.policy.episode
    overlapping = read_coupons().filter(ends__gt=week, snapshot__run__week__lt=ends)
    resting = exclude_episodes(set(overlapping.values_list("account", flat=True)), families)
    coupons = draft_coupons(draft.accounts, week, settings, list(resting), families)
    coupons["held_out"] = coupons.pop("arm") == "holdout"
    rows = _list_rows(coupons)
    Coupon.objects.bulk_create((Coupon(snapshot=snapshot, ends=ends, **row) for row in rows), BATCH)


def _list_rows(frame: pd.DataFrame) -> list[dict[str, object]]:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")
