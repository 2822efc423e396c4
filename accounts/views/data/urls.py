from django.urls import path

from accounts.views import jobs
from accounts.views.data import matching, sources, tables, uploads

urlpatterns = [
    path("data/", tables.show_tables, name="data"),
    path("data/templates/<slug:table>.csv", tables.download_template, name="table_template"),
    path("data/history/", tables.show_history, name="import_history"),
    path("data/history/<int:import_id>/undo/", tables.undo, name="undo_import"),
    path("data/history/<int:import_id>/bad-rows/", tables.download_rejects, name="rejects"),
    path("data/uploads/", uploads.upload_files, name="upload_files"),
    path("data/uploads/<uuid:upload_id>/", uploads.review_upload, name="upload"),
    path("data/uploads/tables/<int:part_id>/", uploads.map_part, name="map_part"),
    path("data/unmatched/", matching.show_unmatched, name="unmatched"),
    path("data/matched/", matching.show_matched, name="matched"),
    path("data/sources/", sources.show_sources, name="sources"),
    path("data/sources/new/", sources.edit_source, name="add_source"),
    path("data/sources/<int:source_id>/", sources.edit_source, name="source"),
    path("data/sources/<int:source_id>/act/", sources.act_on_source, name="act_on_source"),
    path("jobs/<int:job_id>/", jobs.show_job, name="job"),
]
