"""The real settings, on a throwaway data folder and, if asked, throwaway PostgreSQL and Redis."""

import os

from tests.support import services

for name in [name for name in os.environ if name.startswith("BOOKREC_")]:
    if not name.startswith("BOOKREC_TEST_"):
        del os.environ[name]
os.environ.update(services.site_environment("bookrec"))

from bookrec.settings import *  # noqa: E402, F403
from bookrec.settings import DATA_DIR, DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file rather than memory, so that threads meet the same locks as in production.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
MAILERS = {"default": {"BACKEND": "django.core.mail.backends.locmem.EmailBackend"}}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise every test client would first list all static files.
WHITENOISE_AUTOREFRESH = True
