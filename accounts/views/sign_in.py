"""Signing in is django-allauth's work. Here: its settings as code, and the first admin."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts.core.errors import Refused
from accounts.models.team import User
from accounts.services.audit import record_event
from accounts.services.team import create_first_admin, is_setup_key, make_password_link


class SignInAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def add_message(self, request: HttpRequest, level: int, *args: Any, **kwargs: Any) -> None:
        if args and "password" in args[0]:
            super().add_message(request, level, *args, **kwargs)

    def set_password(self, user: User, password: str) -> None:
        super().set_password(user, password)
        record_event(user, "Set their password")

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        if settings.MAIL_CONFIGURED:
            link = settings.SITE_URL + make_password_link(user)
            super().send_password_reset_mail(user, email, {**context, "password_reset_url": link})


class FirstAdminForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["first_name", "last_name", "email", "username"]
        help_texts = {"username": ""}

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.fields["password1"].help_text = "At least 8 characters, and not a common one."
        self.fields["password2"].help_text = ""


@login_not_required
def set_up_admin(request: HttpRequest, key: str) -> HttpResponse:
    if not is_setup_key(key):
        return render(request, "account/first_admin.html", status=404)
    form = FirstAdminForm(request.POST or None)
    if form.is_valid():
        try:
            login(request, create_first_admin(form.save(commit=False)))
            return redirect("home")
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return render(request, "account/first_admin.html", {"form": form})
