from monitoring.selectors.incidents import read_gaps
from scoring.core.outages import Outage


def read_outages() -> list[Outage]:
    """The gaps that training must leave out and scoring must treat as missing, oldest first."""
    gaps = read_gaps().order_by("starts", "table", "dimension", "value")
    return [Outage(gap.table, gap.starts, gap.ends, gap.dimension, gap.value) for gap in gaps]
