"""Plotly charts, described as plain data so that no request has to import Plotly."""

import html
import math
from dataclasses import dataclass, field
from typing import Any

from django import template

register = template.Library()
# Plotly reads markup in any label, so every text under these keys is escaped.
LABELS = {"x", "y", "name", "text", "hovertext", "customdata", "ticktext", "categoryarray"}


@dataclass(frozen=True)
class Chart:
    """`title` states the finding, and `note` the age of the labels behind it.

    `traces` and `layout` are Plotly's own. A colour may be a variable of the theme, as in
    "var(--accent)". Users' text goes in labels, never in a `hovertemplate`.
    """

    title: str
    note: str
    x_title: str
    y_title: str
    traces: list[dict[str, Any]]
    layout: dict[str, Any] = field(default_factory=dict)
    height: int = 260


@register.inclusion_tag("monitoring/chart.html")
def chart(chart: Chart | None) -> dict[str, Any]:
    """Draw a chart in its own panel, and nothing for None."""
    if chart is None:
        return {}
    layout = dict(chart.layout)
    for axis, title in (("xaxis", chart.x_title), ("yaxis", chart.y_title)):
        layout[axis] = {**layout.get(axis, {}), "title": {"text": title}}
    return {"chart": chart, "figure": _clean({"data": chart.traces, "layout": layout})}


def _clean(value: Any, is_label: bool = False) -> Any:
    if isinstance(value, dict):
        return {key: _clean(item, key in LABELS) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_clean(item, is_label) for item in value]
    if hasattr(value, "tolist"):
        return _clean(value.tolist(), is_label)
    if isinstance(value, str) and is_label:
        return html.escape(value, quote=False)
    return None if isinstance(value, float) and not math.isfinite(value) else value
