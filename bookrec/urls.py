from django.contrib import admin
from django.urls import include, path, register_converter

from bookrec.http.converters import IdConverter, UsernameConverter
from bookrec.runtime import health

register_converter(UsernameConverter, "username")
register_converter(IdConverter, "id")

urlpatterns = [
    path("", include("bookrec.web.urls")),
    path("api/v1/", include("bookrec.api.urls")),
    path("admin/", admin.site.urls),
    path("healthz", health.healthz, name="healthz"),
]

handler400 = "bookrec.http.failures.bad_request"
handler500 = "bookrec.http.failures.server_error"
