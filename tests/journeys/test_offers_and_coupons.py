"""A shop's quarter with uplift, exploration, offers, a budget and coupons all turned on."""

import json

import pandas as pd
import pytest
from django.urls import reverse

from accounts.core.calendar import WEEK
from accounts.core.simulation import Shop
from accounts.services.imports import import_frames
from tests.browser import check_page
from tests.churnsite.test_uplift import export
from tests.panels import MONDAY

WEEKS = 11
BUDGET = 12_000


@pytest.mark.slow
@pytest.mark.browser
@pytest.mark.django_db(transaction=True)
def test_a_shop_learns_from_its_own_lists(command, team, live_server, browse):
    shop = Shop(4000, 2, MONDAY - 40 * WEEK)
    import_frames(shop.advance(40))
    command("configure", "rank_by=uplift", "explore_share=0.1", "holdout_share=0.3")
    command("configure", "offers=call:5, review:20, discount:12", f"budget={BUDGET}")
    command("configure", "coupon_cost=10", "missed_cost=25")
    for _ in range(WEEKS):
        command("run_week", "--as-of", shop.monday)
        drawn = export(command, "assignments").query("arm == 'call'")
        offers = dict(zip(drawn["account_id"], drawn["offer"], strict=True))
        coupons = dict.fromkeys(export(command, "coupons")["account_id"], "discount")
        import_frames(shop.advance(called=offers | coupons))

    span = ("--week", MONDAY, "--through", shop.monday)
    calls, coupons = (
        export(command, what, *span) for what in ("assignments", "coupon_assignments")
    )
    assert calls.filter(like="probability_of_").sum(axis=1).to_numpy() == pytest.approx(1)
    assert (calls["arm"] == "holdout").mean() == pytest.approx(0.3, abs=0.01)
    assert (
        0 < calls["offer_cost"][calls["arm"] == "call"][calls["week"] < "2026-03-30"].sum() < BUDGET
    )
    both = pd.merge(coupons, calls, on="account_id", suffixes=("", "_call"))
    assert not both["week"].between(both["week_call"], both["ends_call"], "left").any()
    listed = export(command, "list")
    assert listed["action"].str.extract(r"Offer: (\w+)")[0].tolist() == list(offers.values())

    study = json.loads(command("uplift", "--json"))
    assert study["evidence"]["source"] == "episodes"
    assert study["evidence"]["rows"] > 500
    assert set(study["offers"]) == {"call", "review", "discount"}
    assert study["coupons"]["held_size"] > 0
    command("drivers")
    page = browse(live_server.url, "lead")
    for name in ("uplift", "drivers", "budget"):
        page.goto(reverse(name))
        page.wait_for_selector(".js-plotly-plot")
        for width in (390, 1360):
            page.set_viewport_size({"width": width, "height": 900})
            page.wait_for_timeout(300)
            check_page(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download for your mailing tool").click()
    assert len(pd.read_csv(download.value.path())) == len(export(command, "coupons")) > 0
