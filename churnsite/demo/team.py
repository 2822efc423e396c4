"""A simulated team that works each list, as unevenly as a real one."""

from datetime import UTC, date, datetime, time, timedelta
from random import Random

from django.db import transaction
from django.utils import timezone

from accounts.core.simulation import OWNERS
from accounts.models.team import Role, User
from accounts.services.team import save_person
from scoring.models.queue import ListEntry
from scoring.models.runs import Run
from scoring.models.treatments import Treatment
from scoring.services.entries import summarise_entries

Result, Stance = Treatment.Result, Treatment.Stance
OTHERS = {"Noor Haddad": Role.MANAGER, "Elena Brandt": Role.LEAD, "Sam Achebe": Role.ADMIN}
CALLS_A_WEEK = 24
RESULTS = {Result.REACHED: 68, Result.VOICEMAIL: 19, Result.NO_ANSWER: 12, Result.WRONG_NUMBER: 1}
NOTES = {
    Stance.STAYING: (
        "Happy overall. A quiet month on their side.",
        "New admin; sent the set-up guide.",
        "",
    ),
    Stance.UNDECIDED: (
        "Reviewing their tools this quarter.",
        "Wants reporting fixed before renewal.",
    ),
    Stance.LEAVING: (
        "Budget is cut, and they will use a spreadsheet.",
        "Trialling another vendor.",
    ),
}
OFFERS = ("a training session", "a plan review", "")


def hire_team() -> None:
    for name, role in {**dict.fromkeys(OWNERS, Role.CALLER), **OTHERS}.items():
        first, last = name.split()
        person = User(username=first.lower(), first_name=first, last_name=last, role=role)
        person.email = f"{person.username}@example.com"
        person.capacity = CALLS_A_WEEK if role == Role.CALLER else None
        save_person(person, None)


@transaction.atomic
def work_week(run: Run, dice: Random, share: float, leave_first: int = 0) -> list[str]:
    """Log calls for about `share` of the open entries, and return the accounts reached."""
    callers = list(User.objects.filter(role=Role.CALLER).values_list("id", flat=True))
    still_open = ListEntry.objects.filter(closes__gt=run.week)
    due = still_open.exclude(state=ListEntry.State.REACHED, follow_up_on=None).order_by("id")
    calls = []
    for entry in due:
        if entry.run_id == run.pk and (entry.rank or 0) <= leave_first:
            continue
        day = run.week + timedelta(dice.randrange(5))
        for _ in range(2):
            if dice.random() > share or not (call := _make_call(entry, day, dice, callers)):
                break
            calls.append(call)
            if call.result == Result.REACHED:
                break
            day = min(day + timedelta(1), run.week + timedelta(4))
    Treatment.objects.bulk_create(calls)
    for call in calls:
        if call.entry and call.entry.assignee_id is None:
            ListEntry.objects.filter(pk=call.entry_id or 0).update(assignee=call.caller_id)
    summarise_entries(still_open)
    return [call.account_id for call in calls if call.result == Result.REACHED]


def _make_call(entry: ListEntry, day: date, dice: Random, callers: list[int]) -> Treatment | None:
    moment = datetime.combine(day, time(dice.randrange(9, 17), dice.randrange(60)), UTC)
    if moment > timezone.now() - timedelta(hours=1):
        return None
    caller = entry.assignee_id or callers[entry.pk % len(callers)]
    call = Treatment(
        key=f"{dice.getrandbits(128):x}",
        account_id=entry.account_id,
        entry=entry,
        result=dice.choices(list(RESULTS), list(RESULTS.values()))[0],
        called_at=moment,
        called_on=day,
        logged_at=moment,
        caller_id=caller,
        logged_by_id=caller,
    )
    if call.result == Result.REACHED:
        doubt = entry.risk or 0.05
        stance = dice.choices(list(NOTES), (1, 0.1 + doubt, doubt / 2))[0]
        call.stance, call.note = stance, dice.choice(NOTES[stance])
        if stance != Stance.STAYING and entry.follow_up_on is None:
            call.offer = dice.choice(OFFERS)
            if day + timedelta(14) < entry.ends and dice.random() < 0.5:
                call.follow_up_on = day + timedelta(7)
    return call
