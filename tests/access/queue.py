from accounts.models.team import Role
from scoring.models.treatments import Treatment
from scoring.services.treatments import log_call
from tests.access import TOKEN, Row


def name_entry(world):
    return [world.entry.pk]


def name_account(world):
    return [world.entry.account_id]


def make_call(world):
    call = Treatment(account=world.entry.account, result="reached")
    return [log_call(call, world.team.caller, "key").pk]


ROWS = [
    Row("calls", Role.CALLER),
    Row("export_calls", Role.MANAGER),
    Row("presence", Role.CALLER, "post"),
    Row("row", Role.CALLER, args=name_entry),
    Row("log_outcome", Role.CALLER, "post", name_entry),
    Row("mark_reason", Role.CALLER, "post", lambda world: [world.entry.pk, 0]),
    Row("correct_call", Role.CALLER, args=make_call),
    Row("call_details", Role.CALLER, "post", make_call),
    Row("undo_call", Role.CALLER, "post", make_call),
    Row("accounts", Role.CALLER),
    Row("account", Role.CALLER, args=name_account),
    Row("moves", Role.CALLER, args=name_account),
    Row("why", Role.MANAGER, "post", name_account),
    Row("context", Role.CALLER, "post", name_account),
    Row("must_call", Role.MANAGER, "post", name_account),
    Row("log_call", Role.CALLER, args=name_account),
    Row("add_account", Role.MANAGER, args=name_account),
    Row("snooze", Role.CALLER, "post", name_account),
    Row("do_not_call", Role.CALLER, "post", name_account),
    Row("team", Role.MANAGER),
    Row("reassign", Role.MANAGER, "post"),
    Row("availability", Role.MANAGER, args=lambda world: [world.team.caller.pk]),
    Row("notices", Role.MANAGER),
    Row("failed_payments", Role.MANAGER),
    Row("must_calls", Role.MANAGER),
    Row("playbook", Role.MANAGER),
    Row("holdout", Role.LEAD),
    Row("api:api-root", Role.CALLER),
    Row("api:openapi-view", Role.CALLER),
    Row("api:openapi-json", Role.CALLER),
    Row("api:scores", TOKEN),
    Row("api:score", TOKEN, args=name_account),
    Row("api:list", TOKEN),
]
