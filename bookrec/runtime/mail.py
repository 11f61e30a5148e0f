"""The mailer's settings, from EMAIL_URL."""

from typing import Any

import environ

# For each of the server's answers. Other emails wait meanwhile.
TIMEOUT_SECONDS = 8


def configure(url: str) -> dict[str, Any]:
    # django-environ still gives the names of the settings that MAILERS replaces.
    parts = environ.Env.email_url_config(url)
    backend, options = parts["EMAIL_BACKEND"], {}
    if backend == "django.core.mail.backends.smtp.EmailBackend":
        options = {
            "host": parts["EMAIL_HOST"] or "localhost",
            "port": parts["EMAIL_PORT"],
            "username": parts["EMAIL_HOST_USER"],
            "password": parts["EMAIL_HOST_PASSWORD"],
            "use_tls": bool(parts.get("EMAIL_USE_TLS")),
            "use_ssl": bool(parts.get("EMAIL_USE_SSL")),
            "timeout": TIMEOUT_SECONDS,
        }
    elif backend == "django.core.mail.backends.filebased.EmailBackend":
        options = {"file_path": parts["EMAIL_FILE_PATH"]}
    return {"BACKEND": backend, "OPTIONS": options}
