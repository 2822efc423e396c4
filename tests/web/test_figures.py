import pytest

from accounts.templatetags.figures import money, money_exact, number, percent


@pytest.mark.parametrize(
    ("value", "text"),
    [(950, "$950"), (999.6, "$1k"), (4840, "$4.8k"), (999_600, "$1M"), (-48_200, "−$48k")],
)
def test_money_is_short(value, text):
    assert money(value, "USD") == text


def test_small_shares_keep_a_decimal_and_never_round_to_nothing():
    assert [percent(share) for share in (0.31, 0.024, 0.0001, 0)] == ["31%", "2.4%", "<0.1%", "0%"]


@pytest.mark.parametrize("show", [money, money_exact, number, percent])
def test_a_missing_figure_is_a_dash(show):
    assert show(None) == show(float("nan")) == "–"
