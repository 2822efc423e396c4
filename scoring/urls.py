from django.urls import path, register_converter

from scoring import api
from scoring.models.activity import Trouble
from scoring.views import account, call_forms, calls, rows, team, watchlist
from scoring.views.lookup import AccountConverter

register_converter(AccountConverter, "account")
NOTICES, FAILED = {"kind": Trouble.Kind.NOTICE}, {"kind": Trouble.Kind.FAILED_PAYMENT}

urlpatterns = [
    path("calls/", calls.show_calls, name="calls"),
    path("calls/export/", calls.export_calls, name="export_calls"),
    path("calls/presence/", calls.report_presence, name="presence"),
    path("calls/<int:entry_id>/", rows.show_row, name="row"),
    path("calls/<int:entry_id>/log/", rows.log_outcome, name="log_outcome"),
    path("calls/<int:entry_id>/reasons/<int:position>/", rows.mark_reason, name="mark_reason"),
    path("calls/logged/<int:call_id>/", call_forms.correct_call, name="correct_call"),
    path("calls/logged/<int:call_id>/details/", rows.save_details, name="call_details"),
    path("calls/logged/<int:call_id>/undo/", rows.undo_call, name="undo_call"),
    path("watchlist/", watchlist.show_watchlist, name="watchlist"),
    path("accounts/", account.search_accounts, name="accounts"),
    path("accounts/<account:account_id>/", account.show_account, name="account"),
    path("accounts/<account:account_id>/moves/", account.show_moves, name="moves"),
    path("accounts/<account:account_id>/why/", account.explain_absence, name="why"),
    path("accounts/<account:account_id>/context/", account.edit_context, name="context"),
    path("accounts/<account:account_id>/must-call/", account.set_must_call, name="must_call"),
    path("accounts/<account:account_id>/log/", call_forms.log_call, name="log_call"),
    path("accounts/<account:account_id>/add/", call_forms.add_account, name="add_account"),
    path("accounts/<account:account_id>/snooze/", rows.snooze_account, name="snooze"),
    path("accounts/<account:account_id>/do-not-call/", rows.bar_account, name="do_not_call"),
    path("team/", team.show_team, name="team"),
    path("team/reassign/", team.reassign_calls, name="reassign"),
    path("team/people/<int:user_id>/", team.edit_availability, name="availability"),
    path("team/notices/", team.show_troubles, NOTICES, name="notices"),
    path("team/failed-payments/", team.show_troubles, FAILED, name="failed_payments"),
    path("team/must-call/", team.show_must_calls, name="must_calls"),
    path("team/playbook/", team.edit_playbook, name="playbook"),
    path("team/holdout/", team.show_holdout, name="holdout"),
    path("api/v1/", api.list_routes()),
]
