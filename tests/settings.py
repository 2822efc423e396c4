"""The real settings, with a throwaway home."""

import atexit
import os
import shutil
import tempfile

os.environ["CALLSHEET_HOME"] = tempfile.mkdtemp(prefix="callsheet-tests-")
atexit.register(shutil.rmtree, os.environ["CALLSHEET_HOME"], ignore_errors=True)

from churnsite.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
