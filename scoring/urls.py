from django.urls import path

from scoring.views import calls

urlpatterns = [
    path("calls/", calls.show_calls, name="calls"),
]
