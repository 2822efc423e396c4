from django.contrib.auth.models import AbstractUser
from django.db import models


class Role(models.IntegerChoices):
    """Each role may do all that the ones before it may."""

    CALLER = 1
    MANAGER = 2
    LEAD = 3
    ADMIN = 4


class User(AbstractUser):
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.CALLER)

    def __str__(self) -> str:
        return self.get_full_name() or self.username
