from django.contrib import admin
from django.urls import include, path, register_converter

from bookrec.presenters.lookups import UsernameConverter
from bookrec.runtime import health
from bookrec.web.unsaved import unsaved_forms

register_converter(UsernameConverter, "username")

urlpatterns = [
    path("", include("bookrec.web.urls")),
    path("account/unsaved/", unsaved_forms, name="unsaved"),
    path("api/v1/", include("bookrec.api.urls")),
    path("admin/", admin.site.urls),
    path("healthz", health.healthz, name="healthz"),
]

handler400 = "bookrec.http.failures.bad_request"
handler500 = "bookrec.http.failures.server_error"
