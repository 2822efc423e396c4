from accounts.models.team import Role
from tests.access import Row

ROWS = [
    Row("overview", Role.LEAD),
    Row("impact", Role.LEAD),
    Row("capacity", Role.LEAD),
    Row("models", Role.LEAD),
    Row("model", Role.LEAD, args=lambda world: [world.run.snapshot.model.version]),
    Row("decide_model", Role.LEAD, "post"),
    Row("train_challenger", Role.LEAD, "post"),
]
