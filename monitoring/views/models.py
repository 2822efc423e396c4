"""Models: how the champion was tested, and the challenger's way to replacing it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.core.errors import Refused
from accounts.models.team import Role
from accounts.services.audit import record_event
from accounts.views.access import Request, allow
from accounts.views.jobs import start_job
from monitoring.selectors.results import read_latest
from monitoring.selectors.retraining import find_bar_to_retraining
from monitoring.views import model_charts
from monitoring.views.traces import tell_age
from scoring.core import report as sentences
from scoring.models.registry import ModelVersion
from scoring.selectors.challengers import read_standing
from scoring.selectors.registry import read_champion
from scoring.services import promotion

HISTORY = 30
SHARES = (0.1, 0.2, 0.5)


@allow(Role.LEAD)
def show_models(request: Request, version: str = "") -> HttpResponse:
    """The champion's page, or another version's backtest."""
    champion = read_champion()
    model = get_object_or_404(ModelVersion, version=version, chosen=True) if version else champion
    winners = ModelVersion.objects.exclude(status="baseline", chosen=False).defer("report")
    context: dict[str, Any] = {
        "model": model,
        "champion": champion,
        "history": winners.select_related("dataset").order_by("-id")[:HISTORY],
        "bar_to_retraining": find_bar_to_retraining(),
    }
    if model and (report := model.report):
        context |= {
            "report": report,
            "verdict": sentences.describe_verdict(report, model.algorithm),
            "estimated": sentences.title_estimate(report),
            "warnings": [*sentences.describe_limits(report), *sentences.describe_audit(report)],
            "notes": [*sentences.describe_adjustments(report), *sentences.describe_gaps(report)],
        }
        if not report["shortage"]:
            live = read_latest("calibration") if model == champion else None
            context["charts"] = [
                model_charts.chart_backtest(model),
                model_charts.chart_reliability(model, live),
            ]
            context["importance"] = model_charts.chart_importance(model)
    if not version and (standing := read_standing()):
        contest = read_latest("challenger_gain", standing.model.version)
        context |= {
            "standing": standing,
            "latest": standing.weeks[-1] if standing.weeks else None,
            "contest": contest,
            "contest_age": contest and tell_age(contest.week),
            "shares": SHARES,
        }
    return render(request, "monitoring/models/page.html", context)


@allow(Role.LEAD)
@require_POST
def train_challenger(request: Request) -> HttpResponse:
    record_event(request.user, "Asked for a challenger")
    return start_job(request, "retrain", "Training a challenger", reverse("models"))


class Decision(forms.Form):
    version = forms.CharField(max_length=16)
    action = forms.ChoiceField(
        choices=[(one, one) for one in ("share", "promote", "dismiss", "roll_back")]
    )
    share = forms.FloatField(required=False)


@allow(Role.LEAD)
@require_POST
def decide_model(request: Request) -> HttpResponse:
    form = Decision(request.POST)
    if not form.is_valid():
        raise Refused("That is not a decision about a model. Reload the page and try again.")
    version, action = form.cleaned_data["version"], form.cleaned_data["action"]
    if action == "share":
        share = form.cleaned_data["share"] or 0
        promotion.set_trial_share(version, share, request.user)
        done = f"The challenger will make {share:.0%} of the next list."
    elif action == "promote":
        promotion.promote(version, request.user)
        done = "Promoted. It will make the next list, and you can roll back here."
    elif action == "dismiss":
        promotion.dismiss(version, request.user)
        done = "The challenger is dismissed."
    else:
        promotion.roll_back(version, request.user)
        done = "Rolled back. The earlier champion will make the next list."
    messages.success(request, done)
    return redirect("models")
