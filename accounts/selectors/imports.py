from accounts.core.reading.mapping import Remembered
from accounts.models.imports import Import


def read_memory() -> list[Remembered]:
    """The mappings that people gave for the imports in force, newest first."""
    imports = Import.objects.filter(undone_at=None, given__isnull=False).order_by("-id")
    return [
        Remembered(headers=h, mapping=given) for h, given in imports.values_list("headers", "given")
    ]
