from typing import Any

from django import template
from django.utils.html import format_html

from accounts.templatetags.figures import DASH, percent
from scoring.core.report import name_algorithm

register = template.Library()
register.filter("algorithm", name_algorithm)


@register.filter
def signed(count: float | None) -> str:
    """A whole number that may be below zero, with the minus sign that money has."""
    return DASH if count is None else f"{round(count):,}".replace("-", "−")


@register.filter
def rate(found: dict[str, Any] | None) -> str:
    """A share, with its interval in small print."""
    if not found:
        return DASH
    value, low, high = (percent(found[key], 1) for key in ("value", "low", "high"))
    markup = '{} <small class="muted d-block d-sm-inline">{} to {}</small>'
    return format_html(markup, value, low[:-1], high[:-1])
