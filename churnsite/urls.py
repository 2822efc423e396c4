from django.conf import settings
from django.urls import include, path

from churnsite.views import shell

urlpatterns = [
    path("", shell.go_home, name="home"),
    path("", include("accounts.urls")),
    path("", include("scoring.urls")),
    path("", include("monitoring.urls")),
]
if settings.DEMO:
    urlpatterns.insert(0, path("", include("churnsite.demo.urls")))
