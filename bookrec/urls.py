from django.contrib import admin
from django.urls import include, path

from bookrec.web import health

urlpatterns = [
    path("", include("bookrec.web.urls")),
    path("api/v1/", include("bookrec.api.urls")),
    path("admin/", admin.site.urls),
    path("healthz", health.healthz, name="healthz"),
]
