"""The parts that pages are made of. Every template has them without a `load`."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from django import template
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

register = template.Library()
TONE_ICONS = {"good": "circle-check", "warn": "triangle-alert", "bad": "circle-alert"}


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    """One of the symbols in `vendor/lucide/icons.svg`."""
    sprite = static("vendor/lucide/icons.svg")
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name
    )


@register.simple_tag
def badge(text: Any, tone: str = "", symbol: str = "") -> SafeString:
    """Tones are good, warn, bad and accent. The first three carry a symbol as well as a colour."""
    symbol = symbol or TONE_ICONS.get(tone, "")
    return format_html(
        '<span class="tag {}">{}{}</span>', tone, icon(symbol) if symbol else "", text
    )


@register.simple_tag
def avatar(person: Any) -> SafeString:
    initials = "".join(word[0] for word in str(person).split()[:2]).upper()
    return format_html('<span class="avatar" aria-hidden="true">{}</span>', initials)


@register.simple_tag
def meter(part: float, whole: float) -> SafeString:
    """A progress bar to stand beside the figures that it draws."""
    width = f"{min(100 * part / whole, 100):.0f}" if whole else 0
    return format_html(
        '<span class="meter" aria-hidden="true"><i style="width:{}%"></i></span>', width
    )


@register.simple_tag
def sparkline(values: Sequence[float], label: str, is_share: bool = False) -> SafeString:
    """Bars from zero, oldest first. `label` names the series for those who cannot see it."""
    if not values:
        return SafeString()
    top, form = max(values) or 1, ".1%" if is_share else ",.0f"
    bars = "".join(f"M{6 * n + 3} 24v-{max(24 * v / top, 1):.0f}" for n, v in enumerate(values))
    return format_html(
        '<svg class="spark" viewBox="0 0 {} 24" preserveAspectRatio="none" role="img">'
        '<title>{}: from {} to {}</title><path d="{}"/></svg>',
        *(6 * len(values), label, f"{values[0]:{form}}", f"{values[-1]:{form}}", bars),
    )


@register.simple_tag(takes_context=True)
def tab(context: template.RequestContext, label: str, url_name: str) -> SafeString:
    """A link for a `<nav class="tabs">`, marked when it is the page being shown."""
    url = reverse(url_name)
    current = "page" if context.request.path == url else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, current, label)


@register.simple_block_tag
def card(content: str, title: str = "", note: str = "", flush: bool = False) -> SafeString:
    """A titled panel. `flush` drops the padding, for a table."""
    values = {"content": content, "title": title, "note": note, "flush": flush}
    return render_to_string("components/card.html", values)


@register.simple_block_tag
def stat(content: str, label: str, value: Any) -> SafeString:
    """A figure for a `<div class="stats">`. The content is its small print."""
    return render_to_string(
        "components/stat.html", {"content": content, "label": label, "value": value}
    )


@register.simple_block_tag
def empty(content: str, title: str, symbol: str = "inbox") -> SafeString:
    """What stands where there is nothing to show. The content says what to do next."""
    return render_to_string(
        "components/empty.html", {"content": content, "title": title, "symbol": symbol}
    )


@register.simple_block_tag
def notice(content: str, tone: str = "") -> SafeString:
    symbol = icon(TONE_ICONS.get(tone, "info"))
    return format_html('<div class="notice {}">{}<div>{}</div></div>', tone, symbol, content)


@register.simple_block_tag
def capture(content: str) -> SafeString:
    """Keep rendered text for use in several places: `{% capture as name %}`."""
    return mark_safe(content.strip())
