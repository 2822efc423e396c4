"""The charts of Data health. None of them waits for labels."""

from datetime import date, timedelta
from textwrap import shorten
from typing import Any

from monitoring.core.result import Status
from monitoring.models.readings import Reading
from monitoring.selectors.health import SEVERITY, FeedRow
from monitoring.templatetags.charts import Chart

MOST_BARS = 8
ACROSS: dict[str, Any] = {
    "xaxis": {"showgrid": True, "rangemode": "tozero"},
    "yaxis": {"showgrid": False},
}


def _spell_age(week: date) -> str:
    return f"Data up to {week.day} {week:%b %Y}. Needs no labels."


def draw_feed(row: FeedRow | None, week: date) -> Chart | None:
    if row is None or "days" not in row.count.detail:
        return None
    rows, usual = row.count.detail["days"], row.count.detail.get("usual")
    days = [week - timedelta(back) for back in range(len(rows), 0, -1)]
    name, found = row.feed.name[0].upper() + row.feed.name[1:], row.count.value or 0
    if row.status in SEVERITY and row.last_day and row.freshness.value:
        finding = f"nothing after {row.last_day:%A} {row.last_day.day} {row.last_day:%B}"
    elif not usual:
        finding = f"{found:,.0f} rows last week, with too little history to compare"
    elif abs(found / usual - 1) < 0.1 and row.status not in SEVERITY:
        finding = "about as many rows last week as usual"
    else:
        way = "more" if found > usual else "fewer"
        finding = f"{abs(found / usual - 1):.0%} {way} rows last week than usual"
        if found < usual and row.count.detail.get("holidays"):
            finding += ", over the holidays"
    hover = {"hovertemplate": "%{y:,.0f}"}
    traces = [{"type": "bar", "name": "Arrived", "x": days, "y": rows, **hover}]
    if usual:
        line = {"color": "var(--muted)", "width": 1.5, "dash": "dot", "shape": "hvh"}
        usual_days = row.count.detail["usual_days"]
        traces.append(
            {
                "name": "Usual for the weekday",
                "x": days,
                "y": usual_days,
                "mode": "lines",
                "line": line,
                **hover,
            }
        )
    axis = {
        "tickformat": "%-d %b",
        "hoverformat": "%a %-d %b",
        "tick0": week,
        "dtick": 7 * 86_400_000,
    }
    layout = {"hovermode": "x unified", "showlegend": True, "xaxis": axis}
    if row.status in SEVERITY and row.last_day and row.freshness.value:
        span = [f"{max(day, days[0] - timedelta(1))} 12:00" for day in (row.last_day, days[-1])]
        band = {"type": "rect", "x0": span[0], "x1": span[1], "yref": "paper", "y0": 0, "y1": 1}
        layout["shapes"] = [
            {**band, "fillcolor": "var(--bad-soft)", "layer": "below", "line": {"width": 0}}
        ]
    return Chart(
        f"{name}: {finding}",
        _spell_age(week),
        "Day (Mondays marked)",
        "Rows a day",
        traces,
        layout,
        240,
    )


def _label_bars(labels: list[str]) -> dict[str, Any]:
    """Bars are placed by number, so that two labels that shorten alike stay two bars."""
    ticks = {
        "tickvals": list(range(len(labels))),
        "ticktext": [
            shorten(one, 38, placeholder="…") if " " in one[:37] else one[:38] for one in labels
        ],
    }
    return {
        **ACROSS["yaxis"],
        **ticks,
        "autorange": "reversed",
        "rangemode": "normal",
        "ticklabelstandoff": 6,
    }


def draw_drift(readings: list[Reading], week: date) -> Chart | None:
    known = [one for one in readings if one.value is not None and one.upper_limit]
    if not known:
        return None
    known.sort(key=lambda one: (one.status != Status.WARN, -(one.value or 0)))
    out, shown = (
        {one.detail["label"] for one in known if one.status == Status.WARN},
        known[:MOST_BARS],
    )
    count = len({one.detail["label"] for one in known})
    title = f"None of {count} features has shifted past its limit"
    if out:
        verb = "has" if len(out) == 1 else "have"
        title = f"{len(out)} of {count} features {verb} shifted from recent weeks"
    labels = [": ".join(filter(None, (one.detail["value"], one.detail["label"]))) for one in shown]
    common = {
        "y": list(range(len(shown))),
        "customdata": labels,
        "hovertemplate": "%{customdata}: %{x:.2f}",
    }
    colours = ["var(--warn)" if one.status == Status.WARN else "var(--accent)" for one in shown]
    mark = {"symbol": "line-ns", "size": 14, "line": {"width": 2, "color": "var(--muted)"}}
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": "This week",
            "x": [one.value for one in shown],
            "marker": {"color": colours},
            "showlegend": False,
            **common,
        },
        {
            "mode": "markers",
            "name": "Limit",
            "x": [one.upper_limit for one in shown],
            "marker": mark,
            **common,
        },
    ]
    layout = {**ACROSS, "yaxis": _label_bars(labels), "bargap": 0.4, "showlegend": True}
    note = f"The {len(shown)} that moved most. {_spell_age(week)}"
    return Chart(title, note, "Shift (PSI)", "Feature", traces, layout, 320)


def draw_composition(readings: list[Reading], week: date) -> Chart | None:
    if not readings:
        return None
    readings = sorted(readings, key=lambda one: (one.status != Status.WARN, -(one.value or 0)))
    first, has_usual = readings[0], readings[0].detail["usual"] is not None
    title = f"{first.detail['value']} is {first.value:.0%} of the list"
    if first.status == Status.WARN:
        title += f", against a usual {first.detail['usual']:.0%}"
    elif first.status == Status.OK:
        title = "The list's mix is within the range of recent lists"
    shown = sorted(readings[:10], key=lambda one: (one.detail["dimension"], -(one.value or 0)))
    labels = [one.detail["value"] for one in shown]
    common = {
        "y": list(range(len(shown))),
        "customdata": labels,
        "hovertemplate": "%{customdata}: %{x:.0%}",
    }
    traces: list[dict[str, Any]] = [
        {
            "type": "bar",
            "orientation": "h",
            "name": "This week",
            "x": [one.value for one in shown],
            **common,
        }
    ]
    if has_usual:
        mark = {"symbol": "line-ns", "size": 14, "line": {"width": 2, "color": "var(--text)"}}
        traces.append(
            {
                "mode": "markers",
                "name": "Recent lists",
                "x": [one.detail["usual"] for one in shown],
                "marker": mark,
                **common,
            }
        )
    layout: dict[str, Any] = {
        "xaxis": {**ACROSS["xaxis"], "tickformat": ".0%"},
        "yaxis": _label_bars(labels),
        "bargap": 0.4,
    }
    cuts = ", then ".join(dict.fromkeys(one.detail["dimension"] for one in shown)).capitalize()
    return Chart(title, _spell_age(week), "Share of flagged accounts", cuts, traces, layout, 320)
