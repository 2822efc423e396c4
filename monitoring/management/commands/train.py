import json
from datetime import date
from typing import Any

from django.core.management import CommandParser

from accounts.core.errors import Refused
from accounts.management.base import CallsheetCommand, parse_date
from scoring.core.neural import DEFAULT_ENCODER


class Command(CallsheetCommand):
    help = "Train, backtest and register every model. The first to win becomes champion."

    def add_arguments(self, parser: CommandParser) -> None:
        source = parser.add_mutually_exclusive_group()
        source.add_argument(
            "--as-of", type=parse_date, metavar="DATE", help="see nothing dated from DATE on"
        )
        source.add_argument(
            "--dataset", metavar="VERSION", help="rebuild and check an earlier version's rows"
        )
        neural = parser.add_mutually_exclusive_group()
        neural.add_argument(
            "--transformer", action="store_true", help="train a transformer (neural extra)"
        )
        neural.add_argument(
            "--encoder",
            nargs="?",
            const=DEFAULT_ENCODER,
            metavar="NAME_OR_FOLDER",
            help=f"read texts with a sentence encoder (neural extra); default: {DEFAULT_ENCODER}",
        )
        parser.add_argument("--json", action="store_true", help="print the report as JSON")

    def handle(self, *args: Any, as_of: date | None, dataset: str | None, **options: Any) -> None:
        from monitoring.services.retraining import retrain, retrain_neural
        from scoring.management.backtest import render_backtest
        from scoring.services.training import retrain_dataset

        is_neural = options["transformer"] or options["encoder"] is not None
        if dataset and is_neural:
            raise Refused("--dataset rebuilds the ordinary models. Train a neural one without it.")
        with self.show_progress() as progress:
            if dataset:
                model = retrain_dataset(dataset, progress)
            elif is_neural:
                encoder = None if options["transformer"] else options["encoder"] or DEFAULT_ENCODER
                model = retrain_neural(as_of, progress, encoder)
            else:
                model = retrain(as_of, progress)
        if dataset:
            self.tell(f"Dataset {dataset} rebuilt to the same rows.")
        if options["json"]:
            identity = {
                "model_version": model.version,
                "dataset_version": model.dataset_id,
                "chosen": model.algorithm,
                "status": model.status,
            }
            self.stdout.write(json.dumps(identity | model.report, indent=2))
            return
        console = self.open_console()
        for part in render_backtest(model):
            console.print(part, soft_wrap=isinstance(part, str))
