from typing import Any

from django.core.management import CommandParser

from accounts.core.errors import Refused
from accounts.management.base import CallsheetCommand
from accounts.models.account import Account
from accounts.services.erased import admit_again


class Command(CallsheetCommand):
    help = "Erase one customer from all stored data, and keep it out of later imports."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("account_id", help="its id, or its key in another system")
        parser.add_argument("--yes", action="store_true", help="go ahead; there is no undo")
        parser.add_argument(
            "--admit", action="store_true", help="let later imports bring an erased customer back"
        )

    def handle(self, *args: Any, account_id: str, yes: bool, **options: Any) -> None:
        from churnsite.erasure import erase_customer

        if options["admit"]:
            admit_again(account_id)
            self.stdout.write("Later imports may bring this customer back.")
            return
        if not yes:
            name = Account.objects.filter(id=account_id).first() or account_id
            raise Refused(f"This erases {name} for good, with its calls. To go ahead, add --yes.")
        with self.show_progress() as progress:
            erase_customer(account_id, progress=progress)
        self.stdout.write(
            "The customer is erased, and later imports will leave it out. "
            "Backups, exports and the files that you imported from are not changed."
        )
