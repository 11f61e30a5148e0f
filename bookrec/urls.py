import warnings

from django.contrib import admin
from django.urls import include, path, register_converter

from bookrec.http.converters import IdConverter, UsernameConverter
from bookrec.runtime import health

register_converter(UsernameConverter, "username")
# Django 6 will not let `int` be replaced. The routes and the API's schema then need another name.
with warnings.catch_warnings(action="ignore"):
    register_converter(IdConverter, "int")

urlpatterns = [
    path("", include("bookrec.web.urls")),
    path("api/v1/", include("bookrec.api.urls")),
    path("admin/", admin.site.urls),
    path("healthz", health.healthz, name="healthz"),
]

handler400 = "bookrec.http.failures.bad_request"
handler500 = "bookrec.http.failures.server_error"
