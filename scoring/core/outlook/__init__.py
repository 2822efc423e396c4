"""When accounts will leave, whether they will downsize, and how long they stay."""

WEEKS = 12
MONTH_DAYS = 365.25 / 12
RISK_COLUMNS = [f"risk_week_{week}" for week in range(1, WEEKS + 1)]
"""The chance of leaving in that week. They add up to the chance of leaving within all twelve."""
