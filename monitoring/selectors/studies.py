from monitoring.models.studies import Study


def read_study(kind: Study.Kind) -> Study | None:
    """The study of the newest list that has one."""
    studies = Study.objects.filter(kind=kind).select_related("snapshot__run")
    return studies.order_by("-snapshot__run__week").first()
